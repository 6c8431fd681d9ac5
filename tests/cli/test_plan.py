import importlib.util
import json
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests/scenarios/cases"

# With stock settings, one task sends 16 kB of each partition a round trip, and the socket's window is the next limit.
DISTANT = """\
version: 1
duration: 16 s
drain: 0 s
tick: 50 ms
costs: {preset: none}
links:
  wan: {between: [east, west], rtt: 100 ms, bandwidth: 1 Gbit/s}
clusters:
  primary: {site: east, brokers: 1, kafka: "4.1", topics: {orders: {partitions: 2, replication_factor: 1}}}
  backup:
    site: west
    brokers: 1
    kafka: "4.1"
    config_file: conf/server.properties
loads:
  traffic: {into: primary/orders, rate: 3 MB/s, record_size: 1 kB}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: east
    client: java-4.1
"""
SECRET = "ssl.key.password=hunter2"
SERVER = f"{SECRET}\nsocket.receive.buffer.bytes=102400\n{SECRET.replace('key', 'keystore')}"
MM2 = f"""\
clusters = A, B
A.bootstrap.servers = a:9092
B.bootstrap.servers = b:9092
A->B.enabled = true
replication.factor = 1
offset.storage.replication.factor = 1
tasks.max = 2
A->B.producer.batch.size = 262144
B.{SECRET}
"""
WORKER = """\
bootstrap.servers=b:9092
group.id=mirror
key.converter=org.apache.kafka.connect.converters.ByteArrayConverter
value.converter=org.apache.kafka.connect.converters.ByteArrayConverter
offset.storage.topic=offsets
offset.storage.replication.factor=1
"""
CONNECTOR = {
    "connector.class": "org.apache.kafka.connect.mirror.MirrorSourceConnector",
    "source.cluster.alias": "A",
    "target.cluster.alias": "B",
    "source.cluster.bootstrap.servers": "a:9092",
    "target.cluster.bootstrap.servers": "b:9092",
    "replication.factor": "1",
    "tasks.max": "2",
    "source.cluster.ssl.key.password": "hunter2",
}
STRIMZI = """\
kind: ConfigMap
spec: {replicas: 9}
---
apiVersion: kafka.strimzi.io/v1beta2
kind: KafkaMirrorMaker2
metadata: {name: mirror}
spec:
  replicas: 2
  jvmOptions:
    -Xmx: 8g
    -Xms: 8g
  connectCluster: B
  clusters:
    - alias: A
      bootstrapServers: a:9092
    - alias: B
      bootstrapServers: b:9092
      config:
        offset.storage.replication.factor: 1
  mirrors:
    - sourceCluster: A
      targetCluster: B
      sourceConnector:
        tasksMax: 2
        config:
          replication.factor: 1
"""
NARROW = """\
version: 1
duration: 80 s
drain: 30 s
links:
  wan: {between: [east, west], rtt: 60 ms, bandwidth: 1 Gbit/s}
clusters:
  primary:
    site: east
    brokers: 1
    kafka: "3.9"
    topics:
      orders: {partitions: 8, replication_factor: 1}
  backup: {site: west, brokers: 3, kafka: "3.9"}
loads:
  traffic: {into: primary/orders, rate: 200 records/s, record_size: 2 kB, skew: 0.7}
pipelines:
  dr:
    kind: mirror
    from: primary
    to: backup
    site: west
    client: java-3.9
    host: {cores: 2, heap: 8 GiB}
    costs: {preset: none, record: 6 ms}
faults:
  cut: {kind: link_cut, where: wan, at: 10 s, for: 15 s}
expect:
  dr.keeps_up: true
  dr.recovery_time: {max: 25 s}
"""
INLINE = "    tasks: 2\n    connector: {replication.factor: 1}\n"


@pytest.fixture
def distant(folder):
    def write(more=INLINE, files=None, newline="\n"):
        named = f"    config_file: [{', '.join(files)}]\n" if files else ""
        files = {"distant.yaml": DISTANT + more + named, "conf/server.properties": SERVER, **(files or {})}
        (folder / "site/conf").mkdir(parents=True)
        for name, text in files.items():
            (folder / "site" / name).write_text(text, newline=newline)
        return "site/distant.yaml"

    return write


def changed_files(answer):
    return sorted(line[4:].strip() for line in answer["diff"].splitlines() if line.startswith("+++ "))


def test_too_few_tasks_become_four(plan, folder):
    answer = plan(CASES / "mirror/too-few-tasks.yaml", "--set=expect={dr.keeps_up: true}", "--report=plan.html")
    assert answer["changes"] == [{"path": "dr.tasks", "from": 2, "to": 4}]
    assert (answer["feasible"], answer["settings"]["dr.tasks"], answer["metrics"]["dr.keeps_up"]) == (True, 4, True)
    assert answer["elsewhere"] == ["the mm2.properties of dr: primary->backup.tasks.max = 4"]

    # Each task's thread is busy for 8,750 x 100 us a second.
    assert answer["load_limit"]["works_at"] < 1 / 0.875 < answer["load_limit"]["fails_at"] < 1.3
    assert answer["next_bottleneck"]["cause"] == "task_thread"
    scaling = answer["scaling"]["dr"]
    assert scaling["rule_of_thumb"] == {"tasks": 12, "met": True, "verdict": "too_many"}
    capacity = {point["tasks"]: point["capacity"] for point in scaling["curve"]}
    assert [capacity[tasks] for tasks in (2, 3, 4, 5)] == pytest.approx([2e6, 3e6, 4e6, 4e6], rel=0.02)
    report = (folder / "plan.html").read_text()
    assert all(words in report for words in ("<svg", "rule of thumb", "primary-&gt;backup.tasks.max = 4"))


@pytest.mark.parametrize(
    ("more", "files", "newline", "changed", "line"),
    [
        (INLINE, None, "\n", ["distant.yaml"], "+    tasks: 1"),
        ("", {"mm2.properties": MM2}, "\r\n", ["mm2.properties"], "+A->B.producer.override.batch.size = "),
        (
            "",
            {"mm2.properties": MM2 + "B->A.enabled = true"},
            "\n",
            ["mm2.properties"],
            "+A->B.tasks.max = 1",  # The other flow keeps its two.
        ),
        (
            "",
            {"worker.properties": WORKER, "source.json": json.dumps({"name": "s", "config": CONNECTOR}, indent=2)},
            "\n",
            ["source.json"],
            '+    "producer.override.batch.size": "',
        ),
        ("", {"../mirror.yaml": STRIMZI}, "\n", ["mirror.yaml"], "+    -Xms: 2g"),
    ],
    ids=["inline", "properties", "two flows", "connector", "strimzi"],
)
def test_the_patched_files_give_the_planned_result(plan, distant, applied, more, files, newline, changed, line):
    scenario = distant(more + ("    flow: A->B\n" if "mm2.properties" in (files or {}) else ""), files, newline)
    answer = plan(scenario, "--seeds=2", "--diff=plan.diff")
    assert answer["before"]["metrics"]["dr.keeps_up"] is False
    assert {Path(name).name for name in changed_files(answer)} == {*changed, "server.properties"}
    assert (answer["sets"], answer["settings"]["dr.tasks"], answer["settings"]["dr.workers"]) == ([], 1, 1)
    assert line in answer["diff"]
    assert Path("plan.diff").read_bytes() == answer["diff"].encode()
    assert applied(answer, scenario) == answer["metrics"]


def test_what_no_file_can_take_is_left_to_set(plan, distant, applied):
    one_line = json.dumps(CONNECTOR)  # To change it would be to print its password.
    scenario = distant("", {"worker.properties": WORKER, "source.json": one_line})
    answer = plan(scenario, "--seeds=1", "--set=dr.tasks=2")
    assert changed_files(answer) == ["conf/server.properties", "distant.yaml"]
    assert answer["sets"] == ["dr.tasks=1"]
    assert 'site/source.json: "tasks.max": "1"' in answer["elsewhere"]
    assert applied(answer, scenario, "--set=dr.tasks=2") == answer["metrics"]


def test_a_long_fat_link_needs_sysctl(plan, distant):
    sets = ["--set=dr.site=west", "--set=wan.rtt=300ms", "--set=traffic.rate=9MB/s", "--set=duration=40s"]
    answer = plan(distant(), *sets, "--seeds=1")
    assert 'each broker of primary: sysctl -w net.ipv4.tcp_wmem="4096 16384 16777216"' in answer["elsewhere"]


def test_headroom_adds_to_the_load_and_stays_out_of_the_diff(plan, distant):
    busy = ["--set=wan.rtt=1ms", "--set=dr.costs.record=500us", "--set=load_factor=0.5", "--vary=dr.tasks=1..2"]
    scenario = distant()
    assert plan(scenario, *busy)["settings"] == {"dr.tasks": 1}
    answer = plan(scenario, *busy, "--headroom=50%")
    assert (answer["settings"], answer["diff"]) == ({"dr.tasks": 2}, "")
    assert answer["metrics"]["dr.offered"] == pytest.approx(2.25e6, rel=0.01)
    assert 1.5 < answer["load_limit"]["works_at"] < 8 / 3 < answer["load_limit"]["fails_at"]


@pytest.mark.parametrize(
    ("sets", "cause", "words"),
    [
        (["wan.bandwidth=2MB/s"], "link", "the link wan"),
        (["dr.costs.record=500us", "traffic.weights=[1, 9]"], "task_thread", "one hot partition, orders-1,"),
        (["expect={dr.latency_max: {max: 10 ms}}"], "link", "the link wan, whose round trip of 100 ms"),
        (["expect={dr.rpo_max: {max: 10 ms}}"], "link", "wanted at most 10 ms"),
        (["wan.max_window=64KiB"], "socket_window", "No socket buffer lifts wan.max_window"),
        (["dr.costs.record=1ms"], "task_thread", "more partitions once each task has only one"),
    ],
)
def test_with_no_plan_it_names_the_limit(plan, distant, sets, cause, words):
    answer = plan(distant(), *(f"--set={setting}" for setting in sets), status=1)
    assert (answer["feasible"], answer["settings"], answer["diff"]) == (False, {}, "")
    assert answer["limited_by"]["cause"] == cause
    assert words in answer["limited_by"]["reason"]
    assert (answer["limited_by"]["hot_partition"] is not None) == ("hot" in words)


def test_small_socket_buffers_are_named_and_a_wide_max_window_is_not(plan, distant):
    sets = ["--set=dr.producer.batch.size=500000", "--set=wan.max_window=64MiB"]
    limit = plan(distant(), *sets, "--vary=dr.tasks", status=1)["limited_by"]
    assert (limit["cause"], limit["hot_partition"]) == ("socket_window", None)
    assert "larger socket buffers" in limit["reason"]


def test_expectations_that_conflict_are_not_blamed_on_a_limit(plan, distant):
    words = [distant(), "--set=wan.rtt=1ms", "--set=dr.costs.record=500us", "--vary=dr.tasks"]
    limit = plan(*words, "--set=expect={dr.keeps_up: true, dr.bottleneck: task_thread}", status=1)["limited_by"]
    assert limit["cause"] == "conflict"
    assert all(metric in limit["reason"] for metric in ("dr.keeps_up", "dr.bottleneck"))
    assert plan(*words, "--set=expect={dr.duplicated: 7}", status=1)["limited_by"]["cause"] == "unknown"


@pytest.mark.parametrize("kind", ["worker_crash", "worker_freeze"])
def test_a_fault_on_an_idle_worker_proves_nothing(plan, distant, kind):
    sets = ["wan.rtt=1ms", "traffic.rate=100kB/s", "dr.workers=2", f"faults.c={{kind: {kind}, where: dr/2, at: 4 s}}"]
    words = [distant(), *(f"--set={setting}" for setting in sets), "--vary=dr.tasks", "--vary=dr.workers=2,3"]
    answer = plan(*words, "--set=expect={dr.rpo_max: {max: 5 s}}", status=1)
    assert answer["metrics"]["dr.rpo_max"] > 5

    answer = plan(*words, "--set=dr.tasks=1", "--set=expect={dr.rpo_max: {max: 5 s}}", status=1)
    assert answer["before"]["metrics"]["dr.rpo_max"] < 5 < answer["metrics"]["dr.rpo_max"]


def test_a_lone_task_does_not_pass_by_the_luck_of_the_leader(plan, distant):
    sets = ["wan.rtt=1ms", "traffic.rate=100kB/s", "dr.workers=2", "duration=60s"]
    sets += ["faults.c={kind: worker_crash, where: dr/2, at: 4 s}", "expect={dr.rpo_max: {max: 30 s}}"]
    words = [distant(), *(f"--set={setting}" for setting in sets), "--vary=dr.tasks", "--seeds=1"]
    assert plan(*words, status=1)["metrics"]["dr.rpo_max"] > 50

    answer = plan(*words, "--set=dr.worker.scheduled.rebalance.max.delay.ms=10000")
    assert answer["settings"] == {"dr.tasks": 1}
    assert answer["spread"]["dr.rpo_max"]["low"] < 1
    assert 17 < answer["spread"]["dr.rpo_max"]["high"] < 30


# A task copies 1,000 records a second. Six seconds of 900 take one task 54 s to work off, and two tasks 5 s.
PAUSED = ["wan.rtt=1ms", "dr.tasks=1", "dr.costs.record=1ms", "dr.consumer.max.poll.records=50", "drain=60s"]
PAUSED += ["traffic.rate=900 records/s", "faults.pause={kind: worker_freeze, where: dr/1, at: 3 s, for: 6 s}"]


def test_a_recovery_that_needs_the_loads_to_end_is_none(plan, distant):
    words = [distant(), *(f"--set={setting}" for setting in PAUSED), "--seeds=1"]
    answer = plan(*words, "--set=expect={dr.recovery_time: {max: 20 s}}", "--vary=dr.tasks")
    assert answer["before"]["metrics"]["dr.recovery_time"] < 20
    assert answer["settings"] == {"dr.tasks": 2}
    assert any("if the loads go on while it recovers: try --set duration=30s" in one for one in answer["cautions"])

    answer = plan(*words, "--set=expect={dr.recovery_time: {max: 90 s}}", "--vary=dr.tasks")
    assert answer["settings"] == {"dr.tasks": 1}
    assert 40 < answer["spread"]["dr.recovery_time"]["high"] < 60


def test_the_burst_after_a_fault_is_not_taken_for_keeping_up(plan):
    sets = ["expect={dr.keeps_up: true}", "traffic.rate=185records/s"]
    sets += ["faults={cut: {kind: link_cut, where: wan, at: 10 s, for: 15 s}}"]
    answer = plan(ROOT / "examples/orders.yaml", *(f"--set={one}" for one in sets), "--vary=dr.tasks", "--seeds=1")
    assert answer["before"]["metrics"]["dr.keeps_up"] is True
    assert answer["settings"] == {"dr.tasks": 2}


def test_a_source_that_cannot_take_the_load_is_the_limit(plan, distant):
    words = [distant(), "--set=wan.rtt=1ms", "--set=primary.host.disk=2MB/s"]
    limit = plan(*words, "--vary=dr.tasks", status=1)["limited_by"]
    assert (limit["cause"], limit["resource"]) == ("disk", "the disk of primary/1")
    assert "cannot take its load of 3 MB/s" in plan(*words, "--estimate")["warnings"][-1]

    answer = plan(*words, "--set=traffic.rate=1MB/s", "--vary=dr.tasks", "--seeds=1")
    assert answer["load_limit"]["works_at"] < 2.1 < answer["load_limit"]["fails_at"] + 0.1
    assert answer["next_bottleneck"]["resource"] == "the disk of primary/1"


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        (["expect={dr.recovery_time: {max: 1 min}}"], "no_fault"),
        (["faults.cut={kind: link_cut, where: wan, at: 4 s, for: 1 min}"], "short_run"),
    ],
)
def test_a_scenario_that_cannot_show_its_goal_is_not_blamed_on_a_limit(plan, distant, sets, cause):
    words = [distant(), "--set=traffic.rate=100kB/s", *(f"--set={setting}" for setting in sets)]
    assert plan(*words, "--vary=dr.tasks", status=1)["limited_by"]["cause"] == cause


def test_the_estimate_warns_of_an_outage_that_outlasts_retention(plan, distant):
    words = [distant(), "--set=primary.config.log.retention.ms=60000", "--estimate"]
    assert "orders keeps them for 60 s" in plan(*words, "--outage=1h")["warnings"][-1]
    assert not any("keeps them" in warning for warning in plan(*words, "--outage=50s")["warnings"])


def test_it_says_when_a_fault_sets_the_fewest_workers(plan, distant):
    sets = ["wan.rtt=1ms", "traffic.rate=100kB/s", "dr.workers=3"]
    sets += ["faults.c={kind: worker_freeze, where: dr/3, at: 2 s, for: 1 s}"]
    answer = plan(distant(), *(f"--set={setting}" for setting in sets), "--vary=dr.workers", "--seeds=1")
    assert answer["settings"] == {"dr.workers": 3}
    assert "dr was not tried with fewer than 3 workers, because the fault c names worker 3." in answer["cautions"]


def test_a_narrow_miss_is_tried_with_each_free_setting_at_its_ends(plan, folder):
    (folder / "narrow.yaml").write_text(NARROW)
    assert plan("narrow.yaml", "--seeds=1")["settings"]["dr.tasks"] == 3


def test_a_plan_that_falls_behind_has_no_load_limit(plan, distant):
    answer = plan(distant(), "--set=expect={dr.lost: 0}", "--vary=dr.tasks", "--seeds=1")
    assert (answer["metrics"]["dr.keeps_up"], answer["load_limit"], answer["next_bottleneck"]) == (False, None, None)
    assert any("already falling behind" in caution for caution in answer["cautions"])


def test_a_diff_replaces_only_a_diff(plan, distant):
    scenario = distant()
    error = plan(scenario, "--diff=site/conf/server.properties", status=2)["error"]
    assert "would overwrite" in error["cause"]
    assert Path("site/conf/server.properties").read_text() == SERVER

    Path("old.patch").write_text("old")
    answer = plan(scenario, "--set=traffic.rate=10kB/s", "--vary=dr.tasks", "--seeds=1", "--diff=old.patch")
    assert Path("old.patch").read_text() == answer["diff"]


def test_retries_never_come_without_what_keeps_order(plan):
    case = CASES / "cdc/constant-backoff.yaml"
    old = ["capture.client=java-2.0", "capture.producer={acks: all}", "expect={capture.failures: 0}"]
    answer = plan(case, *(f"--set={setting}" for setting in old))
    assert answer["before"]["metrics"]["capture.failures"] == 1
    assert answer["settings"] == {"capture.producer.enable.idempotence": "true"}
    assert (answer["metrics"]["capture.reordered"], answer["cautions"]) == (0, [])

    asked = plan(case, *(f"--set={setting}" for setting in old), "--vary=capture.producer.retries=0..1000")
    assert "can now reorder" in asked["cautions"][0]


@pytest.mark.parametrize(
    ("words", "place", "cause"),
    [
        (["--vary=dr.taks=1..4"], "--vary dr.taks", "taks"),
        (["--vary=dr.producer.lingr.ms=1..4"], "--vary dr.producer.lingr.ms", "would change nothing"),
        (["--vary=rd.tasks"], "--vary rd.tasks", "no key or name 'rd'"),
        (["--vary=dr.tasks=8..2"], "--vary dr.tasks", "not a range"),
        (["--vary=dr.tasks=few,many"], "--vary dr.tasks", "few"),
        (["--vary=dr.host.heap=1..8GiB"], "--vary dr.host.heap", "not a range"),
        (["--vary=dr.host.cores"], "--vary dr.host.cores", "no values are known"),
        (["--vary=dr.tasks", "--vary=dr.connector.tasks.max=1,2"], "--vary dr.tasks", "twice"),
        (["--vary=traffic.rate=1MB/s..2MB/s"], "--vary traffic.rate", "part of the question"),
        (["--headroom=20"], "--headroom", "several things"),
        (["--headroom=-5%"], "--headroom", "negative"),
        (["--seeds=0"], "--seeds", "0"),
        (["--diff=no/such/plan.diff"], "--diff", "no/such"),
        (["--estimate", "--seeds=2"], "command line", "--estimate makes none"),
        (["--set=pipelines={}", "--set=expect={}"], "tiny.yaml", "no pipeline"),
    ],
)
def test_bad_input_is_refused(plan, words, place, cause):
    error = plan("tiny.yaml", *words, status=2)["error"]
    assert error["file"] == place
    assert cause in error["cause"]


def test_the_estimate_agrees_with_the_simulation(program):
    """The first 20 of the 200 scenarios in docs/plan.md."""
    spec = importlib.util.spec_from_file_location("check_estimate", ROOT / "scripts/check_estimate.py")
    check = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(check)
    comparisons = check.compare_all(program, range(2001, 2021))
    outliers = [one for one in comparisons if not one.agrees]
    assert len(outliers) <= 3, outliers
    assert len({one.simulated_cause for one in comparisons}) >= 4


def test_a_producer_that_oversleeps_once_the_loads_end_is_warned_of_with_the_cure(plan):
    freeze = "faults.crash={kind: broker_freeze, where: backup/1, at: 100 s, for: 90 s}"
    sets = [freeze, "expect={dr.rpo_max: {max: 35 s}}", "traffic.rate=50kB/s", "tick=50ms"]
    words = ["broker-crash", *(f"--set={one}" for one in sets), "--seeds=1", "--vary=dr.tasks=1,2"]
    (warning,) = (one for one in plan(*words, status=1)["warnings"] if "slept past" in one)
    assert plan(*words, "--set", warning.rpartition("--set ")[2])["feasible"]
