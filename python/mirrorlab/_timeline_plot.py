"""A run over time."""

import sys
from collections.abc import Sequence
from typing import TYPE_CHECKING

import pandas as pd

from mirrorlab import _axes, _core
from mirrorlab._errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

# By the last part of a series' name: the panel's title and unit.
PANELS = {
    "lag": ("Lag, in records", ""),
    "throughput": ("Throughput", "B/s"),
    "latency": ("Latency", "s"),
    "smallest_isr": ("Smallest ISR", ""),
}
OTHER_UNITS = {"rpo": "s", "memory": "B", "byte-rate": "B/s", "record-rate": "records/s"}
MOST_LABELS = 6


def plot_timeline(timeline: pd.DataFrame, events: pd.DataFrame, series: Sequence[str] | None, title: str) -> "Figure":
    from matplotlib import pyplot

    names = [name for name in timeline.columns if name != "time"]
    chosen = [name for kind in PANELS for name in names if name.endswith("." + kind)] if series is None else series
    if not chosen or not set(chosen) <= set(names):
        raise InputError(
            f"the timeline has no {sorted(set(chosen) - set(names)) or 'series'}",
            f"choose among {', '.join(names)}",
            "series",
        )
    panels: dict[str, list[str]] = {}
    for name in chosen:
        panels.setdefault(name.rpartition(".")[2], []).append(name)
    owners = list(dict.fromkeys(name.rpartition(".")[0] for name in chosen))

    size = (9, 1 + 1.6 * len(panels))
    figure, grid = pyplot.subplots(len(panels), sharex=True, squeeze=False, figsize=size, layout="constrained")
    faults = events[events["kind"].map(_core.is_fault).astype(bool)]
    for axes, (kind, columns) in zip(grid[:, 0], panels.items(), strict=True):
        heading, unit = PANELS.get(kind, (kind, OTHER_UNITS.get(kind) or _core.unit_of(kind)))
        entries = []
        for name in columns:
            owner = name.rpartition(".")[0]
            entries.append((axes.plot(timeline["time"], timeline[name], color=f"C{owners.index(owner)}")[0], owner))
        axes.set_title(_axes.literal(heading), loc="left", fontsize="medium")
        axes.set_ylim(0, None if (timeline[columns].to_numpy() > 0).any() else 1)
        axes.yaxis.get_major_locator().set_params(nbins=4, integer=not unit)
        _axes.show_unit(axes.yaxis, unit)
        _axes.tidy(axes)
        _axes.legend(axes, entries)
        for at in faults["at"]:
            axes.axvline(at, color="black", linewidth=0.8, linestyle="--")
    _label_faults(grid[0, 0], faults)
    grid[-1, 0].set(xlabel="Seconds", xlim=(0, None))
    figure.suptitle(_axes.literal(title), x=0.01, horizontalalignment="left", fontweight="bold")
    if "inline" in pyplot.get_backend() and "IPython.display" in sys.modules:
        _show_once(figure)
    return figure


def _label_faults(axes: "Axes", faults: pd.DataFrame) -> None:
    firsts = faults.drop_duplicates(["kind", "where"]).head(MOST_LABELS)
    for row, (at, kind, where) in enumerate(firsts[["at", "kind", "where"]].itertuples(index=False)):
        axes.annotate(
            _axes.literal(f"{kind} {where}"),
            (at, 1 - 0.15 * row),
            xycoords=axes.get_xaxis_transform(),
            xytext=(-4, 0),
            textcoords="offset points",
            horizontalalignment="right" if at > 0.2 * axes.get_xlim()[1] else "left",
            verticalalignment="top",
            fontsize="small",
            bbox={"facecolor": "white", "edgecolor": "none", "alpha": 0.7, "pad": 1},
        )


def _show_once(figure: "Figure") -> None:
    """A notebook draws each open figure after a cell, and would draw this one as the cell's value too."""
    from matplotlib import pyplot

    def display() -> None:
        del vars(figure)["_ipython_display_"]
        sys.modules["IPython.display"].display(figure)
        pyplot.close(figure)

    vars(figure)["_ipython_display_"] = display
