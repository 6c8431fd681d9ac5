"""CPU costs fitted to measurements."""

import tempfile
from pathlib import Path
from typing import Literal

import pandas as pd

from mirrorlab._command import Answer, call
from mirrorlab._values import FilePath


class Calibration(Answer):
    """As `mirrorlab calibrate --json`. A scenario takes it with `.set({"costs.preset": calibration.file})`."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each cost, in seconds: `value`, its 95% interval from `low` to `high`, and `default`."""
        return pd.DataFrame.from_dict(self["costs"], orient="index", dtype=float).rename_axis("cost")

    @property
    def residuals(self) -> pd.DataFrame:
        """A row for each measurement of a worker or of brokers: CPU seconds `measured` and `predicted`, and `error`."""
        return pd.DataFrame(self["residuals"])


def calibrate(
    measurements: pd.DataFrame | FilePath | None = None,
    *,
    out: FilePath | None = None,
    replicator: Literal["java", "mirrorlab"] | None = None,
    rounds: int | None = None,
    save: FilePath | None = None,
    kafka_home: FilePath | None = None,
    logs: FilePath | None = None,
    progress: bool | None = None,
) -> Calibration:
    """Fits the CPU costs to a table or CSV file of measurements or, without one, to live runs on this machine.

    The other arguments are the options of `mirrorlab calibrate`. The costs are written to `out`, or calibration.yaml.
    """
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(measurements, pd.DataFrame):
            table = Path(folder, "measurements.csv")
            measurements.to_csv(table, index=False)
            measurements = table
        return call(
            Calibration,
            "calibrate",
            *([] if measurements is None else [measurements]),
            progress=progress,
            out=out,
            replicator=replicator,
            rounds=rounds,
            save=save,
            kafka_home=kafka_home,
            logs=logs,
        )
