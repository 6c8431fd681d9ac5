"""What is wrong with config files."""

import os
from collections.abc import Iterable

import pandas as pd

from mirrorlab._command import Answer, call
from mirrorlab._scenario import ScenarioLike, load

File = str | os.PathLike[str]

COLUMNS = ["code", "severity", "file", "line", "key", "message", "fix"]


class Check(Answer):
    """As `mirrorlab check --json`: `check.findings`, `check.effective["A->B.producer"]` and so on."""

    @property
    def table(self) -> pd.DataFrame:
        """A row for each finding."""
        return pd.DataFrame(self["findings"], columns=COLUMNS).astype({"line": "Int64"})


def _paths(files: File | Iterable[File | Iterable[File]]) -> list[str]:
    if isinstance(files, str | os.PathLike):
        return [os.fspath(files)]
    return [path for file in files for path in _paths(file)]


def check(
    *files: File | Iterable[File],
    source: File | Iterable[File] = (),
    target: File | Iterable[File] = (),
    kafka: str | None = None,
    client: str | None = None,
    dialect: str | None = None,
    spark: str | None = None,
    jdk: str | int | None = None,
    aerospike: str | None = None,
    kind: str | None = None,
    workers: int | None = None,
    cores: int | None = None,
    heap: str | None = None,
    partitions: int | None = None,
    scenario: ScenarioLike | None = None,
    effective: bool = False,
    strict: bool = False,
    ignore: str | Iterable[str] = (),
    progress: bool | None = None,
) -> Check:
    """Finds the lines of config files that do nothing, stop the system or risk data.

    `source` and `target` are the files of the brokers at each end of a mirror. The other arguments are the options of
    `mirrorlab check`. `.ok` says that there is no error and, with `strict`, no warning.
    """
    return call(
        Check,
        "check",
        *_paths(files),
        *(f"source={path}" for path in _paths(source)),
        *(f"target={path}" for path in _paths(target)),
        progress=progress,
        kafka=kafka,
        client=client,
        dialect=dialect,
        spark=spark,
        jdk=jdk,
        aerospike=aerospike,
        kind=kind,
        workers=workers,
        cores=cores,
        heap=heap,
        partitions=partitions,
        scenario=None if scenario is None else load(scenario),
        effective=effective,
        strict=strict,
        ignore=[ignore] if isinstance(ignore, str) else list(ignore),
    )
