"""The functions that run a command of the program."""

import json
import pickle
import signal

import psutil
import pytest

import mirrorlab as ml

CAPTURE = {
    "version": 1,
    "duration": "2 s",
    "clusters": {
        "main": {"brokers": 1, "kafka": "4.1", "topics": {"rows": {"partitions": 1, "replication_factor": 1}}}
    },
    "loads": {"changes": {"into": "capture", "rate": "100 records/s", "record_size": "100 B"}},
    "pipelines": {"capture": {"kind": "cdc", "to": "main/rows", "client": "librdkafka-2.0"}},
    "expect": {"capture.lost": 0},
}


def test_budget_is_the_command_lines(folder, command):
    (folder / "-p.properties").write_text("retries=10\nretry.backoff.ms=100\n")
    budget = ml.budget("-p.properties", client="java-3.6", seeds=1, limit=2)
    printed = command("budget", "./-p.properties", "--client=java-3.6", "--seeds=1", "--limit=2s", "--json").stdout
    assert budget.survives == json.loads(printed)["survives"]
    assert budget.table.loc["leader_change", "limited_by"] == "retries"
    assert budget["rules"]["retries_x_backoff"] == 1
    assert "leader_change" in repr(budget)
    assert not repr(budget).startswith("{")
    assert repr(pickle.loads(pickle.dumps(budget))) == repr(budget)


def test_budget_takes_a_scenario_with_its_changes_and_says_if_the_goal_is_met():
    changed = ml.load(CAPTURE, {"capture.client": "java-3.6", "capture.producer.retries": 5, "main.brokers": 2})
    budget = ml.budget(changed.set({"main.topics.rows.replication_factor": 2}), seeds=1, limit="2 s", survive="2 s")
    assert (budget.rules["retries_x_backoff"], budget.ok, budget.survive["met"]) == (0.5, False, False)


def test_a_commands_error_is_typed_and_names_the_argument(folder):
    (folder / "p.properties").write_text("# A comment\nretries=often\n")
    with pytest.raises(ml.InputError) as caught:
        ml.budget("p.properties", client="java-3.9")
    assert (caught.value.file, caught.value.line) == ("p.properties", 2)
    with pytest.raises(ml.InputError, match="^record_size: "):
        ml.budget("p.properties", client="java-3.9", record_size="1 KB")
    with pytest.raises(ml.InputError, match="not the result of a live run"):
        ml.compare(CAPTURE, live=ml.run(CAPTURE))


def test_a_command_that_cannot_be_carried_out_raises(tiny, monkeypatch):
    monkeypatch.setenv("MIRRORLAB_ENGINE", "absent")
    with pytest.raises(ml.RunError, match="cannot start absent"):
        ml.budget(tiny)


def test_a_live_run_and_its_comparison(folder):
    live = ml.run(CAPTURE, backend="kafka", seed=4)
    assert (live.backend, live.seed, live.passed, live.metrics["capture.delivered"]) == ("kafka", 4, True, 200)
    comparison = ml.compare(CAPTURE, live=live, seeds=2, report="both.html")
    assert comparison.table.loc["capture.delivered", ["live", "sim"]].tolist() == [200, 200]
    assert (comparison.live.metrics, comparison.sim.backend, comparison.seeds) == (live.metrics, "sim", [4, 5])
    assert "capture.delivered" in repr(comparison)
    assert "mirrorlab compare scenario.yaml --seeds 2" in (folder / "both.html").read_text()
    live.report("live.html")
    assert "mirrorlab run scenario.yaml --seed 4 --backend kafka" in (folder / "live.html").read_text()


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGKILL])
def test_a_live_run_leaves_nothing_when_its_interpreter_is_stopped(python, folder, monkeypatch, wait_until, number):
    monkeypatch.setenv("TMPDIR", str(folder))
    process = python(f"ml.run({CAPTURE!r}, backend='kafka')")
    wait_until(lambda: any(folder.glob("mirrorlab-*/*.properties")))
    started = psutil.Process(process.pid).children(recursive=True)
    process.send_signal(number)
    assert process.wait() == -number
    if number == signal.SIGKILL:
        wait_until(lambda: not any(folder.glob("mirrorlab-*")))
    assert not any(folder.glob("mirrorlab-*"))
    wait_until(lambda: not any(each.is_running() and each.status() != psutil.STATUS_ZOMBIE for each in started))
