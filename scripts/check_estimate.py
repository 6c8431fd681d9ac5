#!/usr/bin/env python3
"""Holds the analytic estimate against the simulation, on seeded random scenarios.

Each scenario is loaded beyond what it can carry, as a throughput that merely equals the load would test nothing.
"""

import argparse
import json
import math
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[1]
TOLERANCE = 0.15
WANTED_SHARE = 0.9

Json = dict[str, Any]


class Dice(random.Random):
    def between(self, low: float, high: float) -> float:
        """Evenly in the logarithm."""
        return math.exp(self.uniform(math.log(low), math.log(high)))

    def some(self, **choices: list[Any]) -> Json:
        """Each key, with dots for its double underscores, is left at its default half of the time."""
        return {key.replace("__", "."): self.choice(values) for key, values in choices.items() if self.random() < 0.5}


def random_cluster(dice: Dice, site: str) -> Json:
    return {
        "site": site,
        "brokers": dice.choice([3, 3, 4, 6]),
        "kafka": "3.9",
        "config": dice.some(
            socket__send__buffer__bytes=[-1], socket__receive__buffer__bytes=[-1], num__replica__fetchers=[2, 4]
        ),
    }


def random_scenario(seed: int) -> Json:
    """A mirror or a subscription, with a load of 1 MB/s that the caller scales."""
    dice = Dice(seed)
    client = dice.choice(["java-2.8", "java-3.9", "java-3.9", "java-4.1", "librdkafka-2.3"])
    automatic = -1 if client.startswith("java") else 0
    topic = {"partitions": dice.choice([1, 2, 3, 4, 6, 8, 12, 24]), "replication_factor": dice.choice([1, 2, 3])}
    load = {"rate": "1 MB/s", "record_size": f"{round(dice.between(100, 10_000))} B"}
    load |= dice.some(skew=[0.5, 1], compression_ratio=[2, 4])
    link = {"between": ["east", "west"], "rtt": f"{dice.between(5, 150):.0f} ms"}
    link["bandwidth"] = f"{dice.between(50, 2000):.0f} Mbit/s"
    target = random_cluster(dice, "west")
    pipeline: Json = {
        "site": dice.choice(["east", "west"]),
        "client": client,
        "host": {"cores": dice.choice([1, 2, 4, 8]), "heap": "4 GiB"},
        "costs": {"record": f"{dice.between(2, 200):.0f} us"},
        "producer": dice.some(batch__size=[65536, 262144], linger__ms=[5, 20], compression__type=["lz4", "gzip"]),
    }
    if dice.random() < 0.5:
        pipeline["producer"]["send.buffer.bytes" if automatic else "socket.send.buffer.bytes"] = automatic
    if dice.random() < 0.15:
        target["host"] = {dice.choice(["disk", "nic"]): f"{dice.between(3, 30):.0f} MB/s"}
    if dice.random() < 0.1:
        link |= dice.choice([{"max_window": "256 KiB"}, {"loss": "0.01%"}, {"loss": "0.1%"}])
    clusters = {"backup": target}
    if dice.random() < 0.2:
        target["topics"] = {"orders": topic}
        pipeline |= {"kind": "cdc", "to": "backup/orders"} | ({} if automatic else {"queue_full": "wait"})
        load["into"] = "dr"
    else:
        clusters["primary"] = random_cluster(dice, "east") | {"topics": {"orders": topic}}
        pipeline |= {"kind": "mirror", "from": "primary", "to": "backup"}
        pipeline |= {"tasks": dice.choice([1, 1, 2, 3, 4, 5, 8]), "workers": dice.choice([1, 1, 2, 3])}
        pipeline["connector"] = {"replication.factor": dice.choice([1, 2, 3])}
        pipeline["consumer"] = dice.some(receive__buffer__bytes=[-1], max__partition__fetch__bytes=[262144, 4194304])
        pipeline["producer"] |= dice.some(max__in__flight__requests__per__connection=[1, 5])
        load["into"] = "primary/orders"
    return {
        "version": 1,
        "seed": seed,
        "duration": "1 min",
        "drain": "0 s",
        "tick": "20 ms",
        "links": {"wan": link},
        "clusters": clusters,
        "loads": {"traffic": load},
        "pipelines": {"dr": pipeline},
    }


@dataclass
class Comparison:
    seed: int
    client: str
    estimated: float
    simulated: float
    estimated_cause: str
    simulated_cause: str

    @property
    def error(self) -> float:
        if self.simulated == 0:
            return 0 if self.estimated == 0 else math.inf
        return self.estimated / self.simulated - 1

    @property
    def agrees(self) -> bool:
        return abs(self.error) <= TOLERANCE


def ask(program: Path, command: list[str], scenario: Json) -> Any:
    with tempfile.NamedTemporaryFile("w", suffix=".yaml") as file:
        json.dump(scenario, file)
        file.flush()
        done = subprocess.run([program, *command, file.name, "--json"], capture_output=True, text=True, check=False)
    if done.returncode != 0:
        raise RuntimeError(f"seed {scenario['seed']}: {done.stderr}")
    return json.loads(done.stdout)


def overloaded(program: Path, seed: int) -> Json:
    """With 1.3 to 3 times the load that the estimate allows."""
    scenario = random_scenario(seed)
    limit = ask(program, ["plan", "--estimate"], scenario)["pipelines"]["dr"]["load_limit"]
    megabytes = limit * Dice(-seed).between(1.3, 3)
    scenario["loads"]["traffic"]["rate"] = f"{megabytes:.4f} MB/s"
    # A slow pipeline takes long to fill its producers' buffers, and is quick to simulate.
    seconds = min(max(round(600 / megabytes), 12), 600)
    return scenario | {"duration": f"{seconds} s", "warmup": f"{seconds // 2} s"}


def compare(program: Path, seed: int) -> Comparison:
    scenario = overloaded(program, seed)
    estimate = ask(program, ["plan", "--estimate"], scenario)["pipelines"]["dr"]
    metrics = ask(program, ["run"], scenario)["metrics"]
    client = scenario["pipelines"]["dr"]["client"]
    return Comparison(
        seed, client, estimate["throughput"], metrics["dr.throughput"], estimate["bottleneck"], metrics["dr.bottleneck"]
    )


def compare_all(program: Path, seeds: range) -> list[Comparison]:
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        return list(pool.map(lambda seed: compare(program, seed), seeds))


def report(comparisons: list[Comparison]) -> None:
    for one in comparisons:
        if not one.agrees:
            print(
                f"seed {one.seed:4} {one.client:15} {one.error:+5.0%}: estimated {one.estimated / 1e6:.3g} MB/s "
                f"({one.estimated_cause}), simulated {one.simulated / 1e6:.3g} MB/s ({one.simulated_cause})"
            )
    errors = sorted(abs(one.error) for one in comparisons)
    causes = Counter(one.simulated_cause for one in comparisons)
    print("Simulated bottlenecks:", ", ".join(f"{cause} {count}" for cause, count in causes.most_common()))
    print(
        f"Within {TOLERANCE:.0%}: {sum(one.agrees for one in comparisons)} of {len(comparisons)}. "
        f"Median error {errors[len(errors) // 2]:.1%}, ninth decile {errors[len(errors) * 9 // 10]:.1%}. "
        f"The same bottleneck: {sum(one.estimated_cause == one.simulated_cause for one in comparisons)}."
    )


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=2001, help="the first seed (default 2001)")
    parser.add_argument("--count", type=int, default=200, help="how many scenarios (default 200)")
    parser.add_argument("--show", type=int, metavar="SEED", help="print that scenario, and compare nothing")
    arguments = parser.parse_args()
    if arguments.count < 1:
        parser.error("--count must be at least 1")
    program = Path(os.environ.get("MIRRORLAB_BIN", ROOT / "build/bin")) / "mirrorlab"
    if not program.exists():
        parser.error(f"there is no {program}; run scripts/build")
    if arguments.show is not None:
        print(json.dumps(overloaded(program, arguments.show), indent=1))
        return 0
    comparisons = compare_all(program, range(arguments.first, arguments.first + arguments.count))
    report(comparisons)
    return 0 if sum(one.agrees for one in comparisons) >= WANTED_SHARE * len(comparisons) else 1


if __name__ == "__main__":
    sys.exit(main())
