"""What one run came to."""

import json
import os
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from mirrorlab import _core, _html
from mirrorlab._errors import InputError
from mirrorlab._scenario import Scenario
from mirrorlab._timeline_plot import plot_timeline
from mirrorlab._values import FilePath

if TYPE_CHECKING:
    from matplotlib.figure import Figure

HEADLINE_METRICS = ("lost", "duplicated", "pending", "failures", "rpo_max", "throughput", "bottleneck")


class Result:
    """The outcome of `run`, or of the JSON that `mirrorlab run --json` printed. Numbers are bytes, seconds and records.

    `print(result)` gives the whole summary of the command line.
    """

    def __init__(
        self, text: str, source: Scenario | None = None, options: Sequence[tuple[str, str | None]] = ()
    ) -> None:
        self._json = text
        self._source = source
        self._options = list(options)  # Of the command that would repeat it.
        self._data: dict[str, Any] = json.loads(text)
        if (version := self._data["version"]) != _core.result_version:
            raise InputError(
                f"this release cannot read results of version '{version}'",
                f"use a newer Mirrorlab; this one reads up to version {_core.result_version}",
            )
        self.passed: bool = self._data["passed"]  # Also if nothing is expected.
        self.metrics: dict[str, Any] = self._data["metrics"]  # None is what did not occur.
        self.expectations: list[dict[str, Any]] = self._data["expectations"]
        self.explanations: dict[str, str] = self._data["explanations"]
        self.warnings: list[str] = self._data["warnings"]
        self.not_modelled: list[str] = self._data["not_modelled"]
        self.versions: dict[str, str | None] = self._data["versions"]
        self.scenario: str = self._data["scenario"]
        self.backend: str = self._data["backend"]
        self.seed: int = self._data["seed"]
        self.run: dict[str, float] = self._data["run"]

    @cached_property
    def timeline(self) -> pd.DataFrame:
        """A column `time`, and one for each series, such as `dr.lag`."""
        return pd.DataFrame(self._data["timeline"], dtype=float)

    @cached_property
    def events(self) -> pd.DataFrame:
        return pd.DataFrame(self._data["events"], columns=["at", "kind", "where", "message"])

    @cached_property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Such as `dr.tasks` and `dr.topics`."""
        return {name: pd.DataFrame(rows) for name, rows in self._data["tables"].items()}

    def plot(self, series: str | Sequence[str] | None = None) -> "Figure":
        """Lag, throughput, latency and ISR size over time, or the named columns of `timeline`, with faults marked."""
        chosen = [series] if isinstance(series, str) else series
        return plot_timeline(self.timeline, self.events, chosen, f"{self.scenario}, seed {self.seed}: {self._verdict}")

    def report(self, path: FilePath) -> None:
        """Writes the page of `mirrorlab run --report`: one HTML file that works offline."""
        if self._source is None:
            raise InputError("this result has no scenario with it", "use one from ml.run, or ml.compare(report=...)")
        if os.path.isfile(path) and not os.fspath(path).lower().endswith((".html", ".htm")):
            raise InputError("this file is not named as a report", "use a name that ends in .html", os.fspath(path))
        _core.write_report(
            os.fsencode(path), self._source._packed, self._json, [("seed", str(self.seed)), *self._options]
        )

    def to_json(self) -> str:
        """As `mirrorlab run --json` prints it."""
        return self._json

    @property
    def _verdict(self) -> str:
        if not self.expectations:
            return "NOT JUDGED"
        met = sum(expectation["met"] for expectation in self.expectations)
        return f"{'MET' if self.passed else 'NOT MET'}, {met} of {len(self.expectations)} expectations hold"

    def _shown(self, path: str) -> str:
        return _core.format_metric(path, self.metrics.get(path))

    def _unmet(self) -> list[str]:
        def line(expectation: dict[str, Any]) -> str:
            path = expectation["metric"]
            bounds = {"equals": "", "min": "at least ", "max": "at most "}
            wanted = [
                words + _core.format_metric(path, expectation[key])
                for key, words in bounds.items()
                if key in expectation
            ]
            return f"{path} is {_core.format_metric(path, expectation['actual'])}; wanted {' and '.join(wanted)}"

        return [line(expectation) for expectation in self.expectations if not expectation["met"]]

    def __str__(self) -> str:
        return _core.summary(self._json).rstrip()

    def __repr__(self) -> str:
        lines = [f"Result of {self.scenario!r}, seed {self.seed}: {self._verdict}", *self._unmet()]
        for pipeline in self.explanations:
            figures = (f"{name} {self._shown(f'{pipeline}.{name}')}" for name in HEADLINE_METRICS)
            lines.append(f"{pipeline}: {', '.join(figures)}")
        if self.warnings:
            lines.append(f"warnings: {len(self.warnings)}, in .warnings")
        return "\n  ".join(lines)

    def _repr_html_(self) -> str:
        colour = "#b7791f" if not self.expectations else "#1a7f37" if self.passed else "#cf222e"
        headlines = [[name, *(self._shown(f"{name}.{key}") for key in HEADLINE_METRICS)] for name in self.explanations]
        notes = {"Warnings": self.warnings, "Not modelled": self.not_modelled}
        return _html.block(
            _html.element("strong", self._verdict, f"color: {colour}"),
            _html.element("span", f" ({self.scenario}, seed {self.seed}, {self.backend})"),
            *(_html.element("div", line, f"color: {colour}") for line in self._unmet()),
            _html.table(["pipeline", *HEADLINE_METRICS], headlines),
            *(
                _html.element("p", text.strip(), "white-space: pre-wrap; max-width: 55em")
                for text in self.explanations.values()
            ),
            _html.folded(
                "Every metric", _html.table(["metric", "value"], ([path, self._shown(path)] for path in self.metrics))
            ),
            *(
                _html.folded(f"{title} ({len(lines)})", *(_html.element("p", line) for line in lines))
                for title, lines in notes.items()
                if lines
            ),
        )
