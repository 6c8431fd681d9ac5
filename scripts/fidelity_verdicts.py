"""Whether a live run and its simulations agree. `metrics` are those of `mirrorlab compare --json`."""

import math
import statistics
from dataclasses import dataclass
from itertools import compress
from typing import Any

OUTCOMES = {"lost": "loss", "duplicated": "duplicates", "reordered": "reordering", "failures": "failure"}
TOLERANCES = {"throughput": 0.15, "first_failure_at": 0.15, "rpo_max": 0.25, "recovery_time": 0.25}

Json = dict[str, Any]


@dataclass(frozen=True)
class Cell:
    text: str
    agrees: bool | None  # None: neither side has a figure.
    nearest: str | None = None  # Of a miss: the figure of a seed that would have agreed.

    def __str__(self) -> str:
        if self.agrees is not False:
            return self.text
        return f"**{self.text}**" + (f" ({self.nearest})" if self.nearest else "")


def outcome_cell(metrics: Json) -> Cell:
    """An outcome agrees if the live run and some seed both had it, or both did not."""
    parts, all_agree = [], True
    for name, word in OUTCOMES.items():
        metric = metrics[f"dr.{name}"]
        alike = [(seed > 0) == (metric["live"] > 0) for seed in metric["by_seed"]]
        all_agree &= any(alike)
        if metric["live"] or metric["high"]:
            spread = str(metric["low"]) if metric["low"] == metric["high"] else f"{metric['low']}-{metric['high']}"
            odds = "" if all(alike) else f" ({sum(alike)} of {len(alike)})"
            parts.append(f"{word} {metric['live']} / {spread}{odds}")
    return Cell(", ".join(parts) or "clean", all_agree)


def like_seeds(metrics: Json, name: str) -> list[float | None]:
    """A figure by seed. Where chance decides whether a task fails, only seeds that went as the live run did count."""
    failures, figures = metrics["dr.failures"], metrics[f"dr.{name}"]["by_seed"]
    alike = [(count > 0) == (failures["live"] > 0) for count in failures["by_seed"]]
    return list(compress(figures, alike) if any(alike) else figures)


def figure_cell(metrics: Json, name: str, fault_at: float) -> Cell:
    def scaled(value: float | None) -> float:
        if value is None:
            return math.inf  # It did not happen while the run lasted.
        return value / 1000 if name == "throughput" else value - (fault_at if name == "first_failure_at" else 0)

    def shown(value: float) -> str:
        return "none" if value == math.inf else f"{value:.{0 if value >= 100 else 2}f}"

    live = scaled(metrics[f"dr.{name}"]["live"])
    seeds = [scaled(value) for value in like_seeds(metrics, name)]
    median = statistics.median_low(seeds)
    if live == median == math.inf:
        return Cell("", None)
    close = [seed for seed in seeds if seed == live or abs(seed - live) <= TOLERANCES[name] * live < math.inf]
    nearest = shown(min(close, key=lambda seed: abs(seed - live))) if close else None
    return Cell(f"{shown(live)} / {shown(median)}", median in close, nearest)


def cells(metrics: Json, fault_at: float) -> list[Cell]:
    return [outcome_cell(metrics), *(figure_cell(metrics, name, fault_at) for name in TOLERANCES)]


def agrees(metrics: Json, fault_at: float) -> bool:
    return all(cell.agrees is not False for cell in cells(metrics, fault_at))


def figures_agree(metrics: Json, fault_at: float) -> bool:
    return all(figure_cell(metrics, name, fault_at).agrees is not False for name in TOLERANCES)


def figures_of(metrics: Json, seed: int | None = None) -> Json:
    """What is judged of one seed, or else of the live run."""
    names = [f"dr.{name}" for name in (*OUTCOMES, *TOLERANCES)]
    return {name: metrics[name]["live"] if seed is None else metrics[name]["by_seed"][seed] for name in names}


def with_live(metrics: Json, figures: Json) -> Json:
    return {name: metrics[name] | {"live": figure} for name, figure in figures.items()}


def foretells(guess: Json, live: Json, fault_at: float) -> bool:
    """Whether the four figures of one run, of either kind, are within the tolerances of a live run's."""
    return figures_agree({name: {"live": live[name], "by_seed": [guess[name]]} for name in live}, fault_at)
