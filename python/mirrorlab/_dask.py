"""Carries out a sweep's runs on a Dask cluster. Each task holds all the files that its run needs."""

import contextlib
from collections.abc import Callable
from typing import Any

from distributed import Client, KilledWorker, wait

from mirrorlab import _core
from mirrorlab._errors import RunError

TASKS_A_THREAD = 4
FEWEST_TASKS = 64  # A cluster that scales with its load must see some before it has any workers.


def attempt(release: str, packed: bytes, timeout: float | None) -> tuple[bool, str, list[tuple[str, Any]]]:
    if release != _core.version:
        raise RunError(f"a Dask worker has Mirrorlab {_core.version}, not {release}; install the same on all")
    return _core.attempt(packed, timeout)


def run_on_cluster(work: _core.Sweep, client: Client, timeout: float | None, show_left: Callable[[int], None]) -> None:
    waiting = work.pending()[::-1]
    running: dict[Any, int] = {}
    window = max(FEWEST_TASKS, TASKS_A_THREAD * sum(client.nthreads().values()))
    try:
        while waiting or running:
            while waiting and len(running) < window:
                run = waiting.pop()
                running[client.submit(attempt, _core.version, work.source_of(run), timeout, pure=False)] = run
            if not any(future.done() for future in running):
                with contextlib.suppress(TimeoutError):
                    wait(list(running), timeout=0.5, return_when="FIRST_COMPLETED")
            for future in [future for future in running if future.done()]:
                work.record(running[future], *_outcome_of(future))
                del running[future]
            show_left(len(waiting) + len(running))
    finally:
        if running and client.status == "running":
            client.cancel(list(running))


def _outcome_of(future: Any) -> tuple[bool, str, list[tuple[str, Any]]]:
    """Dask itself moves a run from a worker that dies, and gives up only on one that has been on several."""
    try:
        passed, error, metrics = future.result()
    except KilledWorker:
        return False, "several Dask workers died with this run", []
    return passed, error, metrics
