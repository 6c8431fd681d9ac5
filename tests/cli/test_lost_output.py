"""What each command leaves, and says, when its output cannot be written."""

import json
import os
import resource
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
SHORT = ["tiny.yaml", "--set=duration=5s", "--set=faults={}"]
PLAN = ["plan", *SHORT, "--seeds=1", "--vary=dr.tasks=2,3"]

# Each command, and the file that it writes.
WRITERS = {
    "run": (["run", *SHORT, "--report=out.html"], "out.html"),
    "sweep": (["sweep", *SHORT, "--seeds=2", "--out=out.csv"], "out.csv"),
    "plan-diff": ([*PLAN, "--diff=out.diff"], "out.diff"),
    "plan-report": ([*PLAN, "--report=out.html"], "out.html"),
    "init": (["init", "tiny.properties", "--out=out.yaml"], "out.yaml"),
    "calibrate": (["calibrate", ROOT / "fidelity/costs/java.csv", "--out=out.yaml"], "out.yaml"),
}
PRINTERS = {
    "show": (["show", "broker-crash"], None),
    "list": (["list"], None),
    "check": (["check", "tiny.properties"], None),
    "budget": (["budget", *SHORT, "--seeds=1", "--limit=10ms"], None),
}


def room_for(size):
    return lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))


def fill_stdout():
    os.dup2(os.open("/dev/full", os.O_WRONLY), 1)


def abandon_stdout():
    reading, writing = os.pipe()
    os.close(reading)
    os.dup2(writing, 1)


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [(fill_stdout, "No space left"), (abandon_stdout, "Broken pipe"), (lambda: os.close(1), "Bad file descriptor")],
    ids=["full", "abandoned", "closed"],
)
@pytest.mark.parametrize("name", WRITERS | PRINTERS)
def test_a_lost_answer_exits_3_and_the_file_is_still_written(mirrorlab, name, spoil, cause):
    words, written = (WRITERS | PRINTERS)[name]
    done = mirrorlab(*words, preexec_fn=spoil)
    assert (done.returncode, f"cannot write to standard output: {cause}" in done.stderr) == (3, True), done.stderr
    assert written is None or Path(written).stat().st_size > 0


@pytest.mark.parametrize("name", WRITERS)
def test_a_full_disk_exits_3_and_leaves_no_part_of_a_file(mirrorlab, folder, name):
    words, written = WRITERS[name]
    before = contents(folder)
    done = mirrorlab(*words, "--json", preexec_fn=room_for(20))
    assert (done.returncode, f"{written}': File too large" in done.stderr) == (3, True), done.stderr
    assert isinstance(json.loads(done.stdout), dict)
    assert contents(folder) == before


def test_init_replaces_a_scenario_and_its_table_together_or_not_at_all(mirrorlab, folder):
    def init(partitions, **options):
        lines = [f"PartitionCount: {partitions}\tReplicationFactor: 1"]
        lines += [f"Partition: {number}\tLeader: 1\tReplicas: 1\tIsr: 1" for number in range(partitions)]
        Path("topics.txt").write_text("".join(f"Topic: t{index}\t{line}\n" for index in range(101) for line in lines))
        return mirrorlab("init", "topics.txt", "--force", **options).returncode

    assert init(1) == 0
    scenario, table = Path("scenario.yaml"), Path("scenario-topics.csv")
    before = (scenario.read_text(), table.read_text(), set(folder.iterdir()))
    room = scenario.stat().st_size - 20
    assert table.stat().st_size < room
    assert init(2, preexec_fn=room_for(room)) == 3
    assert (scenario.read_text(), table.read_text(), set(folder.iterdir())) == before
