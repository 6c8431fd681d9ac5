"""What the plots share: their look, and axes that speak in units."""

from typing import TYPE_CHECKING, Any

from mirrorlab import _core

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

# These stay apart for the colour-blind, and in grey.
GOOD, BAD, FAINT = "#2b7bba", "#d95f02", "#d9d9d9"

# A metric of each unit, for the sake of its formatter.
EXAMPLES = {
    "s": "rpo_max",
    "B": "memory_peak",
    "B/s": "throughput",
    "records/s": "lag_growth",
    "share": "cpu_peak",
    "%": "dlog_free_pct",
    "ms": "xdr_ship_latency_avg",
}


def literal(text: object) -> str:
    """Matplotlib would read a name with dollar signs as mathematics."""
    return str(text).replace("$", r"\$")


def show_unit(axis: "Axis", unit: str) -> None:
    example = EXAMPLES.get(unit, "lost")
    axis.set_major_formatter(lambda value, _: _core.format_metric(example, float(value)) if value else "0")


def tidy(axes: "Axes") -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", color=FAINT, linewidth=0.6)
    axes.set_axisbelow(True)


def legend(axes: "Axes", entries: list[tuple[Any, str]], title: str = "") -> None:
    """Beside the axes, where it hides nothing."""
    handles, labels = zip(*entries, strict=True)
    place: dict[str, Any] = {"loc": "upper left", "bbox_to_anchor": (1.01, 1), "borderaxespad": 0, "alignment": "left"}
    axes.legend(handles, map(literal, labels), title=literal(title) or None, frameon=False, fontsize="small", **place)


def new_axes(given: "Axes | None") -> "Axes":
    from matplotlib import pyplot

    return given if given is not None else pyplot.subplots(figsize=(8, 4.2), layout="constrained")[1]
