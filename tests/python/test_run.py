"""Scenarios, runs and results."""

import copy
import html
import json
import multiprocessing
import os
import pickle
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import psutil
import pytest
import yaml

import mirrorlab as ml


def simulations_of(pid):
    """The processes that its engines have forked."""
    return [child for child in psutil.Process(pid).children(recursive=True) if child.ppid() != pid]


def test_a_run_is_the_command_lines(command):
    printed = json.loads(command("run", "tiny.yaml", "--set=wan.rtt=140 ms", "--seed=7", "--json").stdout)
    result = ml.run(ml.load("tiny.yaml").set({"wan.rtt": "140 ms"}), seed=7)
    assert {**json.loads(result.to_json()), "run": None} == {**printed, "run": None}
    assert (result.passed, result.seed, result.metrics) == (True, 7, printed["metrics"])
    assert result.timeline["dr.lag"].tolist() == printed["timeline"]["dr.lag"]
    assert result.events.to_dict("records") == printed["events"]
    assert result.tables["dr.topics"]["topic"].tolist() == ["orders"]


def test_a_name_a_path_and_a_dict_load(folder, command):
    listed = json.loads(command("list", "--json").stdout)["scenarios"]
    assert ml.scenarios().to_dict() == {each["name"]: each["description"] for each in listed}
    assert ml.load("broker-crash").description == ml.scenarios()["broker-crash"]
    as_dict = yaml.safe_load((folder / "tiny.yaml").read_text())
    as_dict["description"] = 'ü 🦆 "quoted": # \\ \n'
    assert ml.load(as_dict).description == as_dict["description"].strip()
    assert ml.run(as_dict).metrics == ml.run(folder / "tiny.yaml").metrics == ml.run(ml.load("tiny.yaml").text).metrics


def test_set_leaves_the_original_and_takes_pythons_values(tiny):
    spelt = {"dr.tasks": "2", "duration": "8 s", "crash": "null", "traffic.weights": "[1, 2, 3]", "backup.kafka": "4.0"}
    native = {"dr.tasks": np.int64(2), "duration": timedelta(seconds=8), "crash": None, "traffic.weights": (1, 2.0, 3)}
    changed = tiny.set({**native, "backup.kafka": 4.0})
    assert changed == tiny.set(spelt) != tiny
    assert (tiny.duration, changed.duration) == (10, 8)
    assert "hunter2" not in repr(tiny.set({"dr.producer.ssl.key.password": "hunter2"}))


def test_a_pickled_scenario_needs_no_files(tiny, folder):
    result = ml.run(tiny)
    pickled = pickle.dumps(tiny)
    for path in folder.iterdir():
        path.unlink()
    assert ml.run(pickle.loads(pickled).set({"seed": 1})).metrics == result.metrics
    assert pickle.loads(pickle.dumps(result)).timeline.equals(result.timeline)
    assert copy.deepcopy(tiny) == tiny


def test_a_stored_scenario_and_result_still_open_and_newer_ones_are_refused():
    samples = Path(__file__).parents[1] / "formats"
    pickled = (samples / "scenario-1.pickle").read_bytes()
    scenario = pickle.loads(pickled).set({"duration": "1 min"})
    assert (scenario.name, scenario.seed, scenario.duration) == ("broker-crash", 9, 60)
    with pytest.raises(ml.RunError, match="cannot read"):
        pickle.loads(pickled.replace(b"scenario 1", b"scenario 2")).set({})

    text = (samples / "result-1.json").read_text()
    result = ml.Result(text)
    assert (result.metrics, result.timeline.shape[1]) == (
        json.loads(text)["metrics"],
        len(json.loads(text)["timeline"]),
    )
    assert str(result).startswith("MET: 2 of 2")
    with pytest.raises(ml.InputError, match="results of version '2'"):
        ml.Result(text.replace('"version":1', '"version":2'))


def test_an_error_has_its_file_line_cause_and_fix(folder):
    (folder / "tiny.properties").write_bytes((folder / "tiny.properties").read_bytes() + b"tasks.max = m\xe4ny\n")
    with pytest.raises(ml.InputError) as caught:
        ml.load("tiny.yaml")
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.file, error.line) == ("tiny.properties", 7)
    assert str(error) == f"tiny.properties:7: {error.cause}; fix: {error.fix}"


def holding_itself():
    scenario = {}
    scenario["clusters"] = scenario
    return scenario


@pytest.mark.parametrize(
    ("attempt", "message"),
    [
        (lambda tiny: ml.load("broker-crush"), "did you mean the bundled 'broker-crash'"),
        (lambda tiny: ml.load(3), "int is not a scenario"),
        (
            lambda tiny: ml.load({"version": 1, "duration": "1 s", "clusters": {"a": {"brokers": 0}}}),
            "clusters.a.brokers",
        ),
        (lambda tiny: tiny.set({"dr.taks": 2}), "tasks"),
        (lambda tiny: tiny.set({"dr.tasks=2": 3}), "not a path"),
        (lambda tiny: tiny.set({"dr.tasks": float("nan")}), "nan cannot be"),
        (lambda tiny: tiny.set({"traffic.weights": range(10**12)}), "over 1,000,000 values"),
        (lambda tiny: ml.plan(tiny, {"dr.tasks": range(1, 10**12, 2)}), "over 1,000 values"),
        (lambda tiny: ml.load(holding_itself()), "over 32 levels"),
        (lambda tiny: ml.load("/dev/zero"), "larger than 32 MiB"),
        (lambda tiny: tiny.set({"tick": "1 us", "duration": "1 d"}), "over 1,000,000,000 ticks"),
        (lambda tiny: tiny.set(["dr.tasks=2"]), "settings are a dict"),
        (lambda tiny: ml.run(tiny, seed=-1), "seed: -1 is not a whole number"),
        (lambda tiny: ml.run(tiny, backend="live"), "no backend 'live'"),
        (lambda tiny: ml.run(tiny, replicator="java"), 'add backend="kafka"'),
        (lambda tiny: ml.run(tiny, timeout="5 kB"), "not a length of time"),
        (lambda tiny: ml.run(tiny).plot("dr.lagg"), "choose among dr.lag"),
    ],
)
def test_bad_input_is_refused(tiny, attempt, message):
    with pytest.raises(ml.InputError, match=message):
        attempt(tiny)


def test_a_result_shows_its_verdict_and_markup_stays_text(folder):
    name = "<img src=x onerror=alert(1)>$^$.yaml"
    shutil.copy("tiny.yaml", name)
    result = ml.run(ml.load(name, {"expect.dr.rpo_max.max": "1 ms"}))
    assert "NOT MET, 1 of 2" in repr(result).splitlines()[0]
    assert "wanted at most 1 ms" in repr(result)
    assert str(result).startswith("NOT MET")

    tags, texts = [], []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, _: tags.append(tag)
    parser.handle_data = texts.append
    parser.feed(result._repr_html_())
    assert "table" in tags
    assert "img" not in tags
    assert name in "".join(texts)

    figure = result.plot()
    figure.savefig("plot.png")  # It would raise if it read the name as mathematics.
    lag, *marks = figure.axes[0].lines
    assert list(lag.get_ydata()) == result.timeline["dr.lag"].tolist()
    assert [mark.get_xdata()[0] for mark in marks] == [3]


def test_a_report_is_the_command_lines(tiny, folder, command):
    result = ml.run(tiny, seed=7)
    result.report("ours.html")
    command("run", "tiny.yaml", "--set=duration=10 s", "--seed=7", "--report=theirs.html")
    ours, theirs = ((folder / name).read_text().partition("To run it again") for name in ("ours.html", "theirs.html"))
    assert ours[0] == theirs[0]
    assert "mirrorlab run tiny.yaml --set 'duration=10 s' --seed 7" in html.unescape(ours[2])
    with pytest.raises(ml.InputError, match="not named as a report"):
        result.report("tiny.yaml")
    with pytest.raises(ml.InputError, match="has no scenario"):
        ml.Result(result.to_json()).report("other.html")


def test_runs_in_threads_and_forks_agree_with_those_in_turn(tiny):
    expected = [ml.run(tiny, seed=seed).metrics for seed in range(8)]
    assert expected[0] != expected[1]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda seed: ml.run(tiny, seed=seed).metrics, range(8))) == expected
    with multiprocessing.get_context("fork").Pool(2) as pool:
        results = pool.map(ml.run, [tiny.set({"seed": seed}) for seed in range(8)])
    assert [result.metrics for result in results] == expected
    assert ml.run(tiny, seed=0).metrics == expected[0]


def test_other_threads_go_on_during_a_run_and_its_crash_is_an_exception(tiny, endless, wait_until):
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ml.run, endless)
        wait_until(lambda: simulations_of(os.getpid()))[0].kill()
        with pytest.raises(ml.RunError, match="signal 9"):
            running.result()
    assert ml.run(tiny).passed


def test_a_run_that_stands_still_times_out(tiny, endless, wait_until):
    ml.run(tiny)
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ml.run, endless, timeout=1.5)
        wait_until(lambda: simulations_of(os.getpid()))[0].suspend()
        with pytest.raises(ml.RunError, match="timed out"):
            running.result()
    assert simulations_of(os.getpid()) == []


def test_ctrl_c_ends_a_run_a_sweep_or_a_command_and_the_interpreter_goes_on(python, wait_until):
    process = python("""
import threading
endless = ml.load("tiny.yaml", {"duration": "20 d"})
heavy = ml.load("tiny.yaml", {"traffic.rate": "20 MB/s", "dr.tasks": 3})
for work in (lambda: ml.run(endless), lambda: ml.sweep(endless, seeds=9), lambda: ml.budget(heavy, seeds=999)):
    try:
        work()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
print(ml.run("tiny.yaml").passed)
threading.Thread(target=ml.run, args=[endless], daemon=True).start()
""")
    for _ in range(3):
        busy = wait_until(lambda: simulations_of(process.pid))
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.readline() == "interrupted\n"
        wait_until(lambda busy=busy: all(has_ended(each) for each in busy))
    assert (process.stdout.read(), process.stderr.read(), process.wait()) == ("True\n", "", 0)


def test_a_full_disk_or_a_kill_in_the_middle_of_a_write_leaves_the_old_file(python, folder):
    (folder / "out.html").write_text("old")
    before = set(folder.iterdir())
    process = python("""
import resource
tiny = ml.load("tiny.yaml", {"duration": "5 s", "faults": {}})
result = ml.run(tiny)
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
for room, work in (
    (100, lambda: ml.sweep(tiny, seeds=2, out="out.csv")),
    (100, lambda: result.report("out.html")),
    (8000, lambda: ml.plan(tiny, {"dr.tasks": [1, 2]}, seeds=1, report="out.html")),
):
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, resource.RLIM_INFINITY))
    try:
        work()
    except ml.RunError as error:
        print("File too large" in str(error), flush=True)
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
result.report("out.html")
""")
    assert (process.stdout.read(), process.wait()) == ("True\n" * 3, -signal.SIGXFSZ), process.stderr.read()
    assert ((folder / "out.html").read_text(), set(folder.iterdir())) == ("old", before)


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
