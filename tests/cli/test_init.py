"""`mirrorlab init` from files. tests/live has it on a real cluster."""

import json
import socket
from pathlib import Path

import pytest

SECRET = "hunter2-sesame"
OLD_DESCRIPTION = """$ kafka-topics.sh --zookeeper zk --describe
Topic:__consumer_offsets\tPartitionCount:50\tReplicationFactor:3\tConfigs:cleanup.policy=compact
Topic:a.b\tPartitionCount:2\tReplicationFactor:2\tConfigs:cleanup.policy=compact,delete,retention.ms=9000000
\tTopic: a.b\tPartition: 0\tLeader: 1004\tReplicas: 1004,1001\tIsr: 1004,1001
\tTopic: a.b\tPartition: 1\tLeader: -1\tReplicas: 1001,1002\tIsr:
"""
NEW_DESCRIPTION = """Topic: a.b  TopicId: x-Y  PartitionCount: 2  ReplicationFactor: 2  Configs: retention.ms=9000000
    Topic: a.b  Partition: 0  Leader: 3  Replicas: 3,1  Isr: 3,1  Elr: N/A  LastKnownElr: N/A
    Topic: a.b  Partition: 1  Leader: none  Replicas: 1,3,2  Isr: 1  Adding Replicas: 3  Removing Replicas:
"""
FILES = {
    "mm2.properties": "clusters=eu,us\neu->us.enabled=true\nus->eu.enabled=true\ntopics=sales-[0-9]+\\\\.v\\\\d\n"
    f"tasks.max=${{TASKS}}\nreplication.factor=5\nus.ssl.key.password={SECRET}\n",
    "worker.properties": "group.id=g\noffset.storage.topic=o\nproducer.linger.ms=${env:LINGER}\n",
    "copy.json": '{"name": "c", "config": {"connector.class": "MirrorSourceConnector", "source.cluster.alias": ""}}',
    "strimzi.yaml": "apiVersion: kafka.strimzi.io/v1beta2\nkind: KafkaMirrorMaker2\nspec:\n  replicas: ${N}\n"
    "  connectCluster: dr\n  clusters: [{alias: a, bootstrapServers: a}, {alias: dr, bootstrapServers: b}]\n"
    "  mirrors: [{sourceCluster: a, targetCluster: dr, sourceConnector: {}, topicsPattern: (LH|OS).*}]\n",
    "server.properties": "broker.id=1\nzookeeper.connect=zk\nlog.retention.ms=${KEEP}\ndefault.replication.factor=4\n",
    "producer.properties": f"bootstrap.servers=b\nacks=all\nbatch.size=${{SIZE}}\nssl.key.password={SECRET}\n",
    "native.properties": "bootstrap.servers=b\nqueue.buffering.max.messages=1000\n",
    "consumer.properties": f"group.id=g\nmax.poll.records=70\nsasl.jaas.config=x required password={SECRET};\n",
    "spark-defaults.conf": "spark.executor.cores 6\nspark.cleaner.ttl 3600\nspark.executor.memory ${MEMORY}\n",
    "aerospike.conf": "xdr {\n enable-xdr true\n xdr-digestlog-path /d 100G\n datacenter far {\n"
    "  dc-node-address-port far.example 3000\n }\n}\nnamespace n {\n enable-xdr true\n xdr-remote-datacenter far\n}\n",
    "asinfo.txt": "xdr_throughput=700;xdr_timelag=0\n",
    "topics.csv": "\ufeffOur topics\r\n\r\nTopic name;Partitions;Rate (kB/s);Record size (B)\r\n"
    "sales-1.v2;4;1,5;500\r\nsales-2.v2;2;20;2000\r\n",
    "old.txt": OLD_DESCRIPTION,
    "new.txt": NEW_DESCRIPTION,
}


@pytest.fixture(autouse=True)
def files(folder):
    for name, text in FILES.items():
        (folder / name).write_bytes(text.encode())


@pytest.fixture
def init(mirrorlab):
    def run(*words, **options):
        done = mirrorlab("init", *words, "--json", **options)
        assert SECRET not in done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def metrics(mirrorlab):
    def run(scenario="scenario.yaml"):
        done = mirrorlab("run", scenario, "--json", "--set=duration=11s")
        assert done.returncode == 0, done.stdout
        return json.loads(done.stdout)["metrics"]

    return run


@pytest.mark.parametrize(
    ("names", "delivered", "guessed"),
    [
        ("mm2.properties", {"dr": 11_000}, {"dr.flow": '"eu->us"', "dr.connector.tasks.max": "1", "us.brokers": "5"}),
        ("worker.properties copy.json", {"dr": 11_000}, {"dr.producer.linger.ms": "5"}),
        ("worker.properties", {"dr": 11_000}, {"dr.tasks": "2"}),
        (
            "strimzi.yaml",
            {"dr": 11_000},
            {"dr.workers": "2", "primary.topics.LHevents": "{partitions: 6, replication_factor: 3}"},
        ),
        (
            "target=server.properties",
            {"dr": 11_000},
            {"backup.kafka": '"3.9"', "backup.brokers": "4", "primary.brokers": "3"},
        ),
        ("producer.properties", {"capture": 11_000}, {"capture.producer.batch.size": "16384"}),
        ("native.properties topics.csv", {"capture": 143}, {"capture.client": "librdkafka-2.10"}),
        ("consumer.properties producer.properties", {"capture": 11_000, "dr": 11_000}, {}),
        ("spark-defaults.conf", {"job": 11_000}, {"job.spark": '"1.6"', "job.host.cores": "6"}),
        ("aerospike.conf asinfo.txt", {"ship": 23_100}, {"ship.destinations.far": "{site: west}"}),
        ("mm2.properties topics.csv", {"dr": 143}, {"eu.config.default.replication.factor": "3"}),
        ("old.txt", {"dr": 11_000}, {"primary.brokers": "3", "traffic.rate": "1 MB/s"}),
    ],
)
def test_every_kind_of_file_gives_a_scenario_that_runs(init, metrics, names, delivered, guessed):
    draft = init(*names.split())
    guesses = {guess["path"]: guess["value"] for guess in draft["guesses"]}
    assert guessed.items() <= guesses.items()
    lines = Path("scenario.yaml").read_text().splitlines()
    assert [guess["line"] for guess in draft["guesses"]] == [
        n for n, line in enumerate(lines, 1) if " # GUESS: " in line
    ]
    found = metrics()
    assert {name: found[f"{name}.delivered"] for name in delivered} == pytest.approx(delivered, rel=0.02)


@pytest.mark.parametrize("name", ["old.txt", "new.txt"])
def test_a_description_keeps_placement_and_settings(init, name):
    text = init("-", "--out=-", input=FILES[name])["scenario"]
    assert "assignment: [[3, 1], [1, 2]]" in text
    assert "retention.ms: 9000000" in text
    assert "__consumer_offsets" not in text
    assert not Path("scenario.yaml").exists()


def test_a_large_fleet_gets_a_table_beside_the_scenario(init, metrics, folder):
    lines = [
        f"Topic: t{n} PartitionCount: 1 ReplicationFactor: 1 Configs: retention.ms={n}00000\n" for n in range(1, 102)
    ]
    (folder / "many.txt").write_text("".join(lines))
    (folder / "sub").mkdir()
    assert "need a table" in init("many.txt", "--out=-")["error"]["cause"]
    assert init("many.txt", "--out=sub/s.yaml")["written"] == ["sub/s.yaml", "sub/s-topics.csv"]
    assert len((folder / "sub/s-topics.csv").read_text().splitlines()) == 102
    assert "retention.ms: 10100000" in (folder / "sub/s.yaml").read_text()


def test_paths_hold_from_another_folder_whatever_the_files_are_called(init, metrics, folder):
    (folder / "mm2.properties").rename(folder / "a: b #'\n.properties")
    (folder / "sub").mkdir()
    init("a: b #'\n.properties", "--out=sub/s.yaml")
    assert metrics("sub/s.yaml")["dr.delivered"] > 0


def test_nothing_is_overwritten_unasked(init, folder):
    (folder / "scenario.yaml").write_text("mine")
    assert "exists already" in init("mm2.properties")["error"]["cause"]
    assert "made from" in init("mm2.properties", "--out=./mm2.properties", "--force")["error"]["cause"]
    assert [(folder / name).read_text() for name in ["scenario.yaml", "mm2.properties"]] == [
        "mine",
        FILES["mm2.properties"],
    ]
    assert init("mm2.properties", "--force")["scenario"] == (folder / "scenario.yaml").read_text()


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("clusters=A,B\nA->B.enabled=true\ntasks.max=many\n", 3, "is not valid"),
        ("topic,partitions\na,1\nb,x\n", 3, "partitions"),
        (NEW_DESCRIPTION.rpartition("    Topic")[0], 1, "only some of them"),
        (NEW_DESCRIPTION + NEW_DESCRIPTION, 4, "repeats"),
        (NEW_DESCRIPTION[:-60], 3, "neither a topic nor a partition"),
        ("kind: KafkaMirrorMaker2\nspec: {{ .Values.spec }}\n", 2, "Helm template"),
        ("Dear reader\n", None, "not a config file"),
    ],
)
def test_bad_input_names_its_line_and_writes_nothing(init, folder, text, line, cause):
    (folder / "bad").write_text(text)
    error = init("bad")["error"]
    assert (error["file"], error["line"], cause in error["cause"]) == ("bad", line, True)
    assert not (folder / "scenario.yaml").exists()


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ([], "nothing to make a scenario from"),
        (["old.txt", "topics.csv"], "come from old.txt already"),
        (["mm2.properties", "old.txt"], "copies no topic"),
        (["topics.csv", "--sample=1s"], "for a live cluster"),
        (["--bootstrap=no address"], "not the address"),
    ],
)
def test_requests_that_make_no_sense_are_refused(init, words, cause):
    assert cause in init(*words)["error"]["cause"]


def test_a_cluster_that_does_not_answer_is_status_3(mirrorlab, folder):
    with socket.create_server(("127.0.0.1", 0)) as mute:
        done = mirrorlab("init", f"--bootstrap=127.0.0.1:{mute.getsockname()[1]}", "--timeout=1s")
    assert (done.returncode, "cannot be reached within 1 s" in done.stderr) == (3, True)
    assert not (folder / "scenario.yaml").exists()
