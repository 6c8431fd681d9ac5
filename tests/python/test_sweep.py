"""Sweeps, boundaries and their pictures. tests/cli/test_sweep.py covers the file."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import psutil
import pytest
from matplotlib import pyplot

import mirrorlab as ml

GRID = {"dr.tasks": [1, 3], "wan.rtt": ["20 ms", "0.2 s"]}


@pytest.fixture
def capped():
    """With ten waits of 100 ms, this client survives a leader change of 0.9 s."""
    settings = {"capture.client": "java-3.6", "capture.producer.retry.backoff.ms": 100, "duration": "4 s"}
    return ml.load("cdc-capped-backoff", {**settings, "move.at": "1 s", "expect": {"capture.failures": 0}})


def test_a_row_is_a_run_whatever_the_number_of_jobs(tiny):
    table = ml.sweep(tiny, GRID, seeds=2, jobs=3)
    pd.testing.assert_frame_equal(table, ml.sweep(tiny, GRID, seeds=2, jobs=1), check_exact=True)
    assert table[[*GRID, "seed"]].to_numpy().tolist() == [
        [tasks, rtt, seed] for tasks in (1, 3) for rtt in GRID["wan.rtt"] for seed in (1, 2)
    ]
    metrics = ml.run(tiny.set({"dr.tasks": 3, "wan.rtt": "20 ms"}), seed=2).metrics
    assert list(table.columns) == [*GRID, "seed", "passed", "error", *metrics]
    assert (
        table.iloc[5].dropna().to_dict().items()
        >= {name: value for name, value in metrics.items() if value is not None}.items()
    )
    assert table["dr.first_failure_at"].dtype == float


@pytest.mark.parametrize("name", ml.scenarios().index)
def test_a_row_has_every_metric_of_each_kind_of_pipeline(name):
    brief = ml.load(name, {"duration": "1 s", "warmup": 0, "drain": 0, "faults": {}, "expect": {}})
    assert list(ml.sweep(brief).columns) == ["seed", "passed", "error", *ml.run(brief).metrics]


def test_points_may_be_listed_and_differ_in_their_paths(tiny):
    points = [{"dr.tasks": np.int64(2)}, {"crash": None, "traffic.weights": [1, 0, 0]}, {}]
    table = ml.sweep(tiny.set({"expect.dr.topics[orders].rpo_max.max": "1 s"}), points, seeds=[7])
    assert table["dr.tasks"].fillna(0).tolist() == [2, 0, 0]
    assert table.loc[1, ["crash", "traffic.weights", "seed"]].tolist() == ["null", "[1, 0, 0]", 7]
    assert table["passed"].tolist() == (table["dr.topics[orders].rpo_max"] <= 1).tolist() == [False, True, False]


def test_a_run_that_crashes_or_times_out_is_a_row(tiny, wait_until):
    with ThreadPoolExecutor(1) as pool:
        running = pool.submit(ml.sweep, tiny, {"duration": ["20 d", "21 d", "5 s"]}, jobs=1, timeout="1.5 s")
        wait_until(lambda: [run for engine in psutil.Process().children() for run in engine.children()])[0].kill()
        table = running.result()
    assert table["passed"].tolist() == [False, False, True]
    assert "signal 9" in table["error"][0]
    assert "timed out after 1.5 s" in table["error"][1]
    assert table["dr.produced"].notna().tolist() == table["error"].isna().tolist() == [False, False, True]


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ({"dr.tasks": [1, 0]}, {}, r"^dr.tasks: .*\(with dr.tasks=0\)"),
        ({"dr.tasks": 4}, {}, "a list of values"),
        ({"wan.rtt": "70 ms"}, {}, "a list of values"),
        ({"dr.tasks": []}, {}, "no runs"),
        ({"dr.tasks": range(10**9)}, {}, "over 100,000 runs"),
        (["dr.tasks"], {}, "settings are a dict"),
        ("dr.tasks", {}, "neither a grid nor a list"),
        (GRID, {"seeds": 0}, "seeds: 0 is not"),
        (GRID, {"seeds": [1, 1]}, "listed twice"),
        (GRID, {"jobs": 0}, "jobs: 0 is not"),
        (GRID, {"client": "java-3.9"}, "Dask client"),
    ],
)
def test_a_bad_sweep_is_refused_before_anything_runs(endless, points, options, message):
    with pytest.raises(ml.InputError, match=message):
        ml.sweep(endless, points, out="rows.csv", **options)
    assert not os.path.exists("rows.csv")


def test_a_varied_key_that_only_some_points_heed_is_warned_of(tiny):
    grid = {"dr.client": ["java-3.6", "java-3.9"], "dr.producer.retry.backoff.max.ms": [500]}
    with pytest.warns(ml.MirrorlabWarning, match="retry.backoff.max.ms is ignored"):
        ml.sweep(tiny, grid)


def test_python_resumes_the_command_lines_file(tiny, command, capsys):
    words = ["sweep", "tiny.yaml", "--set=duration=10 s", "--vary=dr.tasks=1", "--vary=wan.rtt=20 ms,0.2 s"]
    assert json.loads(command(*words, "--out=rows.csv", "--json").stdout)["runs"] == 2
    table = ml.sweep(tiny, GRID, out="rows.csv", progress=True)
    assert "of 4 runs" in capsys.readouterr().err
    assert table.attrs["resumed"] == 2
    pd.testing.assert_frame_equal(table, ml.sweep(tiny, GRID), check_exact=True)
    saved = pd.read_csv("rows.csv").drop(columns=["fingerprint", "error"])
    pd.testing.assert_frame_equal(saved, table.drop(columns="error"), rtol=1e-12)
    with pytest.raises(ml.InputError, match=r"rows.csv:2: this row is of another scenario"):
        ml.sweep(tiny.set({"load_factor": 2}), GRID, out="rows.csv")
    assert ml.sweep(tiny, GRID, out="rows.csv").attrs["resumed"] == 4


def test_a_boundary_lies_between_a_pass_and_a_failure(capped):
    found = ml.boundary(capped, "move.propagation", "10 ms", "3 s", seeds=2)
    passing, failing = (float(value.removesuffix(" ms")) for value in (found.passing, found.failing))
    assert 880 < passing < failing <= min(1.01 * passing, 930)
    passed = found.table.groupby("move.propagation")["passed"].all()
    assert (passed[found.value], passed[found.failing]) == (True, False)


def test_a_boundary_may_pass_at_its_high_end_and_keeps_to_whole_numbers(capped):
    found = ml.boundary(capped.set({"move.propagation": "1.55 s"}), "capture.producer.retries", 1, 1000)
    assert (found.passing, found.failing) == (17, 16)


def test_a_boundary_is_never_made_up(capped, endless):
    with pytest.raises(ml.InputError, match="passes at all 5 values"):
        ml.boundary(capped, "move.propagation", 0, "0.5 s")
    with pytest.raises(ml.InputError, match="not quantities of one kind"):
        ml.boundary(capped, "move.propagation", "1 s", "2 MB")
    with pytest.raises(ml.InputError, match="expects nothing"):
        ml.boundary(capped.set({"expect": {}}), "move.propagation", "1 s", "2 s")
    with pytest.raises(ml.RunError, match="timed out"):
        ml.boundary(endless, "dr.tasks", 1, 2, timeout=0.05)
    window = capped.set({"move": None, "expect": {"capture.produced": {"min": 1000, "max": 3000}}})
    with pytest.warns(ml.MirrorlabWarning, match="changes 2 times"):
        assert ml.boundary(window, "load_factor", 0.5, 5, tolerance=0.01).passing == pytest.approx(1.25, abs=0.011)


def rows_to_draw():
    rows = [
        (rtt, tasks, seed, seed * tasks >= 2 + index, None, 10.0 * tasks + seed**2)
        for index, rtt in enumerate(["1 s", "10 ms", "100 ms"])
        for tasks in (1, 2)
        for seed in (1, 2, 3)
    ]
    return pd.DataFrame(rows, columns=["wan.rtt", "dr.tasks", "seed", "passed", "error", "dr.rpo_max"])


def test_lines_are_medians_in_bands_and_other_settings_are_never_pooled():
    axes = ml.plot_lines(rows_to_draw(), "wan.rtt", "dr.rpo_max")
    assert [line.get_xydata().tolist() for line in axes.lines[:2]] == [
        [[0.01, median], [0.1, median], [1, median]] for median in (14, 24)
    ]
    assert [set(band.get_paths()[0].vertices[:, 1]) for band in axes.collections] == [{11, 19}, {21, 29}]
    assert [text.get_text() for text in axes.get_legend().texts] == ["1", "2", "did not pass"]
    pyplot.close()


def test_a_heat_map_tells_passes_failures_and_errors_apart():
    table = rows_to_draw()
    table.loc[0, "error"] = "timed out"
    axes = ml.plot_heatmap(table, "wan.rtt", "dr.tasks")
    assert axes.collections[0].get_array().reshape(2, 3).tolist() == [[1, 2, 3], [1, 1, 0]]
    assert [text.get_text() for text in axes.texts] == ["1/3", "2/3", "2/3"]
    pyplot.close()
    table.insert(0, "dr.workers", table["seed"])
    with pytest.raises(ml.InputError, match="also differ in dr.workers"):
        ml.plot_heatmap(table, "wan.rtt", "dr.tasks")
