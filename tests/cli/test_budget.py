import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
KINDS = ["leader_change", "broker_crash", "broker_freeze", "under_min_isr", "link_cut"]
MIRROR = "clusters=A,B A->B.enabled=true A->B.topics=orders A->B.topics.exclude=.*records"
CAPTURE = """version: 1
duration: 1 min
clusters:
  main: {brokers: 3, kafka: "2.8", topics: {rows: {count: 2, partitions: 2, replication_factor: 3}}}
loads:
  changes: {into: capture, rate: 50 records/s, record_size: 1 kB}
pipelines:
  capture: {kind: cdc, to: main/rows-*, client: java-3.6, producer: {retries: 20}}
faults:
  stop: {kind: worker_crash, where: capture/1, at: 1 s}
"""


def write(lines):
    Path("my.properties").write_text("\n".join([*lines.split(), ""]))
    return "my.properties"


@pytest.fixture
def budget(mirrorlab):
    def run(lines, client, *words, status=0):
        seeds = [] if "--seeds" in words else ["--seeds", "2"]
        done = mirrorlab("budget", write(lines), "--client", client, "--json", *seeds, *words)
        assert done.returncode == status, done.stderr
        return json.loads(done.stdout)

    return run


def check(answer, kind, low, high, cause):
    survival = answer["survives"][kind]
    assert low <= survival["seconds"] <= high
    assert (survival["limited_by"], survival["at_least"]) == (cause, cause is None)


def changes(answer):
    return {change["key"]: change["value"] for change in answer["survive"]["changes"]}


def test_a_constant_backoff_keeps_the_first_rule_only_against_error_replies(budget):
    answer = budget("retries=150 retry.backoff.ms=300", "java-3.6")
    assert answer["rules"] == {"retries_x_backoff": 45.0, "delivery_timeout": 120.0}
    assert list(answer["survives"]) == KINDS
    check(answer, "leader_change", 44.4, 45.1, "retries")
    check(answer, "under_min_isr", 44.4, 45.1, "retries")
    check(answer, "broker_crash", 117, 120, "delivery_timeout")
    check(answer, "broker_freeze", 89, 120, "delivery_timeout")
    for survival in answer["survives"].values():
        assert not any(survival[harm] for harm in ("can_duplicate", "can_reorder", "can_lose"))


@pytest.mark.parametrize(
    ("lines", "client", "kind", "low", "high", "cause"),
    [
        # The real 3.8.0 client gave up after 5.0 s and after 6.7 s; the leader must be known one back-off sooner.
        ("retries=5 retry.backoff.ms=3000", "java-3.8", "leader_change", 3.9, 5.03, "retries"),
        ("retries=10", "java-3.8", "under_min_isr", 6, 6.97, "retries"),
        ("retries=10", "java-3.6", "under_min_isr", 0.9, 1.04, "retries"),
        # A dead or silent leader costs one retry, and the usual failover does not cut the outage short.
        ("retries=1", "java-3.8", "broker_crash", 20, 20, None),
        ("retries=1 request.timeout.ms=3000", "java-3.8", "broker_freeze", 20, 20, None),
        (
            "retries=1 delivery.timeout.ms=15000 request.timeout.ms=3000",
            "java-3.8",
            "broker_crash",
            13,
            15,
            "delivery_timeout",
        ),
        # With no retry to spare, a request in flight decides.
        ("retries=0 acks=1", "java-3.8", "broker_crash", 0, 0, "retries"),
        ("retries=0", "librdkafka-2.0", "broker_crash", 0, 0, "retries"),
        ("retries=0", "librdkafka-2.0", "leader_change", 20, 20, None),
        # A batch waits for a silent leader's answer until it expires, however soon another takes over.
        ("delivery.timeout.ms=30000", "java-3.9", "broker_freeze", 0, 0, "delivery_timeout"),
        (
            "message.timeout.ms=6000 request.timeout.ms=1000",
            "librdkafka-2.0",
            "broker_freeze",
            0,
            0,
            "delivery_timeout",
        ),
        # The wait to reconnect outlasts a broker that is down for 7 s.
        ("message.timeout.ms=8000", "librdkafka-2.0", "broker_crash", 1, 6.99, "delivery_timeout"),
        (
            "message.timeout.ms=8000 reconnect.backoff.max.ms=500",
            "librdkafka-2.0",
            "broker_crash",
            6,
            8,
            "delivery_timeout",
        ),
        # The queue holds 10 s, and goes on filling until the client tries the link again.
        ("queue.buffering.max.messages=2000", "librdkafka-2.3", "leader_change", 8.5, 10, "buffer"),
        ("queue.buffering.max.messages=2000", "librdkafka-2.3", "link_cut", 3, 8, "buffer"),
    ],
)
def test_known_cases(budget, lines, client, kind, low, high, cause):
    check(budget(lines, client, "--limit", "20s"), kind, low, high, cause)


def test_a_client_without_a_delivery_timeout_has_no_second_rule(budget):
    assert budget("", "java-2.0", "--limit", "1s")["rules"] == {"retries_x_backoff": 0.0, "delivery_timeout": None}


@pytest.mark.parametrize("seed", ["1", "2", "3"])
def test_one_seed_is_enough_to_catch_a_request_in_flight(budget, seed):
    answer = budget("enable.idempotence=false", "java-3.9", "--limit", "40s", "--seeds", "1", "--seed", seed)
    assert [kind for kind in KINDS if "can_duplicate" not in answer["survives"][kind]["seen"]] == []


def test_surviving_by_losing_records_is_not_called_safe(budget, mirrorlab):
    answer = budget("acks=1", "java-3.9", "--limit", "5s")
    assert all(survival["can_lose"] for survival in answer["survives"].values())
    assert "can_lose" in answer["survives"]["broker_crash"]["seen"]
    assert "NOT SAFE" in mirrorlab("budget", "my.properties", "--client", "java-3.9", "--limit", "5s").stdout


def test_with_no_acknowledgements_order_is_not_promised(budget):
    answer = budget("acks=0", "java-3.9", "--limit", "1s")
    assert all(survival["can_reorder"] and survival["can_lose"] for survival in answer["survives"].values())


def test_a_full_buffer_ends_a_java_producer_when_it_has_blocked_for_long_enough(budget):
    answer = budget("buffer.memory=1000000 max.block.ms=4000", "java-3.9", "--limit", "20s")
    check(answer, "leader_change", 7.5, 9, "buffer")


def test_a_mirror_with_connects_defaults_outlasts_the_search_whatever_its_filter(budget):
    answer = budget(MIRROR, "java-3.9", "--limit", "5s", "--survive", "3min")
    for kind in KINDS:
        check(answer, kind, 180, 180, None)
    assert answer["survive"] == {"seconds": 180, "met": True, "changes": []}
    assert answer["warnings"] == []


def test_skipping_records_is_not_surviving(budget):
    lines = f"{MIRROR} A->B.errors.tolerance=all B.producer.retries=10"
    check(budget(lines, "java-3.6", "--limit", "5s"), "leader_change", 0.8, 1.1, "retries")


@pytest.mark.parametrize(
    ("lines", "client", "expected"),
    [
        ("retries=10", "java-3.6", {"retries": "150"}),
        ("retries=0 acks=all", "java-2.8", {"retries": "150", "enable.idempotence": "true"}),
        ("retries=0 acks=1", "java-2.8", {"retries": "150", "max.in.flight.requests.per.connection": "1"}),
        # After 11 s of a cut link, TCP's next attempt to connect is over 4 s away.
        ("delivery.timeout.ms=15000 socket.timeout.ms=1000", "librdkafka-2.3", {"delivery.timeout.ms": "20000"}),
        (f"{MIRROR} B.producer.retries=10", "java-3.6", {"A->B.producer.override.retries": "150"}),
    ],
)
def test_the_smallest_change_meets_the_goal(budget, lines, client, expected):
    words = ["--limit", "1s", "--survive", "11s"]
    assert changes(budget(lines, client, *words, status=1)) == expected
    changed = " ".join([lines, *(f"{key}={value}" for key, value in expected.items())])
    assert budget(changed, client, *words)["survive"]["met"]


def test_new_retries_do_not_cost_order(budget):
    answer = budget("retries=0 enable.idempotence=false", "java-3.9", "--limit", "1s", "--survive", "1s", status=1)
    assert changes(answer)["enable.idempotence"] == "true"


def test_it_says_when_no_change_helps(mirrorlab):
    words = ["tiny.yaml", "--set", "dr.host.heap=201MiB", "--limit", "1s", "--survive", "30s", "--seeds", "1", "--json"]
    done = mirrorlab("budget", *words)
    answer = json.loads(done.stdout)
    assert done.returncode == 1
    assert answer["survives"]["leader_change"]["limited_by"] == "heap"
    assert answer["survive"] == {"seconds": 30, "met": False, "changes": None}


def test_the_summary_flags_a_rule_that_promises_too_much(mirrorlab):
    file = write("retries=5 retry.backoff.ms=3000")
    done = mirrorlab("budget", file, "--client", "java-3.9", "--limit", "10s", "--survive", "8s")
    rows = {line.split()[0]: line for line in done.stdout.splitlines() if ") " in line and "(when" not in line}
    assert done.returncode == 1
    assert done.stdout.startswith("8 s NOT MET")
    assert "15 s !" in rows["leader_change"]
    assert "!" not in rows["broker_crash"]
    assert "  # in place of my.properties:1\n  retries=10\n" in done.stdout
    assert done.stderr.startswith("warning: my.properties:2:")
    assert max(map(len, done.stdout.splitlines())) <= 100


def test_a_scenario_gives_the_surroundings_but_not_its_faults(mirrorlab):
    Path("capture.yaml").write_text(CAPTURE)
    done = mirrorlab("budget", "capture.yaml", "--limit", "12s", "--survive", "4s", "--seeds", "2", "--json")
    answer = json.loads(done.stdout)
    check(answer, "leader_change", 1.8, 2.1, "retries")
    check(answer, "link_cut", 12, 12, None)
    assert changes(answer) == {"capture.producer.retries": "50"}


def test_a_file_replaces_the_scenarios_own_even_of_the_same_name(mirrorlab, folder):
    (folder / "new").mkdir()
    (folder / "new/tiny.properties").write_text("clusters=A,B\nA->B.enabled=true\nB.producer.retries=10\n")
    words = ["--scenario", "../tiny.yaml", "--client", "java-3.6", "--limit", "3s", "--seeds", "2", "--json"]
    done = mirrorlab("budget", "tiny.properties", *words, cwd=folder / "new")
    check(json.loads(done.stdout), "leader_change", 0.8, 1.2, "retries")


@pytest.mark.parametrize(
    ("lines", "words", "place", "text"),
    [
        ("retries=3", [], ("command line", None), "--client"),
        ("acks=1 retries=many", ["--client", "java-3.9"], ("my.properties", 2), "retries"),
        ("acks=1 enable.idempotence=true", ["--client", "java-3.9"], ("my.properties", 1), "does not start"),
        ("colour=red", ["--client", "java-3.9"], ("my.properties", None), "producer's"),
        ("compression.type=lz4 log.dirs=/data", ["--client", "java-3.9"], ("my.properties", 2), "broker"),
        ("max.request.size=500", ["--client", "java-3.9"], ("my.properties", None), "no outage"),
        (f"{MIRROR} B->A.enabled=true", ["--client", "java-3.9"], ("my.properties", None), "--flow"),
        (MIRROR, ["--client", "java-3.9", "--flow", "A->C"], ("--flow", None), "A->B"),
        ("", ["--client", "java-3.9", "--flow", "A->B"], ("--flow", None), "mirror"),
        ("", ["--client", "jav"], ("--client", None), "java-"),
        ("", ["--client", "java-3.9", "--survive", "90"], ("--survive", None), "unit"),
        ("", ["--client", "java-3.9", "--rate", "0"], ("--rate", None), "record"),
        ("", ["--client", "java-3.9", "--seeds", "0"], ("--seeds", None), "1"),
        ("", ["--client", "java-3.9", "--set", "seed=2"], ("--set", None), "--scenario"),
        (MIRROR, ["--scenario", "tiny.yaml", "--rtt", "1ms"], ("--rtt", None), "--set"),
        (MIRROR, ["--scenario", "tiny.yaml", "--pipeline", "x"], ("tiny.yaml", None), "dr"),
    ],
)
def test_bad_input_is_placed_in_what_the_user_wrote(mirrorlab, lines, words, place, text):
    done = mirrorlab("budget", write(lines), *words, "--json")
    error = json.loads(done.stdout)["error"]
    assert done.returncode == 2
    assert (error["file"], error["line"]) == place
    assert text in error["cause"] + error["fix"]


def test_the_page_on_retries_is_not_stale(program):
    environment = {**os.environ, "MIRRORLAB_BIN": str(program.parent)}
    command = [ROOT / "scripts/retry-table", "--check"]
    done = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr


def summary(mirrorlab, lines, client, *words):
    done = mirrorlab("budget", write(lines), "--client", client, "--seeds", "1", "--limit", "30s", *words)
    return done.returncode, " ".join(done.stdout.split())


def test_a_mirror_that_hangs_misses_the_goal_until_its_requests_time_out(mirrorlab):
    status, text = summary(mirrorlab, MIRROR, "java-2.8", "--survive", "30s")
    assert status == 1
    assert "NOT MET: my.properties on java-2.8 can hang after a broker_freeze" in text
    assert "(silent leader) HANGS" in text
    (line,) = [word for word in text.split() if word.endswith("request.timeout.ms=30000")]
    assert summary(mirrorlab, f"{MIRROR} {line}", "java-2.8", "--survive", "30s")[0] == 0


def test_a_leader_that_stays_silent_is_not_called_a_brief_outage(mirrorlab):
    _, text = summary(mirrorlab, "retries=150 retry.backoff.ms=300", "librdkafka-2.3", "--rate", "5000 records/s")
    assert text.count("if a leader stays silent, however fast the failover") == 2
    assert "briefest" not in text


def test_a_load_that_is_not_carried_comes_first_and_misses_the_goal(mirrorlab):
    status, text = summary(mirrorlab, "retries=150", "java-3.9", "--rate", "2MB/s", "--rtt", "70ms", "--survive", "1s")
    assert status == 1
    assert "NOT MET: my.properties on java-3.9 cannot carry this load" in text


def test_a_file_that_sets_nothing_is_warned_of(budget, mirrorlab):
    assert "only defaults apply" in budget("#retries=1", "java-3.9", "--limit", "1s")["warnings"][0]
    Path("s.yaml").write_text(CAPTURE)
    assert "only defaults apply" in mirrorlab("run", "s.yaml", "--set", "capture.config_file=my.properties").stderr


@pytest.mark.parametrize(
    ("lines", "change", "says"),
    [
        (MIRROR, "main.config_file=my.properties", "(an mm2.properties), not a broker's"),
        (MIRROR, "capture.config_file=my.properties", "(an mm2.properties), not a producer's"),
        ("broker.id=1", "capture.config_file=my.properties", "a broker, not a producer's"),
        ("", "stop={kind: leader_change, where: main/rows-1, at: 1 s, for: 5 s}", "use `propagation`"),
    ],
)
def test_a_scenario_refuses_what_is_meant_for_something_else(mirrorlab, lines, change, says):
    write(lines)
    Path("s.yaml").write_text(CAPTURE)
    done = mirrorlab("run", "s.yaml", "--set", change)
    assert done.returncode == 2
    assert says in " ".join(done.stderr.split())
