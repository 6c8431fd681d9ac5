"""Times what a run from Python adds to its simulation, and a sweep on two jobs against one."""

import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path

import mirrorlab as ml

SMALL = Path(__file__).resolve().parent.parent / "bench/small.yaml"
MOST_ADDED = 0.030
LEAST_SPEED_UP = 1.7


def seconds_for(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def time_added() -> float:
    """A simulation of 1 ms is all overhead. A long one adds only the passing on of its larger result."""
    empty = ml.load(SMALL, {"duration": "1 ms", "warmup": 0, "drain": 0, "faults": {}})
    print(f"The first run, which starts the engine: {1000 * seconds_for(lambda: ml.run(empty)):.1f} ms")
    whole = statistics.median(seconds_for(lambda: ml.run(empty)) for _ in range(100))
    print(f"A whole run that simulates 1 ms, median of 100: {1000 * whole:.1f} ms")

    full = ml.load(SMALL)

    def beyond_the_engine() -> float:
        began = time.perf_counter()
        inside = ml.run(full).run["wall_time"]
        return time.perf_counter() - began - inside

    outside = statistics.median(beyond_the_engine() for _ in range(5))
    print(f"A full run of bench/small.yaml, less its own wall_time, median of 5: {1000 * outside:.1f} ms")
    return whole + outside


def speed_up() -> float:
    scenario = ml.load("broker-crash")

    def sweep_on(jobs: int) -> float:
        return seconds_for(lambda: ml.sweep(scenario, {"dr.tasks": [1, 2, 4, 8]}, seeds=4, jobs=jobs, progress=False))

    # A virtual machine's speed wanders by more than the margin, so a few pairs are not enough.
    pairs = [(sweep_on(1), sweep_on(2)) for _ in range(9)]
    for one, two in pairs:
        print(f"16 runs of broker-crash: {one:.2f} s on one job, {two:.2f} s on two: {one / two:.2f}x")
    return statistics.median(one / two for one, two in pairs)


def main() -> int:
    added, ratio = time_added(), speed_up()
    print(f"A run adds {1000 * added:.1f} ms; the goal is under {1000 * MOST_ADDED:.0f} ms.")
    print(f"Two jobs are {ratio:.2f} times as fast as one; the goal is at least {LEAST_SPEED_UP}.")
    return 0 if added < MOST_ADDED and ratio >= LEAST_SPEED_UP else 1


if __name__ == "__main__":
    sys.exit(main())
