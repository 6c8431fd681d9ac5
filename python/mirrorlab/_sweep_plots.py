"""Pictures of a sweep's rows, from `sweep` or from its CSV file."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import numpy.typing as npt
import pandas as pd

from mirrorlab import _axes, _core
from mirrorlab._errors import InputError

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

MOST_TICKS = 12


def plot_lines(
    table: pd.DataFrame, x: str, y: str, *, by: str | Sequence[str] | None = None, ax: "Axes | None" = None
) -> "Axes":
    """The metric `y` against the setting `x`: the median over seeds, in a band from the lowest to the highest.

    There is a line for each value of the other settings, or of the columns `by`. A cross marks a point at which some
    run did not pass. Quantities lie on the axis in seconds, bytes or records.
    """
    others = _other_settings(table, x) if by is None else [by] if isinstance(by, str) else list(by)
    _require(table, x, y, *others)
    try:
        heights = table[y].astype(float)
    except ValueError:
        raise InputError("this column does not hold numbers", "choose a metric such as dr.rpo_max", y) from None
    scale = _Scale(table[x])
    rows = pd.DataFrame({"x": scale.places, "y": heights.to_numpy(), "passed": table["passed"].to_numpy(dtype=bool)})
    labels = [", ".join(map(str, values)) for values in table[others].astype(object).to_numpy()]

    axes = _axes.new_axes(ax)
    entries: list[tuple[Any, str]] = []
    unmet = []
    for label, own in rows.groupby(np.array(labels), sort=False):
        points = own.groupby("x").agg(low=("y", "min"), mid=("y", "median"), high=("y", "max"), fine=("passed", "all"))
        (line,) = axes.plot(points.index, points["mid"], marker="o", markersize=4)
        axes.fill_between(points.index, points["low"], points["high"], color=line.get_color(), alpha=0.2, linewidth=0)
        unmet.append(points.loc[~points["fine"], "mid"])
        if others:
            entries.append((line, str(label)))
    if not (crosses := pd.concat(unmet)).empty:
        entries.append((axes.plot(crosses.index, crosses, "x", color="black", markersize=8)[0], "did not pass"))
    if entries:
        _axes.legend(axes, entries, ", ".join(others))
    scale.label(axes.xaxis)
    axes.set_ylabel(_axes.literal(y))
    if heights.min() >= 0:
        axes.update_datalim([(scale.ticks[0], 0)])
        axes.autoscale_view()
        axes.set_ylim(bottom=0)
    _axes.show_unit(axes.yaxis, _core.unit_of(y))
    _axes.tidy(axes)
    return axes


def plot_heatmap(table: pd.DataFrame, x: str, y: str, *, ax: "Axes | None" = None, key: bool = True) -> "Axes":
    """Whether the scenario passed at each pair of values of two settings. `key=False` leaves out the legend.

    A cell in which only some seeds passed says how many. One with a run that crashed or timed out is grey. Quantities
    lie on the axes in seconds, bytes or records, so a formula's line can be drawn on top.
    """
    from matplotlib.colors import ListedColormap
    from matplotlib.patches import Patch

    _require(table, x, y)
    if others := _other_settings(table, x, y):
        raise InputError(f"the rows also differ in {', '.join(others)}", "select one value of each first", "table")
    across, up = _Scale(table[x]), _Scale(table[y])
    rows = pd.DataFrame({"passed": table["passed"].to_numpy(dtype=bool), "error": table["error"].notna().to_numpy()})
    kinds = {"passed": _axes.GOOD, "some seeds passed": "#f6d28b", "did not pass": _axes.BAD, "error": "#888888"}

    axes = _axes.new_axes(ax)
    cells = np.full((len(up.ticks), len(across.ticks)), np.nan)
    for row, height in enumerate(up.ticks):
        for column, place in enumerate(across.ticks):
            own = rows[(up.places == height) & (across.places == place)]
            if own.empty:
                continue
            passed = own["passed"].sum()
            cells[row, column] = 3 if own["error"].any() else 0 if passed == len(own) else 1 if passed else 2
            if cells[row, column] == 1:
                axes.text(place, height, f"{passed}/{len(own)}", ha="center", va="center", fontsize="x-small")
    colours = ListedColormap(list(kinds.values()))
    axes.pcolormesh(across.edges(), up.edges(), cells, cmap=colours, vmin=0, vmax=3, edgecolors="white", linewidth=0.5)
    across.label(axes.xaxis)
    up.label(axes.yaxis)
    axes.set(xlim=across.edges()[[0, -1]], ylim=up.edges()[[0, -1]])
    axes.spines[:].set_visible(False)
    if key:
        shown = [item for index, item in enumerate(kinds.items()) if index in (0, 2) or index in cells]
        _axes.legend(axes, [(Patch(color=colour), name) for name, colour in shown])
    return axes


def _require(table: pd.DataFrame, *names: str) -> None:
    for name in (*names, "passed", "error"):
        if name not in table.columns:
            raise InputError(f"the table has no column {name!r}", "choose among table.columns", "table")
    if table.empty:
        raise InputError("the table has no rows", "check how they were selected", "table")


def _other_settings(table: pd.DataFrame, *drawn: str) -> list[str]:
    """Those that vary apart from the drawn ones. Their rows must not be pooled as if they were seeds."""
    _require(table, *drawn, "seed")
    names = list(table.columns)
    together = table.groupby(list(drawn), dropna=False)
    return [
        name
        for name in names[: names.index("seed")]
        if name not in drawn and (together[name].nunique(dropna=False) > 1).any()
    ]


class _Scale:
    """Where a setting's values lie on an axis: by amount if they are quantities of one kind, and else in turn."""

    def __init__(self, column: "pd.Series[Any]") -> None:
        self._name = str(column.name)
        texts = [f"{value:.15g}" if isinstance(value, float) else str(value) for value in column]
        quantities = {text: _core.quantity(text) for text in texts}
        known = {text: quantity for text, quantity in quantities.items() if quantity is not None}
        by_amount = len(known) == len(quantities) and len({kind for amount, kind in known.values() if amount}) <= 1
        places = {text: known[text][0] if by_amount else index for index, text in enumerate(quantities)}
        self._labels = {place: "as it is" if text in ("nan", "None") else text for text, place in places.items()}
        self.places = np.array([places[text] for text in texts], dtype=float)
        self.ticks = np.unique(self.places)
        self._by_amount = by_amount
        self._logarithmic = (
            by_amount
            and len(self.ticks) > 2
            and self.ticks[0] > 0
            and _unevenness(np.log(self.ticks)) < _unevenness(self.ticks)
        )

    def edges(self) -> npt.NDArray[np.float64]:
        ticks = np.log(self.ticks) if self._logarithmic else self.ticks
        gaps = np.diff(ticks) if len(ticks) > 1 else np.ones(1)
        edges = np.concatenate([ticks[:1] - gaps[0] / 2, (ticks[:-1] + ticks[1:]) / 2, ticks[-1:] + gaps[-1] / 2])
        return np.exp(edges) if self._logarithmic else edges

    def label(self, axis: "Axis") -> None:
        if self._logarithmic:
            axis.axes.set(**{"xscale" if axis is axis.axes.xaxis else "yscale": "log"})
        ticks = self.ticks[:: -(-len(self.ticks) // MOST_TICKS) if self._by_amount else 1]
        axis.set_ticks(ticks, [_axes.literal(self._labels[tick]) for tick in ticks])
        axis.set_ticks([], minor=True)
        axis.set_label_text(_axes.literal(self._name))


def _unevenness(ticks: npt.NDArray[np.float64]) -> float:
    gaps = np.diff(ticks)
    return float(gaps.max() / gaps.min())
