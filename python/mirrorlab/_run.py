"""One run, simulated or live."""

import json
import time
from collections.abc import Mapping
from typing import Literal

from mirrorlab import _core
from mirrorlab._command import Answer, call, options_of
from mirrorlab._errors import InputError, RunError
from mirrorlab._progress import Progress
from mirrorlab._result import Result
from mirrorlab._scenario import Scenario, ScenarioLike, load
from mirrorlab._values import FilePath, Time, seed_of, timeout_of


def run(
    scenario: ScenarioLike,
    *,
    seed: int | None = None,
    backend: Literal["sim", "kafka"] = "sim",
    timeout: Time | None = None,
    progress: bool | None = None,
    replicator: Literal["mirrorlab", "java"] | None = None,
    kafka_home: FilePath | None = None,
    bootstrap: Mapping[str, str] | None = None,
    logs: FilePath | None = None,
) -> Result:
    """Runs a scenario in another process. An unmet expectation is a result, not an error.

    `timeout` limits a simulation's wall time. The last four arguments are the lab's options, for `backend="kafka"`.
    Raises InputError or RunError.
    """
    loaded = load(scenario)
    lab = {"replicator": replicator, "kafka_home": kafka_home, "bootstrap": bootstrap, "logs": logs}
    if backend == "kafka":
        if timeout is not None:
            raise InputError("a live run lasts as long as its scenario", "set duration and drain instead", "timeout")
        seeded = loaded if seed is None else loaded.set({"seed": seed_of(seed)})
        answer = call(Answer, "run", seeded, progress=progress, backend=backend, **lab)
        return Result(json.dumps(answer), loaded, options_of({"backend": backend, **lab}))
    if backend != "sim":
        raise InputError(f"there is no backend {backend!r}", 'use "sim" or "kafka"', "backend")
    for name, value in lab.items():
        if value is not None:
            raise InputError("this is for a run on real Kafka", 'add backend="kafka", or leave it out', name)
    overrides = [] if seed is None else [f"seed={seed_of(seed)}"]
    return Result(_simulate(loaded, overrides, timeout_of(timeout), progress), loaded)


def _simulate(scenario: Scenario, overrides: list[str], timeout: float | None, progress: bool | None) -> str:
    began = time.monotonic()

    def watch(simulated: float) -> None:
        if timeout is not None and time.monotonic() - began >= timeout:
            raise RunError(f"timed out after {timeout:g} s, with {simulated:g} s simulated")
        bar.show(simulated / scenario.duration, f"{simulated:g} s of {scenario.duration:g} s simulated")

    with Progress(progress) as bar:
        return _core.run(scenario._packed, overrides, watch)
