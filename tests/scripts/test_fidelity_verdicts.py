import pytest
from fidelity_verdicts import OUTCOMES, agrees, figure_cell, foretells

CALM = dict.fromkeys(OUTCOMES, 0) | {"throughput": 2e5, "first_failure_at": None, "rpo_max": 2.0, "recovery_time": 0.0}


def figures(**changes):
    return {f"dr.{name}": value for name, value in (CALM | changes).items()}


def compared(live, *seeds):
    def metric(name):
        values = [seed[name] for seed in seeds]
        known = [value for value in values if value is not None] or [None]
        return {"live": live[name], "by_seed": values, "low": min(known), "high": max(known)}

    return {name: metric(name) for name in live}


@pytest.mark.parametrize(
    ("changes", "verdict"),
    [
        ({"rpo_max": 2.5}, True),
        ({"rpo_max": 2.51}, False),
        ({"rpo_max": 1.49}, False),
        ({"throughput": 1.71e5}, True),
        ({"throughput": 1.69e5}, False),
        ({"recovery_time": 0.1}, False),
        ({"recovery_time": None}, False),
        ({"first_failure_at": 9.0}, False),
    ],
)
def test_a_figure_is_held_to_a_share_of_the_live_one(changes, verdict):
    assert agrees(compared(figures(), figures(**changes)), 5) is verdict
    assert foretells(figures(**changes), figures(), 5) is verdict


def test_time_to_failure_counts_from_the_fault():
    metrics = compared(figures(failures=1, first_failure_at=102.0), figures(failures=1, first_failure_at=103.0))
    assert str(figure_cell(metrics, "first_failure_at", 100)) == "**2.00 / 3.00**"


def test_a_figure_must_agree_by_the_median_seed_and_not_the_nearest():
    metrics = compared(figures(), figures(rpo_max=0.5), figures(rpo_max=1.0), figures(rpo_max=2.1))
    assert not agrees(metrics, 5)
    assert str(figure_cell(metrics, "rpo_max", 5)) == "**2.00 / 1.00** (2.10)"


def test_an_outcome_agrees_if_any_seed_has_it():
    assert agrees(compared(figures(duplicated=3), figures(), figures(), figures(duplicated=1)), 5)
    assert not agrees(compared(figures(lost=3), figures(), figures(duplicated=1)), 5)
    assert not agrees(compared(figures(), figures(reordered=1)), 5)
