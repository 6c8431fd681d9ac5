"""Many runs of one scenario, as a DataFrame."""

import contextlib
import itertools
import json
import math
import os
import warnings
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd

from mirrorlab import _core
from mirrorlab._errors import InputError, MirrorlabWarning
from mirrorlab._progress import Progress
from mirrorlab._scenario import Scenario, ScenarioLike, load
from mirrorlab._values import FilePath, Time, is_collection, plain, seed_of, settings_of, timeout_of, whole

if TYPE_CHECKING:
    from distributed import Client

Point: TypeAlias = Mapping[str, object]
Points: TypeAlias = Mapping[str, Iterable[object]] | Iterable[Point]


def sweep(
    scenario: ScenarioLike,
    points: Points | None = None,
    *,
    seeds: int | Iterable[int] = 1,
    jobs: int | None = None,
    timeout: Time | None = None,
    out: FilePath | None = None,
    client: "Client | None" = None,
    progress: bool | None = None,
) -> pd.DataFrame:
    """One row for each point and seed: the settings, `seed`, `passed`, `error` and every metric.

    `points` is a grid, `{"dr.tasks": [1, 2], "wan.rtt": ["20 ms", "70 ms"]}`, or a list of dicts. All are checked
    before any runs. `seeds` is how many, counting from the scenario's own, or a list. A run that crashes, or outlasts
    `timeout`, is a row with an `error`. With `out`, rows are saved to that CSV file as they finish, and a second call
    does only what is missing. Runs use `jobs` cores, by default all, or else the Dask cluster of `client`.
    """
    loaded = load(scenario)
    listed = _listed({} if points is None else points)
    seed_list = _seeds_of(loaded, seeds)
    seconds = timeout_of(timeout)
    if client is not None and (jobs is not None or not hasattr(client, "submit")):
        raise InputError("this takes a Dask client, and then no jobs", "give distributed.Client(...) alone", "client")
    cores = _core.usable_cores() if jobs is None else whole(jobs, "jobs", 1, _core.most_jobs)
    runs = len(listed) * len(seed_list)

    settings = [settings_of(point) for point in listed]
    work = _core.Sweep(loaded._packed, settings, seed_list, None if out is None else os.fsencode(out))
    with contextlib.closing(work), Progress(progress) as bar:
        _warn_of(work.warnings(), {path for point in listed for path in point})

        def show(done: int) -> None:
            bar.show(done / runs, f"{done} of {runs} runs")

        if client is None:
            work.run(cores, seconds, show)
        else:
            from mirrorlab._dask import run_on_cluster

            run_on_cluster(work, client, seconds, lambda left: show(runs - left))
        finished = json.loads(work.finish())
    return _frame_of(finished, [point for point in listed for _ in seed_list])


def _listed(points: Points) -> list[Point]:
    if isinstance(points, pd.DataFrame):
        points = [{str(path): value for path, value in row.items()} for row in points.to_dict("records")]
    if not isinstance(points, Mapping):
        if not is_collection(points):
            raise InputError("this is neither a grid nor a list of points", 'write {"dr.tasks": [1, 2]}', "points")
        return _few(points)
    axes = {}
    for path, values in points.items():
        if not is_collection(values):
            raise InputError("a grid takes a list of values for each path", "put the value in [ ]", str(path))
        axes[path] = _few(sorted(values, key=str) if isinstance(values, set | frozenset) else values)
    return _few(dict(zip(axes, values, strict=True)) for values in itertools.product(*axes.values()))


def _few(items: Iterable[Any]) -> list[Any]:
    taken = list(itertools.islice(items, _core.most_runs + 1))
    if len(taken) > _core.most_runs:
        raise InputError(f"this sweep has over {_core.most_runs:,} runs", "take fewer values or seeds, or split it")
    return taken


def _seeds_of(scenario: Scenario, seeds: int | Iterable[int]) -> list[int]:
    if isinstance(seeds, Iterable) and is_collection(seeds):
        return [seed_of(seed) for seed in _few(seeds)]
    return [(scenario.seed + index) % 2**64 for index in range(whole(seeds, "seeds", 1, _core.most_runs))]


def _warn_of(lines: list[str], paths: set[str]) -> None:
    """Only of what is varied: a line that is flat for want of a model must not pass for a finding."""
    for path in sorted(paths):
        if own := [line for line in lines if line.startswith(path + ": ")]:
            more = f' ({len(own) - 1} more are in .attrs["warnings"])' if len(own) > 1 else ""
            warnings.warn(own[0] + more, MirrorlabWarning, stacklevel=3)


def _frame_of(finished: dict[str, Any], points: list[Point]) -> pd.DataFrame:
    rows, paths = finished["rows"], finished["settings"]
    for row, point in zip(rows, points, strict=True):
        row.update({path: _cell_of(value, path) for path, value in point.items()})
    frame = pd.DataFrame(rows)
    # So that a metric of something that never occurred is still a column of numbers.
    for name in frame.columns[len(paths) + 3 :]:
        if frame[name].isna().all():
            frame[name] = math.nan
    frame.attrs = {key: finished[key] for key in ("scenario", "resumed", "warnings")}
    return frame


def _cell_of(value: object, path: str) -> object:
    """As it was given, unless pandas could not group by it, or would take it for a setting that was left alone."""
    simple = plain(value, path)
    return json.dumps(simple, ensure_ascii=False) if simple is None or isinstance(simple, list | dict) else simple
