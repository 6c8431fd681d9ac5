import json
import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KEPT = str(ROOT / "fidelity/costs/java.csv")


def test_a_scenario_loads_what_it_writes(mirrorlab):
    Path("m.csv").write_text("records,bytes,polls,requests,cpu\n1000,1 MB,10,100,50\n")
    answer = json.loads(mirrorlab("calibrate", "m.csv", "--json").stdout)
    assert answer["file"] == "calibration.yaml"
    assert answer["costs"]["record"]["low"] is None
    assert len(answer["inseparable"][0]) == 6

    def bottleneck(*words):
        done = mirrorlab("run", "tiny.yaml", "--json", "--set", "drain=0s", *words)
        return json.loads(done.stdout)["metrics"]["dr.bottleneck"]

    assert bottleneck() == "none"
    assert bottleneck("--set", "costs.preset=calibration.yaml") in ("cpu", "task_thread")


def test_a_row_of_totals_is_left_out_and_wrong_units_are_doubted(mirrorlab):
    def fit(text):
        Path("m.csv").write_text(text)
        return json.loads(mirrorlab("calibrate", "m.csv", "--out", "c.yaml", "--json").stdout)

    table = (ROOT / "examples/measurements.csv").read_text()
    summed = fit(table + "Total,23040000,12300 MB,1529600,819700,520 s\n")
    assert summed["costs"] == fit(table)["costs"]
    assert "m.csv:8" in summed["warnings"][0]
    assert "check the units" in fit(table.replace(" s\n", "000\n"))["warnings"][0]


def test_the_manual_shows_what_the_kept_measurements_give(mirrorlab):
    manual = (ROOT / "docs/calibrate.md").read_text()
    rows = {line.split(" | ")[0].removeprefix("| "): line for line in manual.splitlines()}
    for client, replicator in (("java", "java"), ("librdkafka", "mirrorlab")):
        kept = ROOT / f"fidelity/costs/{client}.csv"
        done = mirrorlab("calibrate", kept, "--replicator", replicator, "--out", "c.yaml", "--json")
        held_out = [one for one in json.loads(done.stdout)["residuals"] if one["held_out"] and one["of"] == "worker"]
        for one in held_out[-6:]:
            assert f"{one['error']:+.0%}" in rows[one["name"]]

    Path("m.csv").write_text(manual.split("```csv\n")[1].split("```")[0])
    done = mirrorlab("calibrate", "m.csv", "--out", "c.yaml")
    assert (done.returncode, done.stderr) == (0, "")
    assert "not told apart from ack_record" in done.stdout


@pytest.mark.parametrize(
    ("words", "complaint"),
    [
        ([KEPT], "calibration.yaml exists already"),
        (["calibration.yaml", "--out", "./calibration.yaml"], "names the file of the measurements"),
        ([KEPT, "--out", "calibration.yaml"], "is not a calibration"),
        (["--out", "c.yaml", "--save", "calibration.yaml"], "is not a table"),
        ([KEPT, "--out", "c.yaml", "--rounds", "2"], "is for live runs"),
        (["missing.csv", "--out", "c.yaml"], "missing.csv"),
        (["--out", "no/such/c.yaml"], "--out"),
        (["--out", "c.yaml", "--rounds", "0"], "from 1 to 20"),
    ],
)
def test_refuses_before_it_measures_or_writes(mirrorlab, words, complaint):
    Path("calibration.yaml").write_text("mine")
    done = mirrorlab("calibrate", *words)
    assert done.returncode == 2
    assert complaint in done.stderr
    assert Path("calibration.yaml").read_text() == "mine"
    assert not Path("c.yaml").exists()


@pytest.mark.skipif("MIRRORLAB_SLOW_TESTS" not in os.environ, reason="takes two minutes; set MIRRORLAB_SLOW_TESTS")
def test_live_runs_fix_every_cost(mirrorlab):
    done = mirrorlab("calibrate", "--replicator", "mirrorlab", "--rounds", "1", "--save", "m.csv", "--json")
    live = json.loads(done.stdout)
    assert live["unmeasured"] == []
    assert live["costs"]["gzip"]["value"] > live["costs"]["lz4"]["value"]
    again = json.loads(mirrorlab("calibrate", "m.csv", "--replicator", "mirrorlab", "--out", "c.yaml", "--json").stdout)
    assert again["costs"]["gzip"]["value"] == pytest.approx(live["costs"]["gzip"]["value"], rel=0.01)
