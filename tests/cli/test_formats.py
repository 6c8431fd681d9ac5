"""Connect's and Strimzi's files in `run` and `budget`, and any files in `check --scenario`."""

import json
import shlex

import pytest

SCENARIO = """version: 1
duration: 20 s
links:
  wan: {between: [east, west], rtt: 20 ms, bandwidth: 1 Gbit/s}
clusters:
  primary: {site: east, brokers: 3, kafka: "3.9", topics: {orders: {partitions: 3, replication_factor: 3}}}
  backup: {site: west, brokers: 3, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 10 records/s, record_size: 1 kB}
pipelines:
  dr: {kind: mirror, from: primary, to: backup, site: west, client: java-3.9}
"""
STRIMZI = """apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaMirrorMaker2
spec:
  version: 3.9.0
  replicas: 1
  resources: {limits: {memory: %(memory)s}}
  connectCluster: B
  clusters: [{alias: A, bootstrapServers: a}, {alias: B, bootstrapServers: b, config: {offset.storage.partitions: 1}}]
  mirrors:
    - {sourceCluster: A, targetCluster: B, sourceConnector: {%(block)s}}
"""
FLOW = "clusters=A,B\nA->B.enabled=true\nreplication.factor=3\noffset.storage.partitions=1\n"
TOO_SMALL = "config: {producer.override.max.request.size: 500}"


@pytest.fixture(autouse=True)
def scenario(folder):
    (folder / "s.yaml").write_text(SCENARIO)


@pytest.fixture
def on_strimzi(mirrorlab, folder):
    def run(block, *settings, memory="2Gi"):
        (folder / "k.yaml").write_text(STRIMZI % {"block": block, "memory": memory})
        options = [f"--set={setting}" for setting in ["dr.config_file=k.yaml", *settings]]
        return json.loads(mirrorlab("run", "s.yaml", "--json", *options).stdout)

    return run


def times_of(result, kind):
    return [event["at"] for event in result["events"] if event["kind"] == kind]


def test_auto_restart_waits_longer_each_time_and_gives_up_at_its_limit(on_strimzi):
    result = on_strimzi("autoRestart: {maxRestarts: 4}, " + TOO_SMALL, "drain=45min")
    first, *later = times_of(result, "auto_restart")
    assert first < 125
    assert [round((at - first) / 60) for at in later] == [2, 8, 20]
    assert result["metrics"]["dr.failures"] == 5
    assert "maxRestarts 4" in result["explanations"]["dr"]
    assert (
        "k.yaml, spec.mirrors[0].sourceConnector.config: producer.override.max.request.size: "
        in result["explanations"]["dr"]
    )


def test_auto_restart_mends_a_passing_failure_and_nothing_else_does(on_strimzi):
    impatient = "config: {producer.override.delivery.timeout.ms: 2000, producer.override.request.timeout.ms: 1000}"
    outage = ["dr.site=east", "faults.cut={kind: link_cut, where: wan, at: 5 s, for: 6 s}", "drain=3min"]
    left, mended = (on_strimzi(block + impatient, *outage)["metrics"] for block in ["", "autoRestart: {}, "])
    assert (left["dr.failures"], left["dr.pending"] > 0) == (1, True)
    assert (mended["dr.failures"], mended["dr.pending"], mended["dr.lost"]) == (1, 0, 0)


def test_a_pod_that_runs_out_of_heap_is_started_again_ever_later(on_strimzi):
    result = on_strimzi("", "traffic.backlog=1GB", "drain=1min", "dr.costs.heap_base=191MiB", memory="256Mi")
    crashes = times_of(result, "out_of_memory")
    assert [10 * 2**n < crashes[n + 1] - crashes[n] < 10 * 2**n + 15 for n in range(2)] == [True, True]
    assert "spec.jvmOptions: -Xmx: " in result["explanations"]["dr"]


def test_budget_spells_its_remedy_for_the_file(mirrorlab, folder):
    (folder / "w.properties").write_text("group.id=g\noffset.storage.topic=o\nproducer.retries=3\n")
    (folder / "c.json").write_text('{"connector.class": "MirrorSourceConnector", "source.cluster.alias": "A"}')
    options = ["--seeds=1", "--limit=1s", "--survive=1s", "--json"]
    answer = json.loads(mirrorlab("budget", "w.properties", "c.json", "--client=java-3.6", *options).stdout)
    [change] = [change for change in answer["survive"]["changes"] if change["key"].endswith("retries")]
    assert (change["place"], change["replaces"]) == ("c.json", "w.properties:3")
    assert json.loads("{" + change["line"] + "}") == {"producer.override.retries": change["value"]}

    (folder / "k.yaml").write_text(STRIMZI % {"block": "config: {producer.override.retries: 3}", "memory": "2Gi"})
    answer = json.loads(mirrorlab("budget", "k.yaml", "--seeds=1", "--limit=10ms", "--json").stdout)
    assert (answer["client"], answer["rules"]["retries_x_backoff"]) == ("java-3.9.0", pytest.approx(0.3))


ACROSS_A_LINK = """\
version: 1
duration: 1 min
links:
  path: {between: [near, far], rtt: 5 ms, bandwidth: 10 Gbit/s}
clusters:
  target: {site: far, brokers: 3, kafka: "3.9", topics: {records: {partitions: 1, replication_factor: 3}}}
loads:
  traffic: {into: app, rate: 200 records/s, record_size: 1 kB}
pipelines:
  app: {site: near, client: java-3.9, kind: cdc, to: target/records, restart_after: never}
"""


@pytest.fixture
def battery(mirrorlab, folder):
    """The battery's findings by code, for files given by their text."""

    def run(files, scenario=SCENARIO):
        (folder / "s.yaml").write_text(scenario)
        for name, text in files.items():
            (folder / name.partition("=")[2 if "=" in name else 0]).write_text(text)
        findings = json.loads(mirrorlab("check", *files, "--scenario=s.yaml", "--json").stdout)["findings"]
        return {finding["code"]: finding for finding in findings if finding["code"].startswith("SIM")}

    return run


def test_a_sound_mirror_survives_the_whole_battery(battery):
    tuning = "A->B.producer.override.enable.idempotence=true\nB.offset.flush.interval.ms=5000\n"
    found = battery({"m.properties": FLOW + tuning + "B.exactly.once.source.support=enabled\n"})
    assert "m.properties:7: B.exactly.once.source.support is not modelled" in found["SIM001"]["message"]
    assert {finding["severity"] for finding in found.values()} == {"note"}
    for fault in ["crash of broker primary/", "freeze of broker backup/", "rolling restart", "worker dr/1", "link wan"]:
        assert fault in found["SIM001"]["message"]


def test_the_battery_finds_a_failure_and_its_command_shows_it_again(battery, mirrorlab):
    masking = SCENARIO.replace("java-3.9}", "java-3.9, producer: {delivery.timeout.ms: 900000}}")
    impatient = "B.producer.delivery.timeout.ms=5000\nB.producer.request.timeout.ms=2000\n"
    failure = battery({"m.properties": FLOW + impatient}, masking)["SIM004"]
    assert (failure["severity"], failure["line"], failure["key"]) == ("error", 5, "B.producer.delivery.timeout.ms")
    assert "A->B.producer.override.delivery.timeout.ms = " in failure["fix"]
    again = mirrorlab(*shlex.split(failure["fix"].partition("to see the run: mirrorlab ")[2]), "--json")
    assert json.loads(again.stdout)["metrics"]["dr.failures"] > 0


def test_the_battery_does_not_blame_a_producer_for_the_end_of_its_own_load(battery):
    patient = "bootstrap.servers=a:9092\nrequest.timeout.ms=95000\ndelivery.timeout.ms=110000\n"
    found = battery({"p.properties": patient}, ACROSS_A_LINK)
    assert "a cut of link path" in found["SIM001"]["message"]
    assert "SIM004" not in found


def test_the_battery_finds_a_stall_repeats_and_blocked_writes(battery):
    two_workers = SCENARIO.replace("java-3.9}", "java-3.9, workers: 2}")
    files = {"m.properties": FLOW + "tasks.max=2\n", "target=b.properties": "node.id=1\nmin.insync.replicas=3\n"}
    found = battery(files, two_workers)
    assert "the loss of worker dr/2" in found["SIM006"]["message"]
    assert "B.scheduled.rebalance.max.delay.ms = 0" in found["SIM006"]["fix"]
    assert "the loss of worker dr/2" in found["SIM008"]["message"]
    assert (found["SIM009"]["file"], found["SIM009"]["line"]) == ("b.properties", 2)
    assert "primary" not in found["SIM009"]["message"]


def test_the_battery_finds_loss_and_reordering(battery):
    lossy = battery({"m.properties": FLOW + "B.producer.retries=0\nerrors.tolerance=all\ntopics=other\n"})
    assert lossy["SIM003"]["severity"] == "error"
    assert "copied them all" in lossy["SIM001"]["message"]
    far = SCENARIO.replace("site: west, client", "site: east, client")
    hasty = battery({"m.properties": FLOW + "B.producer.max.in.flight.requests.per.connection=5\n"}, far)
    assert (hasty["SIM007"]["line"], hasty["SIM007"]["fix"].split(";")[0]) == (
        5,
        "A->B.producer.override.enable.idempotence = true",
    )


def test_the_battery_finds_an_overload_once(battery):
    slow = SCENARIO.replace("java-3.9}", "java-3.9, costs: {record: 200 ms}}")
    found = battery({"m.properties": FLOW + "A->B.consumer.max.poll.records=1\n"}, slow)
    assert "with no fault at all" in found["SIM005"]["message"]
    assert "SIM006" not in found


def test_the_battery_says_what_it_could_not_run(battery, mirrorlab):
    found = battery({"m.properties": FLOW + "tasks.max=${TASKS}\n"})
    assert [(code, finding["line"]) for code, finding in found.items()] == [("SIM002", 5)]
    with open("p.properties", "w") as file:
        file.write("acks=all\n")
    refused = mirrorlab("check", "p.properties", "--scenario=s.yaml")
    assert (refused.returncode, "no pipeline of s.yaml has any use" in refused.stderr) == (2, True)
