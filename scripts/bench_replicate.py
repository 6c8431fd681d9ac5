"""Set `mirrorlab replicate` beside MirrorMaker 2 on one backlog. Started by `scripts/bench --replicate`."""

import random
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path

from confluent_kafka import Consumer, KafkaException, Producer, TopicPartition
from kafka_rig import PATIENCE, PROGRAM, Cluster, Process, mirror_config, mirror_maker, wait_for, write_properties

RECORDS = 2_000_000
RECORD_SIZE = 500
PARTITIONS = 8
TOPIC = "backlog"
STOCK_JVM = ("-Xms256M", "-Xmx2G", "-XX:+UseG1GC", "-XX:MaxGCPauseMillis=20")  # As connect-mirror-maker.sh starts it.
BROKER_JVM = ("-Xmx512m", "-XX:+UseSerialGC")
BIG_BATCHES = {"B.producer.batch.size": 1_000_000}
ROW = "{:<30}{:>8}{:>16}{:>14}{:>13}"


@dataclass(frozen=True)
class Figures:
    cpu_seconds: float
    warm_rate: float  # Records a CPU second after the first quarter, which leaves out a JVM's start.
    memory: int


def fill(source: Cluster) -> None:
    source.create(TOPIC, PARTITIONS)
    producer = Producer(source.client_config() | {"enable.idempotence": True})
    value = random.Random(1).randbytes(RECORD_SIZE)
    for number in range(RECORDS):
        producer.produce(TOPIC, value, str(number), partition=number % PARTITIONS)
        if number % 50_000 == 0:
            producer.flush()
    producer.flush()


def measure(process: Process, target: Cluster, topic: str) -> Figures:
    with closing(Consumer(target.client_config() | {"group.id": "unused"})) as watcher:

        def copied() -> int:
            if process.popen.poll() is not None:
                raise RuntimeError(process.log.read_text())
            ends = (watcher.get_watermark_offsets(TopicPartition(topic, one), PATIENCE) for one in range(PARTITIONS))
            try:
                return sum(end for _, end in ends)
            except KafkaException:  # A new topic has no leader yet.
                return 0

        wait_for(lambda: copied() >= RECORDS // 4, "a quarter of the copy", 10 * PATIENCE)
        warm_at, warm_cpu = copied(), process.cpu_seconds()
        wait_for(lambda: copied() >= RECORDS, "the copy", 10 * PATIENCE)
        cpu = process.cpu_seconds()
        return Figures(cpu, (RECORDS - warm_at) / max(cpu - warm_cpu, 0.01), process.peak_memory())


def ours(config: Path) -> Process:
    return Process([PROGRAM, "replicate", config], config.with_name("replicate.log"))


def theirs(config: Path) -> Process:
    return mirror_maker(config, STOCK_JVM)


def run(source: Cluster, folder: Path, start: Callable[[Path], Process], settings: dict[str, int]) -> Figures:
    """Each run gets a target of its own, with no offsets and no group from the one before."""
    with tempfile.TemporaryDirectory(dir=folder) as own, Cluster(Path(own), jvm=BROKER_JVM) as target:
        target.wait_until_ready()
        target.create(f"A.{TOPIC}", PARTITIONS)
        config = write_properties(Path(own) / "mm2.properties", {**mirror_config(source, target, TOPIC), **settings})
        with start(config) as process:
            return measure(process, target, f"A.{TOPIC}")


def main() -> int:
    cases = [
        ("mirrorlab replicate", ours, {}),
        ("MirrorMaker 2", theirs, {}),
        ("MirrorMaker 2, 1 MB batches", theirs, BIG_BATCHES),
    ]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mirrorlab-bench-")))
        source = stack.enter_context(Cluster(folder, jvm=BROKER_JVM))
        source.wait_until_ready()
        fill(source)
        print(f"{RECORDS:,} records of {RECORD_SIZE} B in {PARTITIONS} partitions, one task")
        print(ROW.format("replicator", "CPU", "records/CPU s", "once warm", "peak memory"), flush=True)
        results = []
        for label, start, settings in cases:
            figures = run(source, folder, start, settings)
            results.append(figures)
            rates = (f"{RECORDS / figures.cpu_seconds:,.0f}", f"{figures.warm_rate:,.0f}")
            memory = f"{figures.memory / 2**20:.0f} MiB"
            print(ROW.format(label, f"{figures.cpu_seconds:.1f} s", *rates, memory), flush=True)

    own, stock = results[:2]
    speed, share = stock.cpu_seconds / own.cpu_seconds, own.memory / stock.memory
    met = speed >= 2 and share <= 0.25
    print(f"From one file: {speed:.1f} times the records a CPU second, in {share:.0%} of the memory.")
    print(f"The aim of twice the records in a quarter of the memory is {'met' if met else 'NOT MET'}.")
    return 0 if met else 1


if __name__ == "__main__":
    sys.exit(main())
