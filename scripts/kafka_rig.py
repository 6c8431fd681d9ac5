"""One-node Kafka clusters on loopback, and the two replicators, for the tests and the benchmark of `replicate`."""

import json
import os
import random
import socket
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from confluent_kafka import Consumer, KafkaError, KafkaException, Message, TopicPartition
from confluent_kafka.admin import AdminClient
from confluent_kafka.cimpl import NewTopic

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("MIRRORLAB_BIN", ROOT / "build/bin")).resolve() / "mirrorlab"
PATIENCE = 180  # Seconds. Only a failure waits this long.
SMALL_JVM = ("-Xms64m", "-Xmx384m", "-XX:+UseSerialGC", "-XX:TieredStopAtLevel=1")
INTERNAL_TOPICS = ("offset.storage", "config.storage", "status.storage", "offset-syncs.topic")

# Below the ports that the kernel hands to clients.
_ports = random.sample(range(21000, 22000), 1000)


def free_port() -> int:
    while True:
        port = _ports.pop()
        with socket.socket() as probe:
            try:
                probe.bind(("127.0.0.1", port))
            except OSError:
                continue
        return port


def wait_for(condition: Callable[[], object], what: str, patience: float = PATIENCE) -> None:
    deadline = time.monotonic() + patience
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {patience} s for {what}")
        time.sleep(0.05)


def jars() -> Path:
    """Those of KAFKA_HOME, or else the lab's, which its first run fetches."""
    if home := os.environ.get("KAFKA_HOME"):
        return Path(home) / "libs"
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mirrorlab"
    if not any(cache.glob("kafka-*")):
        subprocess.run([PROGRAM, "run", ROOT / "tests/live/crash.yaml", "--backend", "kafka"], check=False)
    return max(cache.glob("kafka-*"))


def java(main_class: str, *arguments: str | Path, options: Sequence[str] = SMALL_JVM) -> list[str]:
    return ["java", *options, "-cp", f"{jars()}/*", main_class, *map(str, arguments)]


def write_properties(path: Path, properties: Mapping[str, object]) -> Path:
    path.write_text("".join(f"{key}={value}\n" for key, value in properties.items()))
    return path


class Process:
    """Its output goes to a file, and it does not outlive its `with`."""

    def __init__(self, command: Sequence[str | Path], log: Path) -> None:
        self.log = log
        with log.open("w") as output:
            self.popen = subprocess.Popen(command, stdout=output, stderr=output, cwd=log.parent)

    def __enter__(self) -> "Process":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    def kill(self) -> None:
        self.popen.kill()
        self.popen.wait()

    def terminate(self) -> int:
        self.popen.terminate()
        return self.popen.wait(PATIENCE)

    def cpu_seconds(self) -> float:
        fields = Path(f"/proc/{self.popen.pid}/stat").read_text().rpartition(")")[2].split()
        return (int(fields[11]) + int(fields[12])) / os.sysconf("SC_CLK_TCK")

    def peak_memory(self) -> int:
        return int(Path(f"/proc/{self.popen.pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


class Replicator(Process):
    def __init__(self, config: Path, *options: str, name: str = "replicate") -> None:
        self.events_file = config.with_name(f"{name}.events")
        self.events_file.write_text("")
        command = [PROGRAM, "replicate", config, "--events", self.events_file, "--report-every", "200ms", *options]
        super().__init__([str(word) for word in command], config.with_name(f"{name}.log"))

    def events(self, kind: str) -> list[dict[str, Any]]:
        whole_lines = self.events_file.read_text().split("\n")[:-1]
        return [event for event in map(json.loads, whole_lines) if event["kind"] == kind]

    def wait_until(self, **wanted: object) -> None:
        """Until the newest report has these values."""

        def reported() -> bool:
            if self.popen.poll() is not None:
                raise RuntimeError(self.log.read_text())
            return any(wanted.items() <= report.items() for report in self.events("report")[-1:])

        wait_for(reported, f"a report of {wanted} in {self.log}")


def mirror_maker(config: Path, options: Sequence[str] = SMALL_JVM) -> Process:
    command = java("org.apache.kafka.connect.mirror.MirrorMaker", config, options=options)
    return Process(command, config.with_name("mirror-maker.log"))


class Cluster:
    """`listeners` maps the names of further listeners to their protocols."""

    def __init__(
        self,
        folder: Path,
        listeners: Mapping[str, str] | None = None,
        settings: Mapping[str, object] | None = None,
        jvm: Sequence[str] = SMALL_JVM,
    ) -> None:
        protocols = {"CONTROLLER": "PLAINTEXT", "PLAINTEXT": "PLAINTEXT", **(listeners or {})}
        self.addresses = {name: f"127.0.0.1:{free_port()}" for name in protocols}
        self.address = self.addresses["PLAINTEXT"]
        self.jvm = jvm
        node = {
            "node.id": 1,
            "process.roles": "broker,controller",
            "controller.quorum.voters": f"1@{self.addresses['CONTROLLER']}",
            "controller.listener.names": "CONTROLLER",
            "listeners": ",".join(f"{name}://{address}" for name, address in self.addresses.items()),
            "listener.security.protocol.map": ",".join(f"{name}:{kind}" for name, kind in protocols.items()),
            "log.dirs": folder / "data",
            "log.cleaner.dedupe.buffer.size": 2 * 2**20,
            "log.cleaner.backoff.ms": 200,
            "auto.create.topics.enable": "false",
            "group.initial.rebalance.delay.ms": 0,
            "offsets.topic.num.partitions": 1,
            "offsets.topic.replication.factor": 1,
            "transaction.state.log.num.partitions": 1,
            "transaction.state.log.replication.factor": 1,
            "transaction.state.log.min.isr": 1,
        }
        self.config = write_properties(folder / "node.properties", {**node, **(settings or {})})
        storage = java("kafka.tools.StorageTool", "format", "-t", "bWlycm9ybGFiLWNsdXN0ZQ", "-c", self.config)
        subprocess.run(storage, check=True, capture_output=True)
        self.admin = AdminClient(self.client_config())
        self.start()

    def __enter__(self) -> "Cluster":
        return self

    def __exit__(self, *_: object) -> None:
        self.process.kill()

    def start(self) -> None:
        self.process = Process(java("kafka.Kafka", self.config, options=self.jvm), self.config.with_name("node.log"))

    def wait_until_ready(self) -> None:
        def is_ready() -> bool:
            if self.process.popen.poll() is not None:
                raise RuntimeError(self.process.log.read_text())
            try:
                return bool(self.admin.list_topics(timeout=1).brokers)
            except KafkaException:
                return False

        wait_for(is_ready, "a broker")

    def client_config(self) -> dict[str, Any]:
        return {"bootstrap.servers": self.address, "log_level": 0, "reconnect.backoff.max.ms": 500}

    def partitions(self, topic: str) -> int:
        found = self.admin.list_topics(timeout=PATIENCE).topics.get(topic)
        return len(found.partitions) if found else 0

    def create(self, topic: str, partitions: int, config: dict[str, str] | None = None) -> None:
        self.admin.create_topics([NewTopic(topic, partitions, 1, config=config or {})])[topic].result()
        wait_for(lambda: self.partitions(topic) == partitions, topic)

    def read(self, topic: str) -> list[list[Message]]:
        """Each partition's committed records."""
        records: list[list[Message]] = [[] for _ in range(self.partitions(topic))]
        unused_group = {"group.id": "reader", "enable.auto.commit": False}
        consumer = Consumer(
            self.client_config() | unused_group | {"enable.partition.eof": True, "fetch.wait.max.ms": 10}
        )
        consumer.assign([TopicPartition(topic, partition, -2) for partition in range(len(records))])
        unread = set(range(len(records)))
        while unread:
            message = consumer.poll(PATIENCE)
            assert message is not None
            partition, error = message.partition() or 0, message.error()
            if error is None:
                records[partition].append(message)
            elif error.code() == KafkaError._PARTITION_EOF:
                unread.discard(partition)
        consumer.close()
        return records


def mirror_config(source: Cluster, target: Cluster, topics: str) -> dict[str, object]:
    """A flow that both replicators can run on clusters of one node."""
    return {
        "clusters": "A, B",
        "A.bootstrap.servers": source.address,
        "B.bootstrap.servers": target.address,
        "A->B.enabled": "true",
        "A->B.topics": topics,
        "emit.heartbeats.enabled": "false",
        "emit.checkpoints.enabled": "false",
        "sync.topic.acls.enabled": "false",
        "replication.factor": 1,
        **{f"{topic}.replication.factor": 1 for topic in INTERNAL_TOPICS},
    }
