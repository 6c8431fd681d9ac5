"""A live run beside its simulation."""

import json
import tempfile
from collections.abc import Mapping
from typing import Literal

import pandas as pd

from mirrorlab._command import Answer, call
from mirrorlab._errors import InputError
from mirrorlab._result import Result
from mirrorlab._scenario import ScenarioLike, load
from mirrorlab._values import FilePath


class Comparison(Answer):
    """As `mirrorlab compare --json`."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each metric: `live`, `sim` (the median over seeds), `low`, `high`, `error` and `in_spread`."""
        return pd.DataFrame.from_dict(self["metrics"], orient="index").rename_axis("metric")

    @property
    def live(self) -> Result:
        return Result(json.dumps(self["live"]))

    @property
    def sim(self) -> Result:
        """The simulation with the live run's seed."""
        return Result(json.dumps(self["sim"]))


def compare(
    scenario: ScenarioLike,
    *,
    live: Result | FilePath | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    replicator: Literal["mirrorlab", "java"] | None = None,
    kafka_home: FilePath | None = None,
    bootstrap: Mapping[str, str] | None = None,
    logs: FilePath | None = None,
    report: FilePath | None = None,
    progress: bool | None = None,
) -> Comparison:
    """Runs a scenario on real Kafka, and simulates it with several seeds.

    `live` takes the place of the real run: an earlier result of the same scenario and options, or its JSON file.
    `report` names an HTML page to write.
    """
    with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".json") as saved:
        if isinstance(live, Result):
            if live.backend == "sim":
                raise InputError("this is not the result of a live run", 'get one with backend="kafka"', "live")
            print(live.to_json(), file=saved, flush=True)
            live = saved.name
        return call(
            Comparison,
            "compare",
            load(scenario),
            progress=progress,
            live=live,
            seed=seed,
            seeds=seeds,
            replicator=replicator,
            kafka_home=kafka_home,
            bootstrap=bootstrap,
            logs=logs,
            report=report,
        )
