"""The longest outages that a config survives."""

import os

import pandas as pd

from mirrorlab._command import Answer, call
from mirrorlab._scenario import ScenarioLike, load
from mirrorlab._values import Time, time_text


class Budget(Answer):
    """As `mirrorlab budget --json`: `budget.survives["leader_change"]["seconds"]`, `budget.rules` and so on."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each kind of outage."""
        kinds = {kind: survival for kind, survival in self["survives"].items() if survival}
        return pd.DataFrame.from_dict(kinds, orient="index").rename_axis("outage")


def budget(
    file: ScenarioLike | list[str | os.PathLike[str]],
    *,
    client: str | None = None,
    survive: Time | None = None,
    rate: str | None = None,
    record_size: str | None = None,
    rtt: Time | None = None,
    flow: str | None = None,
    dialect: str | None = None,
    scenario: ScenarioLike | None = None,
    pipeline: str | None = None,
    seed: int | None = None,
    seeds: int | None = None,
    limit: Time | None = None,
    progress: bool | None = None,
) -> Budget:
    """The longest outage of each kind that a producer's file, a mirror's file or list of files, or a scenario survives.

    The arguments are the options of `mirrorlab budget`. With `survive`, `.ok` says whether that goal is met.
    """
    is_path = isinstance(file, str | os.PathLike) and "\n" not in str(file)
    operands = file if isinstance(file, list) else [file if is_path else load(file)]
    return call(
        Budget,
        "budget",
        *operands,
        progress=progress,
        client=client,
        survive=time_text(survive),
        rate=rate,
        record_size=record_size,
        rtt=time_text(rtt),
        flow=flow,
        dialect=dialect,
        scenario=None if scenario is None else load(scenario),
        pipeline=pipeline,
        seed=seed,
        seeds=seeds,
        limit=time_text(limit),
    )
