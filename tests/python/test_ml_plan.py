import pytest

import mirrorlab as ml


@pytest.fixture
def busy(tiny):
    """Three partitions, each of which takes 40% of a thread."""
    return tiny.set(
        {"crash": None, "expect": {}, "traffic.arrivals": "even", "costs": {"preset": "none", "record": "12 ms"}}
    )


def test_an_estimate_has_the_names_of_a_result(busy):
    estimate = ml.estimate(busy)
    assert (estimate.metrics["dr.keeps_up"], estimate.metrics["dr.bottleneck"]) == (False, "task_thread")
    assert estimate.metrics["dr.throughput"] == pytest.approx(1000 / 0.012, rel=0.01)
    assert estimate.table.loc[0, "utilisation"] == pytest.approx(1.2, rel=0.01)
    assert "does not keep up" in repr(estimate)
    recovering = ml.estimate(busy.set({"dr.tasks": 3}), outage="1 min")
    assert recovering.metrics["dr.catch_up_time"] == pytest.approx(60 * 0.4 / 0.6, rel=0.02)


@pytest.mark.parametrize(
    "vary", [None, ["dr.tasks"], {"dr.tasks": (1, 3)}, {"dr.tasks": range(1, 4)}, {"dr.tasks": [3, 2, 1]}]
)
def test_a_plans_settings_make_the_planned_scenario(busy, vary):
    plan = ml.plan(busy, vary, seeds=1)
    assert (plan.feasible, plan.ok, plan.settings["dr.tasks"]) == (True, True, 2)
    assert ml.run(busy.set(plan.settings)).metrics == plan.metrics


def test_a_plan_draws_its_curve_also_when_there_is_none(busy):
    plan = ml.plan(busy, headroom="200%")
    assert (plan.feasible, plan.ok, plan.limited_by["hot_partition"]) == (False, False, None)
    assert plan.limited_by["cause"] == "task_thread"
    assert list(plan.curve["tasks"]) == [1, 2, 3]
    assert "rule of thumb" in [text.get_text() for text in plan.plot().get_legend().get_texts()]
    with pytest.raises(ml.InputError, match="not a range"):
        ml.plan(busy, {"dr.tasks": (3, 1)})
