"""Runs the lab on real Kafka. The first run fetches Kafka with Maven."""

import json
import os
import re
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
PROGRAM = Path(os.environ.get("MIRRORLAB_BIN", HERE.parents[1] / "build/bin")).resolve() / "mirrorlab"
PATIENCE = 900

CAPTURE = """
version: 1
duration: {duration}
clusters:
  main: {{site: here, brokers: 1, kafka: "4.1", topics: {{{topic}: {{partitions: 2, replication_factor: 1}}}}}}
loads:
  changes: {{into: capture, rate: 100 records/s, record_size: 100 B}}
pipelines:
  capture: {{kind: cdc, to: main/{topic}, site: here, client: librdkafka-2.0}}
"""


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """Where labs make their folders."""
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


def mirrorlab(*words):
    return subprocess.run([PROGRAM, *words], capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False)


def capture(folder, topic, duration):
    path = folder / f"{topic}.yaml"
    path.write_text(CAPTURE.format(topic=topic, duration=duration))
    return path


def leftovers(scratch):
    """The folders there, and the processes that were started with it for their TMPDIR."""
    found = list(scratch.iterdir())
    for environment in Path("/proc").glob("[0-9]*/environ"):
        try:
            if f"TMPDIR={scratch}".encode() in environment.read_bytes().split(b"\0"):
                found.append(environment.parent)
        except OSError:
            continue
    return found


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_nothing_is_lost_when_a_broker_and_then_the_replicator_are_killed(scratch):
    done = mirrorlab("compare", HERE / "crash.yaml", "--seeds", "2", "--json")
    assert done.returncode == 0, done.stderr
    comparison = json.loads(done.stdout)
    live = comparison["live"]
    assert (live["backend"], live["passed"]) == ("kafka", True)
    assert live["versions"] == comparison["sim"]["versions"]
    assert live["metrics"].keys() == comparison["sim"]["metrics"].keys()
    for name, count in {"produced": 2800, "delivered": 2800, "lost": 0, "reordered": 0, "failures": 0}.items():
        assert (live["metrics"][f"dr.{name}"], comparison["metrics"][f"dr.{name}"]["sim"]) == (count, count), name

    # Both faults really struck.
    assert live["metrics"]["backup.isr_shrinks"] >= 3
    assert live["metrics"]["backup.leader_changes"] >= 1
    assert live["metrics"]["dr.restarts"] == 2
    assert live["metrics"]["dr.memory_peak"] is None
    assert leftovers(scratch) == []


def test_a_borrowed_cluster_is_left_as_it_was_and_a_killed_lab_leaves_nothing(scratch, tmp_path):
    command = [PROGRAM, "run", capture(tmp_path, "theirs", "15 min"), "--backend", "kafka"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as lender:
        try:
            wait_for(lambda: lender.poll() is not None or any(scratch.glob("*/capture-1.log")))
            assert lender.poll() is None
            address = re.search(r"bootstrap.servers=(127\S+)", next(scratch.glob("*/capture.properties")).read_text())[
                1
            ]
            borrow = ["--backend", "kafka", "--bootstrap", f"main={address}", "--json"]

            clash = mirrorlab("run", tmp_path / "theirs.yaml", *borrow)
            assert (clash.returncode, "already has a topic 'theirs'" in clash.stderr) == (2, True)
            # The second run would be refused if the first had left its topic.
            for replicator in ("mirrorlab", "java"):
                done = mirrorlab("run", capture(tmp_path, "ours", "1 s"), *borrow, "--replicator", replicator)
                assert done.returncode == 0, done.stderr
                metrics = json.loads(done.stdout)["metrics"]
                assert (metrics["capture.delivered"], metrics["main.leader_changes"]) == (100, None)
            assert lender.poll() is None
        finally:
            lender.kill()
    wait_for(lambda: leftovers(scratch) == [])


def test_real_mirrormaker_takes_the_spellings_that_mirrorlab_takes(scratch):
    done = mirrorlab("compare", HERE / "spellings.yaml", "--replicator", "java", "--seeds", "1", "--json")
    assert done.returncode == 0, done.stderr
    rows = json.loads(done.stdout)["live"]["tables"]["dr.settings"]
    assert [row for row in rows if not row["as_read"]] == []
    working = {"max.poll.records": 101, "fetch.max.wait.ms": 201, "fetch.min.bytes": 2}
    working |= {"linger.ms": 31, "buffer.memory": 30_000_000}
    expected = working | {"fetch.max.bytes": 52_428_800, "batch.size": 16384}
    assert {row["key"]: int(row["logged"]) for row in rows if row["key"] in expected} == expected
    assert leftovers(scratch) == []


def can_make_a_link():
    makes_namespaces = subprocess.run(["unshare", "--net", "true"], capture_output=True, check=False).returncode == 0
    return makes_namespaces and Path("/dev/net/tun").exists() and all(map(shutil.which, ("tc", "wirefilter")))


@pytest.mark.parametrize("across_a_link", [False, True])
def test_ctrl_c_leaves_nothing(scratch, tmp_path, across_a_link):
    command = [PROGRAM, "run", capture(tmp_path, "changes", "15 min"), "--backend", "kafka"]
    if across_a_link:
        if not can_make_a_link():
            pytest.skip("a link takes root, tc and wirefilter")
        command += ["--set=main.site=far", "--set=links.wan={between: [here, far], rtt: 10 ms, bandwidth: 1 Gbit/s}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, encoding="utf-8") as lab:
        try:
            wait_for(lambda: lab.poll() is not None or any(scratch.glob("*/capture-1.log")))
            # A namespace has no name, and so lives only as long as these processes.
            spaces = {(one / "ns/net").readlink() for one in leftovers(scratch) if one.parent.name == "proc"}
            assert (len(spaces) > 1) == across_a_link
            lab.send_signal(signal.SIGINT)
            assert "interrupted" in lab.communicate(timeout=PATIENCE)[1]
        finally:
            lab.kill()
    assert leftovers(scratch) == []


def test_a_fault_that_cannot_be_produced_is_refused_before_anything_starts(scratch):
    done = mirrorlab("run", HERE / "crash.yaml", "--backend", "kafka", "--set", "broker.kind=follower_stall")
    assert (done.returncode, "fault 'broker' (follower_stall)" in done.stderr) == (2, True)
    assert leftovers(scratch) == []
