"""Capacity planning: the analytic estimate, and the search for the cheapest settings."""

import itertools
import json
from collections.abc import Iterable, Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirrorlab import _axes, _core
from mirrorlab._command import Answer, call
from mirrorlab._errors import InputError
from mirrorlab._scenario import ScenarioLike, load
from mirrorlab._values import FilePath, Time, is_collection, spelled, time_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LISTED = 1000  # As the command's limit, which values with no end would never reach.


class Estimate(Answer):
    """As `mirrorlab plan --estimate --json`: `estimate.pipelines["dr"]["throughput"]` and so on."""

    @property
    def metrics(self) -> dict[str, Any]:
        """By the names that a result's have, such as `dr.throughput` and `dr.bottleneck`."""
        return {
            f"{pipeline}.{name}": value
            for pipeline, figures in self["pipelines"].items()
            for name, value in figures.items()
            if name != "resources"
        }

    @property
    def table(self) -> pd.DataFrame:
        """A row for the busiest resource of each kind, the binding one first."""
        rows = [{"pipeline": name, **row} for name, one in self["pipelines"].items() for row in one["resources"]]
        return pd.DataFrame(rows, columns=["pipeline", "resource", "cause", "utilisation", "hot_partition"])


class Plan(Answer):
    """As `mirrorlab plan --json`. `scenario.set(plan.settings)` is the planned scenario."""

    @property
    def curve(self) -> pd.DataFrame:
        """Each mirror's throughput and capacity against its tasks, by the estimate."""
        rows = [{"pipeline": name, **point} for name, one in self["scaling"].items() for point in one["curve"]]
        return pd.DataFrame(rows, columns=["pipeline", "tasks", "throughput", "capacity"])

    def plot(self, pipeline: str | None = None, *, ax: "Axes | None" = None) -> "Axes":
        """That curve for one mirror, by default the first, with the plan and the rule of thumb marked."""
        name = next(iter(self["scaling"]), "") if pipeline is None else pipeline
        if name not in self["scaling"]:
            raise InputError("only a mirror has tasks to draw", "name one of this plan's mirrors", name or None)
        scaling, curve = self["scaling"][name], self.curve[self.curve["pipeline"] == name]
        axes = _axes.new_axes(ax)
        entries = [
            (axes.plot(curve["tasks"], curve["capacity"], marker="o", markersize=4)[0], "keeps up with"),
            (axes.axhline(scaling["offered"], color="black", linewidth=1), "load"),
            (
                axes.axvline(scaling["tasks"], color=_axes.GOOD, linestyle="--"),
                "plan" if self["feasible"] else "closest",
            ),
            (axes.axvline(scaling["rule_of_thumb"]["tasks"], color=_axes.BAD, linestyle=":"), "rule of thumb"),
        ]
        _axes.legend(axes, entries)
        axes.set(xlabel=_axes.literal(f"{name}.tasks"), ylim=(0, None))
        _axes.show_unit(axes.yaxis, "B/s")
        _axes.tidy(axes)
        return axes


def estimate(scenario: ScenarioLike, *, outage: Time | None = None) -> Estimate:
    """What each mirror and cdc pipeline carries at the peak load, and what limits it, by arithmetic alone.

    `catch_up_time` is for the scenario's backlog, and for an `outage` in which nothing was copied.
    """
    printed, summary = _core.estimate(load(scenario)._packed, time_text(outage) or "0")
    answer = Estimate(json.loads(printed))
    answer.summary = summary
    return answer


def plan(
    scenario: ScenarioLike,
    vary: Mapping[str, object] | Iterable[str] | None = None,
    *,
    headroom: float | str | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    diff: FilePath | None = None,
    report: FilePath | None = None,
    progress: bool | None = None,
) -> Plan:
    """The cheapest settings that meet the scenario's expectations, confirmed by simulation.

    `vary` names what may change: paths, or a dict from each path to a list of values, a `range`, a pair (low, high),
    text such as "1GiB..8GiB", or None for its usual values. `.feasible` says whether there is a plan.
    """
    return call(
        Plan,
        "plan",
        load(scenario),
        progress=progress,
        vary=None if vary is None else _varied(vary),
        headroom=headroom,
        seed=seed,
        seeds=seeds,
        diff=diff,
        report=report,
    )


def _varied(vary: Mapping[str, object] | Iterable[str]) -> list[str]:
    if isinstance(vary, Mapping):
        words = [path if values is None else f"{path}={_values(path, values)}" for path, values in vary.items()]
    else:
        words = [vary] if isinstance(vary, str) else list(vary)
    if not words:
        raise InputError("nothing may change", "name a path, or leave vary out for the usual settings", "vary")
    return words


def _values(path: str, values: Any) -> str:
    if isinstance(values, range) and values.step == 1 and values:
        values = (values[0], values[-1])
    if isinstance(values, tuple) and len(values) == 2:
        return "..".join(spelled(end, path) for end in values)
    listed = list(itertools.islice(values, MOST_LISTED + 1)) if is_collection(values) else [values]
    if len(listed) > MOST_LISTED:
        raise InputError(f"these are over {MOST_LISTED:,} values", "give a pair (low, high) instead", path)
    return ",".join(spelled(value, path) for value in listed)
