"""ml.init, and ml.budget with a mirror's files."""

import pytest

import mirrorlab as ml


def test_init_writes_a_scenario_that_loads_and_keeps_it(folder):
    draft = ml.init(folder / "tiny.properties", kafka="3.9")
    assert draft.scenario == (folder / "scenario.yaml").read_text()
    assert "wan.rtt" in [guess["path"] for guess in draft.guesses]
    assert ml.run(draft.load().set({"duration": "12 s"})).metrics["dr.delivered"] == 12_000
    with pytest.raises(ml.InputError, match="exists already.*add force"):
        ml.init("tiny.properties")


def test_budget_takes_several_files(folder):
    (folder / "worker.properties").write_text("group.id=g\noffset.storage.topic=o\nproducer.retries=7\n")
    (folder / "copy.json").write_text('{"connector.class": "MirrorSourceConnector", "source.cluster.alias": "A"}')
    budget = ml.budget(["worker.properties", "copy.json"], client="java-3.6", seeds=1, limit="10 ms")
    assert budget.rules["retries_x_backoff"] == pytest.approx(0.7)
