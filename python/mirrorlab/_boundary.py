"""The value of one setting at which a scenario stops passing."""

import itertools
import math
import numbers
import re
import warnings
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

from mirrorlab import _core
from mirrorlab._errors import InputError, MirrorlabWarning, RunError
from mirrorlab._scenario import ScenarioLike, load
from mirrorlab._sweep import sweep
from mirrorlab._values import Time, is_collection, spelled

if TYPE_CHECKING:
    from distributed import Client

Setting: TypeAlias = int | float | str

FIRST_LOOK = 5  # Values across the range, before bisecting.


@dataclass(frozen=True)
class Boundary:
    """Two values that were tried, close together, on either side of the boundary."""

    path: str
    passing: Setting  # Every seed passed.
    failing: Setting  # At least one did not.
    table: pd.DataFrame = field(repr=False, compare=False)  # Every run, as from `sweep`, in order of value.

    @property
    def value(self) -> Setting:
        """The last value that passes."""
        return self.passing

    def __repr__(self) -> str:
        return f"<Boundary: {self.path} passes at {self.passing} and fails at {self.failing}>"


def boundary(
    scenario: ScenarioLike,
    path: str,
    low: Setting,
    high: Setting,
    *,
    seeds: int | Iterable[int] = 1,
    tolerance: Setting | None = None,
    jobs: int | None = None,
    timeout: Time | None = None,
    client: "Client | None" = None,
) -> Boundary:
    """Bisects between `low` and `high` for the value at which the scenario's expectations stop being met.

    The ends are numbers, or quantities such as "10 ms" and "2 s"; either may be the one that passes. Between two ints
    only ints are tried, down to neighbours. Otherwise the search ends within `tolerance`, by default 1% of the value.
    Raises InputError if the verdict never changes, and RunError if a run crashes or times out.
    """
    loaded = load(scenario)
    if not loaded._reading["expects"]:
        raise InputError("the scenario expects nothing, so it always passes", "add to `expect`", loaded.name)
    scale = _Scale(path, low, high, tolerance)
    seeds = list(seeds) if isinstance(seeds, Iterable) and is_collection(seeds) else seeds
    tried: dict[float, pd.DataFrame] = {}

    def passes(*amounts: float) -> list[bool]:
        values = [scale.value_at(amount) for amount in amounts]
        rows = sweep(loaded, {path: values}, seeds=seeds, jobs=jobs, timeout=timeout, client=client)
        for _, row in rows.dropna(subset="error").iterrows():
            raise RunError(f"with {path}={row[path]} and seed {row['seed']}: {row['error']}")
        tried.update({amount: rows[rows[path] == value] for amount, value in zip(amounts, values, strict=True)})
        return [bool(tried[amount]["passed"].all()) for amount in amounts]

    amounts = scale.spread(FIRST_LOOK)
    verdicts = passes(*amounts)
    changes = [index for index, (left, right) in enumerate(itertools.pairwise(verdicts)) if left != right]
    if not changes:
        verdict = "passes" if verdicts[0] else "fails"
        raise InputError(
            f"the scenario {verdict} at all {len(amounts)} values tried from {low} to {high}", "widen the range", path
        )
    if len(changes) > 1:
        note = f"{path}: the verdict changes {len(changes)} times from {low} to {high}; this is the lowest boundary"
        warnings.warn(note, MirrorlabWarning, stacklevel=2)

    below, above = amounts[changes[0] : changes[0] + 2]
    while (middle := scale.between(below, above)) is not None:
        below, above = (middle, above) if passes(middle)[0] == verdicts[0] else (below, middle)
    passing, failing = (below, above) if verdicts[0] else (above, below)
    table = pd.concat([tried[amount] for amount in sorted(tried)], ignore_index=True)
    return Boundary(path, scale.value_at(passing), scale.value_at(failing), table)


class _Scale:
    """The values from one end to the other, as amounts of one of the ends' own units."""

    def __init__(self, path: str, low: Setting, high: Setting, tolerance: Setting | None) -> None:
        given = [low, high] if tolerance is None else [low, high, tolerance]
        texts = [spelled(value, path) for value in given]
        quantities = [
            (float(text), "") if isinstance(value, numbers.Real) else _core.quantity(text)
            for value, text in zip(given, texts, strict=True)
        ]
        known = [quantity for quantity in quantities if quantity is not None]
        if len(known) < len(given) or len({kind for amount, kind in known if amount != 0}) > 1:
            raise InputError(
                f"{', '.join(texts)} are not quantities of one kind", 'give ends such as "1 ms" and "2 s"', path
            )

        units = {re.sub(r"^[-+\d.]+(e[-+]?\d+)?\s*", "", text.strip()) for text in texts[:2]} - {""}
        sizes = {unit: (_core.quantity(f"1 {unit}") or (1.0, ""))[0] for unit in sorted(units)}
        self._unit, size = min(sizes.items(), key=lambda item: item[1], default=("", 1.0))
        self._low, self._high, *rest = (float(f"{amount / size:.15g}") for amount, _ in known)
        self._tolerance = rest[0] if rest else None
        if self._low >= self._high or (self._tolerance is not None and self._tolerance <= 0):
            raise InputError(
                "there is nothing between these ends", "give low below high, and a tolerance above 0", path
            )
        written_whole = all(isinstance(end, numbers.Integral) or str(end).strip().isdigit() for end in (low, high))
        self._whole = written_whole and not self._unit and (self._tolerance or 1) >= 1

    def value_at(self, amount: float) -> Setting:
        return f"{amount:.15g} {self._unit}" if self._unit else int(amount) if self._whole else amount

    def spread(self, count: int) -> list[float]:
        step = (self._high - self._low) / (count - 1)
        inner = (self._rounded(self._low + index * step, step) for index in range(1, count - 1))
        return sorted({self._low, *inner, self._high})

    def between(self, below: float, above: float) -> float | None:
        """None once they are close enough."""
        usual = 1 if self._whole else max(0.01 * min(abs(below), abs(above)), 1e-6 * (self._high - self._low))
        middle = self._rounded((below + above) / 2, above - below)
        return middle if above - below > (self._tolerance or usual) and below < middle < above else None

    def _rounded(self, amount: float, gap: float) -> float:
        """To no more digits than tell it from neighbours `gap` away."""
        return math.floor(amount) if self._whole else float(f"{round(amount, -math.floor(math.log10(gap / 5))):.15g}")
