"""`mirrorlab replicate` between real brokers, and beside real MirrorMaker 2; and `init`, which shares its brokers."""

import json
import random
import re
import signal
import subprocess
import time
from contextlib import ExitStack

import pytest
from confluent_kafka import Producer
from confluent_kafka.admin import ConfigResource, NewPartitions, ScramCredentialInfo, ScramMechanism
from confluent_kafka.admin import UserScramCredentialUpsertion as ScramUser
from kafka_rig import (
    PATIENCE,
    PROGRAM,
    Cluster,
    Process,
    Replicator,
    free_port,
    mirror_config,
    mirror_maker,
    wait_for,
    write_properties,
)

SECRET = "hunter2-sesame"
OFFSETS = "mm2-offsets.A.internal"
PLAIN = "org.apache.kafka.common.security.plain.PlainLoginModule required"
SCRAM = "org.apache.kafka.common.security.scram.ScramLoginModule required"
FILE_PROVIDER = {
    "config.providers": "file",
    "config.providers.file.class": "org.apache.kafka.common.config.provider.FileConfigProvider",
}


@pytest.fixture(scope="module")
def stores(tmp_path_factory):
    """One self-signed certificate for all sides, in every form."""
    folder = tmp_path_factory.mktemp("stores")
    for command in [
        "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -subj /CN=test"
        " -addext subjectAltName=IP:127.0.0.1,DNS:localhost",
        f"openssl pkcs12 -export -inkey key.pem -in cert.pem -out key.p12 -passout pass:{SECRET}",
        f"openssl pkcs8 -topk8 -in key.pem -out locked.pem -passout pass:{SECRET}",
        f"keytool -importcert -noprompt -file cert.pem -keystore trust.p12 -storepass {SECRET}",
    ]:
        subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    (folder / "both.pem").write_text((folder / "locked.pem").read_text() + (folder / "cert.pem").read_text())
    (folder / "secrets.properties").write_text(f"password={SECRET}\n")
    return folder


@pytest.fixture(scope="module")
def clusters(tmp_path_factory, stores):
    secured = {
        "ssl.keystore.location": stores / "key.p12",
        "ssl.keystore.password": SECRET,
        "ssl.truststore.location": stores / "trust.p12",
        "ssl.truststore.password": SECRET,
        "ssl.client.auth": "required",
        "sasl.enabled.mechanisms": "PLAIN,SCRAM-SHA-512",
        "listener.name.login.plain.sasl.jaas.config": f'{PLAIN} user_mirror="{SECRET}";',
        "listener.name.login.scram-sha-512.sasl.jaas.config": f"{SCRAM};",
    }
    with ExitStack() as stack:
        listeners = {"MUTUAL": "SSL", "LOGIN": "SASL_SSL"}
        both = [stack.enter_context(Cluster(tmp_path_factory.mktemp(name), listeners, secured)) for name in "AB"]
        for cluster in both:
            cluster.wait_until_ready()
        yield both


@pytest.fixture
def source(clusters):
    return clusters[0]


@pytest.fixture
def target(clusters):
    return clusters[1]


@pytest.fixture
def topic(tmp_path):
    return tmp_path.name.replace("_", "-")


@pytest.fixture
def configure(source, target, topic, tmp_path):
    def write(more=None):
        return write_properties(tmp_path / "mm2.properties", mirror_config(source, target, f"{topic}.*") | (more or {}))

    return write


def produce(cluster, topic, numbers, partitions=1, size=0):
    producer = Producer(cluster.client_config() | {"enable.idempotence": True, "queue.buffering.max.messages": 0})
    for number in numbers:
        producer.produce(topic, f"{number:<{size}}", partition=number % partitions)
    assert producer.flush(PATIENCE) == 0


def contents(cluster, topic):
    return [[(one.key(), one.value(), one.headers(), one.timestamp()) for one in part] for part in cluster.read(topic)]


def committed(cluster, topic):
    """By the bytes of each key: where its newest record lies, and what it says."""
    records = [one for part in cluster.read(OFFSETS) for one in part if f'"{topic}"'.encode() in one.key()]
    return {one.key(): (one.partition(), json.loads(one.value())["offset"]) for one in records}


def copy_all(config, records):
    with Replicator(config) as replicator:
        replicator.wait_until(records=records, lag=0)
        assert replicator.terminate() == 0
    return replicator


def test_records_arrive_as_they_were_and_sigterm_commits_them(source, target, topic, configure):
    source.create(topic, 3, {"retention.ms": "-1", "min.insync.replicas": "1"})
    producer = Producer(source.client_config() | {"compression.type": "zstd"})
    headers = [("twice", b"1"), ("twice", b"\0"), ("null", None), ("empty", b"")]
    shapes = [(key, value) for key in (None, b"", b"k\xff") for value in (None, b"", b"v\0")]
    for number, (key, value) in enumerate(shapes):
        producer.produce(topic, value, key, 2 * (number % 2), timestamp=1000 + number, headers=headers[: number % 5])
    producer.flush()

    copy_all(configure(), len(shapes))
    assert contents(target, f"A.{topic}") == contents(source, topic)
    [described] = target.admin.describe_configs([ConfigResource("topic", f"A.{topic}")]).values()
    assert described.result()["retention.ms"].value == "-1"
    assert sorted(offset for _, offset in committed(target, topic).values()) == [3, 4]

    produce(source, topic, [1], partitions=3)
    copy_all(configure(), 1)
    assert contents(target, f"A.{topic}") == contents(source, topic)


def test_aborted_and_compacted_records_stay_behind(source, target, topic, configure):
    source.create(topic, 1)
    producer = Producer(source.client_config() | {"transactional.id": topic})
    producer.init_transactions()
    for number in range(6):
        producer.begin_transaction()
        producer.produce(topic, str(number))
        producer.flush()
        (producer.abort_transaction if number % 2 else producer.commit_transaction)()

    compacted = f"{topic}-compacted"
    source.create(compacted, 1, {"cleanup.policy": "compact", "segment.ms": "1", "min.cleanable.dirty.ratio": "0"})
    producer = Producer(source.client_config())
    for number in range(40):
        producer.produce(compacted, str(number), str(number if number % 10 == 0 else "same"))
    producer.flush()
    time.sleep(0.1)  # Only a segment that has been rolled is cleaned.
    producer.produce(compacted, "last", "last")
    producer.flush()
    wait_for(lambda: len(source.read(compacted)[0]) < 41, "compaction")

    copy_all(configure(), 3 + len(source.read(compacted)[0]))
    assert [one.value() for one in target.read(f"A.{topic}")[0]] == [b"0", b"2", b"4"]
    assert contents(target, f"A.{compacted}") == contents(source, compacted)
    assert [offset for _, offset in committed(target, compacted).values()] == [40]


def test_two_workers_share_new_topics_and_partitions(source, target, topic, configure):
    source.create(topic, 2)
    config = configure({"tasks.max": 2, "refresh.topics.interval.seconds": 1})
    with ExitStack() as stack:
        workers = [stack.enter_context(Replicator(config, "--worker", f"{i}/2", name=f"w{i}")) for i in (1, 2)]
        for worker in workers:
            worker.wait_until(tasks=1)
        source.admin.create_partitions([NewPartitions(topic, 4)])[topic].result()
        source.create(f"{topic}-new", 2)
        wait_for(lambda: all(worker.events("started")[-1]["partitions"] == 3 for worker in workers), "a new deal")
        produce(source, topic, range(40), partitions=4)
        produce(source, f"{topic}-new", range(20), partitions=2)
        for worker in workers:
            worker.wait_until(records=30, lag=0)
    for name in (topic, f"{topic}-new"):
        assert contents(target, f"A.{name}") == contents(source, name)


def test_sigkill_at_any_moment_loses_nothing(source, target, topic, configure):
    source.create(topic, 4)
    slow = {"B.producer.batch.num.messages": 2, "B.producer.queue.buffering.max.messages": 50}
    often = {"tasks.max": 2, "B.offset.flush.interval.ms": 20}
    chance = random.Random(1)
    for life in range(6):
        produce(source, topic, range(4000 * life, 4000 * (life + 1)), partitions=4)
        with Replicator(configure(often | slow)) as replicator:
            if life % 2:
                wait_for(lambda: replicator.events("commit"), "a commit")
            time.sleep(chance.uniform(0, 0.3 if life % 2 else 2))
    with Replicator(configure(often)) as replicator:
        replicator.wait_until(lag=0)
    assert replicator.events("report")[-1]["records"] < 24_000
    first_copies = [list(dict.fromkeys(int(one.value()) for one in part)) for part in target.read(f"A.{topic}")]
    assert first_copies == [list(range(partition, 24_000, 4)) for partition in range(4)]


def test_memory_is_bounded_and_lag_is_true_while_the_target_is_silent(source, target, topic, configure):
    source.create(topic, 1)
    small = {"B.producer.buffer.memory": 2**21, "A.consumer.queued.max.messages.kbytes": 2048}
    with Replicator(configure(small | {"A.consumer.max.poll.records": 10})) as replicator:
        produce(source, topic, [0])
        replicator.wait_until(records=1)
        before = replicator.peak_memory()
        target.process.popen.send_signal(signal.SIGSTOP)
        try:
            produce(source, topic, range(1000), size=100_000)
            replicator.wait_until(lag=1000)
            reports = len(replicator.events("report"))
            wait_for(lambda: len(replicator.events("report")) > reports + 10, "more reports")
            assert replicator.peak_memory() - before < 40 * 2**20
            assert replicator.events("report")[-1]["unconfirmed"] < 50
        finally:
            target.process.popen.send_signal(signal.SIGCONT)
        wait_for(lambda: replicator.events("report")[-1]["records"] > 100, "the copy to go on")


def test_a_record_that_the_target_refuses_fails_the_task_or_is_dropped_aloud(source, target, topic, configure):
    source.create(topic, 1)
    target.create(f"A.{topic}", 1, {"max.message.bytes": "2000"})
    for number, size in enumerate([10, 5000, 10]):
        produce(source, topic, [number], size=size)
    singly = {"B.producer.batch.num.messages": 1}
    with Replicator(configure(singly)) as replicator:
        assert replicator.popen.wait(PATIENCE) == 1
    assert "task 0: FAILED: Broker: Message size too large" in replicator.log.read_text()
    assert [offset for _, offset in committed(target, topic).values()] == [0]

    replicator = copy_all(configure(singly | {"errors.tolerance": "all"}), 1)
    assert [event["records"] for event in replicator.events("records_skipped")] == [1]


@pytest.mark.parametrize("alias", "AB")
def test_an_unreachable_cluster_is_named(alias, configure):
    closed = f"127.0.0.1:{free_port()}"
    patience = {"admin.timeout.ms": 1000 if alias == "A" else 8000}  # A must have time to answer.
    with Replicator(configure({f"{alias}.bootstrap.servers": closed} | patience)) as replicator:
        assert replicator.popen.wait(PATIENCE) == 3
    assert f"cluster {alias} at {closed} cannot be reached" in " ".join(replicator.log.read_text().split())


def security(form, stores, cluster):
    def inline(name):
        return " \\\n  ".join((stores / name).read_text().splitlines())

    password = f"${{file:{stores}/secrets.properties:password}}"
    mutual = {"bootstrap.servers": cluster.addresses["MUTUAL"], "security.protocol": "SSL"}
    login = {"bootstrap.servers": cluster.addresses["LOGIN"], "security.protocol": "SASL_SSL"}
    trust_pkcs12 = {"ssl.truststore.location": stores / "trust.p12", "ssl.truststore.password": password}
    trust_pem = {"ssl.truststore.location": stores / "cert.pem", "ssl.truststore.type": "PEM"}
    key_pkcs12 = {"ssl.keystore.location": stores / "key.p12", "ssl.keystore.password": password}
    key_pem = {"ssl.keystore.location": stores / "both.pem", "ssl.keystore.type": "PEM", "ssl.key.password": password}
    all_inline = {
        "ssl.truststore.certificates": inline("cert.pem"),
        "ssl.keystore.certificate.chain": inline("cert.pem"),
        "ssl.keystore.key": inline("key.pem"),
    }
    user = f'username="mirror" password="{password}"'
    return {
        "pkcs12": mutual | trust_pkcs12 | key_pkcs12,
        "pem": mutual | trust_pem | key_pem,
        "inline": mutual | all_inline,
        "plain": login | trust_pem | {"sasl.mechanism": "PLAIN", "sasl.jaas.config": f"{PLAIN} {user};"},
        "scram": login | trust_pkcs12 | {"sasl.mechanism": "SCRAM-SHA-512", "sasl.jaas.config": f"{SCRAM} {user};"},
        "stranger": login | trust_pem | {"sasl.mechanism": "PLAIN", "sasl.jaas.config": f'{PLAIN} {user[:-1]}x";'},
        "untrusted": mutual | key_pkcs12,
    }[form]


def secured(forms, stores, clusters):
    keys = dict(FILE_PROVIDER)
    for alias, form, cluster in zip("AB", forms, clusters, strict=True):
        keys |= {f"{alias}.{key}": value for key, value in security(form, stores, cluster).items()}
    return keys


@pytest.mark.parametrize("forms", [("pkcs12", "plain"), ("inline", "pem")], ids="-".join)
def test_tls_and_sasl(forms, stores, clusters, source, topic, configure):
    source.create(topic, 1)
    produce(source, topic, range(5))
    replicator = copy_all(configure(secured(forms, stores, clusters)), 5)
    assert SECRET not in replicator.log.read_text() + replicator.events_file.read_text()
    assert "honoured" not in replicator.log.read_text()


def test_scram_works_or_says_that_librdkafka_is_too_old(stores, clusters, source, topic, configure):
    user = ScramUser("mirror", ScramCredentialInfo(ScramMechanism.SCRAM_SHA_512, 4096), SECRET.encode())
    source.admin.alter_user_scram_credentials([user])["mirror"].result()
    source.create(topic, 1)
    produce(source, topic, range(5))
    with Replicator(configure(secured(("scram", "plain"), stores, clusters))) as replicator:
        wait_for(lambda: replicator.events("started") or replicator.events("notice"), "a login")
        if "build against librdkafka 2.6.1" in " ".join(replicator.log.read_text().split()):
            assert "invalid credentials" in replicator.events("notice")[0]["text"]
        else:
            replicator.wait_until(records=5)


@pytest.mark.parametrize(("form", "reason"), [("stranger", "Authentication failed"), ("untrusted", "verify failed")])
def test_a_refused_connection_says_why(form, reason, stores, clusters, configure):
    with Replicator(configure(secured((form, "plain"), stores, clusters)), "--restart-after", "1s") as replicator:
        wait_for(lambda: any(reason in notice["text"] for notice in replicator.events("notice")), reason)
    assert SECRET not in replicator.log.read_text()


def test_either_takes_over_from_mirror_maker(source, target, topic, configure):
    source.create(topic, 5)
    config = configure({"B.offset.flush.interval.ms": 200})
    produce(source, topic, range(50), partitions=5)
    copy_all(config, 50)
    ours = committed(target, topic)

    produce(source, topic, range(50, 100), partitions=5)
    with mirror_maker(config):
        wait_for(lambda: {offset for _, offset in committed(target, topic).values()} == {19}, "MirrorMaker's commit")
    assert committed(target, topic) == {key: (partition, 19) for key, (partition, _) in ours.items()}
    keys = [one.key() for part in target.read(OFFSETS) for one in {one.key(): one for one in part}.values()]
    assert len(keys) == len(set(keys))  # No key lies in two partitions.

    produce(source, topic, range(100, 150), partitions=5)
    copy_all(config, 50)
    assert contents(target, f"A.{topic}") == contents(source, topic)


def test_init_keeps_the_skew_of_a_live_cluster_and_leaves_no_trace(source, stores, topic, tmp_path):
    source.create(topic, 3, {"retention.ms": "7200000"})
    source.create(f"{topic}-idle", 1)
    login = write_properties(tmp_path / "client.properties", security("plain", stores, source) | FILE_PROVIDER)
    producer = Producer(source.client_config())
    produce(source, topic, range(200), size=5000)  # Too old to count.

    def traces():
        groups = source.admin.list_consumer_groups().result().valid
        return set(source.admin.list_topics(timeout=PATIENCE).topics), [group.group_id for group in groups]

    before = traces()
    options = ["--bootstrap", source.addresses["LOGIN"], "--command-config", login, "--topics", f"{topic}.*"]
    with Process([PROGRAM, "init", *options, "--sample", "2s"], tmp_path / "init.log") as init:
        started, rounds = time.monotonic(), 0
        while init.popen.poll() is None:
            for partition, size in [(0, 100), (0, 100), (0, 100), (1, 900)]:
                producer.produce(topic, b"x" * size, partition=partition)
            producer.flush()
            rounds += 1
            time.sleep(0.01)
        rate = 4 * rounds / (time.monotonic() - started)
    assert init.popen.returncode == 0, init.log.read_text()
    assert traces() == before

    text = (tmp_path / "scenario.yaml").read_text()
    weights = json.loads(re.search(r"weights: (.*)", text)[1])
    assert (weights[1] / weights[0], weights[2]) == (pytest.approx(3, rel=0.2), 0)
    assert int(re.search(r"record_size: (\d+) B", text)[1]) == pytest.approx(300, rel=0.2)
    assert rate / 3 < float(re.search(r"rate: (\S+) records/s", text)[1]) < 3 * rate
    assert (text.count("into:"), "retention.ms: 7200000" in text, f"{topic}-idle:" in text) == (1, True, True)
    assert SECRET not in text + init.log.read_text()
    assert (
        subprocess.run([PROGRAM, "run", tmp_path / "scenario.yaml", "--set=duration=11s"], check=False).returncode == 0
    )
