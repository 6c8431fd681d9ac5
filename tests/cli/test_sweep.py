"""`mirrorlab sweep`, and its file."""

import csv
import io
import json
import re
import resource
import shutil
import subprocess
import time
from pathlib import Path

import pytest

SWEEP = ["sweep", "tiny.yaml", "--set=duration=10s", "--out=rows.csv"]
TASKS = [*SWEEP, "--vary=dr.tasks=1,3", "--seeds=2"]


def rows_in(path):
    return list(csv.DictReader(io.StringIO(Path(path).read_text(encoding="utf-8"))))


def test_a_row_holds_the_settings_and_all_that_the_run_reports(mirrorlab):
    points = ["--point=dr.tasks=1,traffic.weights=[1, 2, 3]", "--point=dr.tasks=2", "--vary=wan.rtt=20ms, 90 ms"]
    done = mirrorlab(*SWEEP, *points, "--seed=5", "--seeds=2", "--json")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["runs"], answer["passed"]) == (0, 8, 8)
    alone = mirrorlab(
        "run", "tiny.yaml", "--set=duration=10s", "--set=dr.tasks=2", "--set=wan.rtt=90ms", "--seed=6", "--json"
    )
    metrics = json.loads(alone.stdout)["metrics"]
    settings = {"dr.tasks": "2", "traffic.weights": None, "wan.rtt": "90 ms", "seed": 6, "passed": True, "error": None}
    assert answer["rows"][7] == settings | metrics
    saved = rows_in("rows.csv")
    assert list(saved[7]) == [*settings, *metrics, "fingerprint"]
    assert (saved[0]["traffic.weights"], float(saved[7]["dr.rpo_max"])) == ("[1, 2, 3]", metrics["dr.rpo_max"])


def test_a_range_stands_for_each_whole_number(mirrorlab):
    rows = json.loads(mirrorlab(*SWEEP, "--vary=dr.tasks=2..4", "--json").stdout)["rows"]
    assert [row["dr.tasks"] for row in rows] == ["2", "3", "4"]
    for wrong in ("4..2", "1..100000"):
        done = mirrorlab(*SWEEP, f"--vary=dr.tasks={wrong}")
        assert (done.returncode, "not a rising range" in done.stderr) == (2, True)


def test_the_file_does_not_depend_on_the_jobs(mirrorlab, folder):
    files = []
    for jobs in ("1", "4"):
        mirrorlab(*TASKS, "--jobs", jobs)
        files.append((folder / "rows.csv").read_bytes())
        (folder / "rows.csv").unlink()
    assert files[0] == files[1]


def test_the_summary_and_the_status_give_the_verdict(mirrorlab):
    done = mirrorlab("sweep", "tiny.yaml", "--vary=expect.dr.rpo_max.max=1min,1ms", "--seeds=2")
    assert (done.returncode, done.stdout.splitlines()[0]) == (1, "NOT MET: 2 of 4 runs passed")
    assert re.search(r"1min +2 of 2 .*\n +1ms +0 of 2 ", done.stdout)
    assert max(map(len, done.stdout.splitlines())) <= 100
    done = mirrorlab("sweep", "tiny.yaml", "--vary=duration=20d", "--timeout=50ms")
    assert (done.returncode, "duration=20d, seed 1: timed out after 50 ms" in done.stdout) == (3, True)


def test_text_that_looks_like_a_formula_stays_text_and_resumes(mirrorlab):
    values = ["=1+1", "@a", '"+b, c"', "'d", '""', "-e;ü", "-1"]
    words = [*SWEEP, "--vary=description=" + ",".join(values), "--json"]
    mirrorlab(*words)
    cells = [row["description"] for row in rows_in("rows.csv")]
    assert cells == ["'=1+1", "'@a", "'+b, c", "''d", "'", "'-e;ü", "-1"]
    assert json.loads(mirrorlab(*words).stdout)["resumed"] == 7


def test_a_killed_sweep_resumes_and_keeps_others_out_meanwhile(mirrorlab, program, folder):
    words = [*SWEEP, "--vary=duration=5s,6s,20d,7s", "--jobs=1", "--json"]
    file = folder / "rows.csv"
    with subprocess.Popen([program, *words], stderr=subprocess.DEVNULL) as first:
        try:
            while first.poll() is None and (not file.exists() or file.read_text().count("\n") < 3):
                time.sleep(0.01)
            assert "another sweep is writing" in mirrorlab(*words).stderr
        finally:
            first.kill()
    with file.open("ab") as torn:
        torn.write(b'7s,1,true,"\xc3')
    answer = json.loads(mirrorlab(*words, "--timeout=1.5s").stdout)
    assert (answer["resumed"], answer["passed"], answer["errors"]) == (2, 3, 1)
    assert [row["duration"] for row in rows_in(file)] == ["5s", "6s", "20d", "7s"]
    assert json.loads(mirrorlab(*words, "--timeout=1ms").stdout)["resumed"] == 3  # An error is tried again.


def test_a_sweep_may_grow_or_shrink_and_no_row_is_lost(mirrorlab):
    mirrorlab(*TASKS)
    answer = json.loads(mirrorlab(*SWEEP, "--vary=dr.tasks=3,2", "--seeds=3", "--json").stdout)
    assert (answer["runs"], answer["resumed"]) == (6, 2)
    assert " ".join(row["dr.tasks"] + row["seed"] for row in rows_in("rows.csv")) == "31 32 33 21 22 23 11 12"


def edit(name, old, new):
    def change(folder):
        text = (folder / name).read_text()
        assert re.search(old, text)
        (folder / name).write_text(re.sub(old, new, text))

    return change


@pytest.mark.parametrize(
    ("change", "words", "message"),
    [
        (edit("tiny.yaml", "20 ms", "21 ms"), TASKS, "of another scenario"),
        (edit("tiny.properties", r"\Z", "tasks.max=9\n"), TASKS, "of another scenario"),
        (edit("tiny.yaml", "20 ms", "21 ms"), [*SWEEP, "--vary=dr.tasks=2"], "of another scenario"),
        (None, [*TASKS, "--set=load_factor=2"], "of another scenario"),
        (None, [*SWEEP, "--vary=wan.rtt=1ms"], "varies dr.tasks, and this one varies wan.rtt"),
        (edit("rows.csv", "v1/", "v2/"), TASKS, "not in version 1 of the format"),
        (edit("rows.csv", "v1/[^/]*", "v1/0.0.1"), TASKS, "from Mirrorlab 0.0.1"),
        (edit("rows.csv", "dr.lost", "notes"), TASKS, "lack the column dr.lost"),
        (edit("rows.csv", r",(\d+)\.(\d+),", r',"\1,\2",'), TASKS, "is not what a sweep writes under dr."),
        (edit("rows.csv", "3,2,true,", "3,2,"), TASKS, "rows.csv:5"),
        (edit("rows.csv", ",", ";"), TASKS, "not a sweep's"),
        (edit("rows.csv", "(?s).+", "\nmy notes"), TASKS, "not a sweep's"),
    ],
)
def test_rows_of_something_else_are_neither_mixed_in_nor_touched(mirrorlab, folder, change, words, message):
    mirrorlab(*TASKS)
    if change:
        change(folder)
    before = (folder / "rows.csv").read_bytes()
    done = mirrorlab(*words)
    assert (done.returncode, message in done.stderr) == (2, True), done.stderr
    assert (folder / "rows.csv").read_bytes() == before


def test_a_file_that_only_a_point_names_is_watched_too(mirrorlab, folder):
    (folder / "other.properties").write_text((folder / "tiny.properties").read_text())
    words = [*SWEEP, "--vary=dr.config_file=tiny.properties,other.properties"]
    assert mirrorlab(*words).returncode == 0
    edit("other.properties", r"\Z", "tasks.max=9\n")(folder)
    assert "rows.csv:3" in mirrorlab(*words).stderr


@pytest.mark.parametrize("ending", [b"\r\n,,\r\n", b""])
def test_a_file_saved_again_by_a_spreadsheet_resumes(mirrorlab, folder, ending):
    mirrorlab(*TASKS)
    file = folder / "rows.csv"
    clean = file.read_bytes()
    file.write_bytes(b"\xef\xbb\xbf" + clean.strip().replace(b"\n", b"\r\n").replace(b"true", b"TRUE") + ending)
    assert json.loads(mirrorlab(*TASKS, "--json").stdout)["resumed"] == 4
    assert file.read_bytes() == clean


def test_the_first_format_is_still_read_and_a_newer_one_is_refused(mirrorlab, folder, monkeypatch):
    """With no engine, the figures can only come from the file. It is given this release's number and columns."""
    shutil.copytree(Path(__file__).parents[1] / "formats", folder, dirs_exist_ok=True)
    release = json.loads(mirrorlab("--version", "--json").stdout)["mirrorlab"]
    metrics = json.loads(mirrorlab("run", "scenario-1.yaml", "--set=duration=11s", "--json").stdout)["metrics"]
    stored = rows_in("sweep-1.csv")
    later = [name for name in metrics if name not in stored[0]]
    text = Path("sweep-1.csv").read_text().replace(",fingerprint", ",".join(["", *later, "fingerprint"]))
    text = text.replace(",v1/0.1.0/", "," * len(later) + f",v1/{release}/")
    Path("old.csv").write_text(text)
    Path("new.csv").write_text(text.replace(",v1/", ",v2/"))
    monkeypatch.setenv("MIRRORLAB_ENGINE", "absent")
    words = ["sweep", "scenario-1.yaml", "--vary=dr.tasks=1,2", "--json"]

    assert json.loads(mirrorlab(*words, "--out=old.csv").stdout)["resumed"] == 2
    for before, after in zip(stored, rows_in("old.csv"), strict=True):
        assert before.items() - after.items() <= {("fingerprint", before["fingerprint"])}
    done = mirrorlab(*words, "--out=new.csv")
    assert (done.returncode, "not in version 1 of the format" in done.stderr) == (2, True)
    assert Path("new.csv").read_text() == text.replace(",v1/", ",v2/")


def test_a_full_disk_leaves_whole_rows(mirrorlab):
    words = [*SWEEP, "--seeds=14", "--json"]
    done = mirrorlab(*words, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000)))
    assert (done.returncode, "its rows so far are kept" in done.stderr) == (3, True)
    kept = rows_in("rows.csv")
    assert all(row["fingerprint"] == kept[0]["fingerprint"] for row in kept)
    assert json.loads(mirrorlab(*words).stdout)["resumed"] == len(kept)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ([], "nothing to sweep"),
        (["--vary=dr.tasks"], "no = follows"),
        (["--vary=dr.tasks=1,,2"], "a value is missing"),
        (["--vary=traffic.weights=[1,2"], "lacks its partner"),
        (["--vary=dr.taks=1,2"], "tasks"),
        (["--vary=wan.rtt=1ms,2"], "(with wan.rtt=2)"),
        (["--vary=dr.producer.lingr.ms=1,2"], "varying this would change nothing"),
        (["--vary=dr.tasks=1,1"], "listed twice"),
        (["--vary=dr.tasks=1", "--point=dr.tasks=2"], "varied twice"),
        (["--vary=seed=1,2"], "give a number of seeds"),
        (["--vary=dr.producer.ssl.key.password=hunter2"], "this is a secret"),
        (["--vary=dr.producer={ssl.key.password: hunter2}"], "this is a secret"),
        (["--vary=dr.tasks=1,2", "--seeds=60000"], "over 100,000 runs"),
        (["--seeds=2", "--jobs=0"], "--jobs"),
        (["--seeds=2", "--timeout=0"], "--timeout"),
    ],
)
def test_bad_input_is_refused_before_anything_runs(mirrorlab, folder, words, message):
    done = mirrorlab(*SWEEP, "--set=duration=20d", *words)
    assert (done.returncode, message in done.stderr, "hunter2" in done.stderr) == (2, True, False), done.stderr
    assert not (folder / "rows.csv").exists()


@pytest.mark.parametrize("out", ["absent/rows.csv", ".", "/dev/null"])
def test_a_place_that_cannot_hold_the_rows_is_refused(mirrorlab, out):
    done = mirrorlab("sweep", "tiny.yaml", "--set=duration=20d", "--seeds=2", "--out", out)
    assert (done.returncode, out in done.stderr) == (2, True)
