"""Holds docs/limits.md against the program: just past each figure there, input is refused with that figure."""

import functools
import json
import os
import re
import resource
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs/limits.md").read_text().split("\n## ")[1]
FIGURES = dict(re.findall(r"^\| (.+) \| (\d.*) \|$", PAGE, re.MULTILINE))

MIB = 2**20
MIRROR = "clusters=A,B\nA->B.enabled=true\n"
MM2 = "{kind: mirror, from: primary, to: backup, site: west}"
LOAD = "{into: primary/orders, rate: 1 kB/s, record_size: 1 kB}"
CUT = "{kind: link_cut, where: wan, at: 1 s, for: 1 ms, every: 1 ms, times: %d}"
MOVE = "{kind: leader_change, where: primary, at: 1 s, every: 1 ms, times: %d}"


@pytest.fixture(scope="session")
def is_sanitized(program):
    return b"libasan" in subprocess.check_output(["ldd", program]) or b"__asan_init" in program.read_bytes()


@pytest.fixture
def capped(mirrorlab, is_sanitized):
    """Runs the program with little memory and CPU time. The address sanitizer reserves terabytes, so it gets those."""

    def run(*words, memory=1024 * MIB):
        def cap():
            resource.setrlimit(resource.RLIMIT_CPU, (200 if is_sanitized else 20,) * 2)
            if not is_sanitized:
                resource.setrlimit(resource.RLIMIT_AS, (memory, memory))

        return mirrorlab(*words, preexec_fn=cap)

    return run


@pytest.fixture
def no_engine(monkeypatch):
    """A scenario that is accepted then ends with status 3."""
    monkeypatch.setenv("MIRRORLAB_ENGINE", "absent")


def file(name, text):
    Path(name).write_text(text)
    return name


def sparse(name, size):
    with open(name, "wb") as stream:
        stream.truncate(size)
    return name


def pipe(name):
    os.mkfifo(name)
    return name


def run(*settings, scenario="tiny.yaml"):
    return ["run", scenario, *(f"--set={setting}" for setting in settings)]


spark = functools.partial(run, "drain=0s", scenario="spark-too-few-slots")
xdr = functools.partial(run, scenario="xdr-link-down")


def each(form, count, between=", "):
    return between.join(form.replace("#", str(index)) for index in range(count))


def many(form, count):
    return f"{{{each(form, count)}}}"


def partitions(count):
    return f"primary.topics.orders.partitions={count}"


def table(text):
    return run(f"primary.topics_file={file('t.csv', text)}")


def saved(text):
    return ["compare", "tiny.yaml", "--live", file("r.json", text)]


def nested(levels):
    return "[" * levels + "]" * levels


def aliases(levels):
    doubled = (f"a{level + 1}: &a{level + 1} [*a{level}, *a{level}]\n" for level in range(levels))
    return f"a0: &a0 {'x' * MIB}\n" + "".join(doubled)


def sweep(*options):
    return ["sweep", "tiny.yaml", *options]


# By the start of a row: commands that go past its figure, of which `n` is the number plus 1.
PAST = {
    "A file, pipe": [
        lambda n: run(scenario=sparse("big", (n - 1) * MIB + 1)),
        lambda _: run(scenario="/dev/zero"),
        lambda _: run("primary.config_file=/dev/zero"),
        lambda _: run("primary.topics_file=/dev/zero"),
        lambda _: run("costs.preset=/dev/zero"),
        lambda _: ["check", "/dev/zero"],
        lambda _: ["init", "/dev/zero"],
        lambda _: ["budget", "/dev/zero"],
        lambda _: ["calibrate", "/dev/zero"],
        lambda _: ["replicate", "/dev/zero"],
        lambda _: ["compare", "tiny.yaml", "--live=/dev/zero"],
    ],
    "The wait": [lambda _: ["check", pipe("mm2.properties")]],
    "All files": [lambda n: run(f"primary.config_file=[{each(file('c', '#' * MIB), n)}]")],
    "A YAML or JSON": [
        lambda n: run(scenario=file("s.yaml", "#" * ((n - 1) * MIB + 1))),
        lambda n: ["check", file("c.json", "{}" + " " * (n - 1) * MIB)],
    ],
    "YAML with": [lambda _: run(scenario=file("s.yaml", aliases(25)))],
    "Levels": [
        lambda n: run(f"faults={nested(n + 1)}"),
        lambda n: ["check", file("c.json", '{"a": ' + nested(n - 1) + "}")],
        lambda _: saved('{"a": ' + nested(10**6) + ', "b": 1}'),
    ],
    "Keys in a map": [
        lambda n: ["check", file("c.json", many('"k": 1', n))],
        lambda n: ["check", file("c.yaml", "apiVersion: v1\ndata: " + many("k: 1", n))],
        lambda n: saved(many('"#": 1', n)),
    ],
    "Documents": [lambda n: ["check", file("c.yaml", "apiVersion: v1\n---\n" * n)]],
    "Lines": [
        lambda n: run(f"dr.config_file={file('c', chr(10) * n)}"),
        lambda _: xdr(f"ship.config_file={file('c', 'a 1' + chr(10) * 8 * MIB)}"),
        lambda n: ["check", file("c.properties", "a=1\r" * n)],
        lambda n: ["init", file("c.properties", "a=1\n" * n)],
        lambda n: ["budget", file("c.conf", "a=1\n" * n)],
    ],
    "Settings in a map": [
        lambda n: run("dr.producer=" + many("k#: 1", n)),
        lambda n: run("primary.config_file=" + file("c", each("k#=1", n, "\n"))),
        lambda n: run("dr.config_file=" + file("c", each("k#=1", n, "\n"))),
        lambda n: ["budget", file("c.properties", each("k#=1", n, "\n"))],
        lambda n: ["init", file("c.properties", MIRROR + each("k#=1", n, "\n"))],
    ],
    "Settings in a file": [lambda n: ["check", file("c.properties", MIRROR + each("k#=1", n - 2, "\n"))]],
    "Flows": [
        lambda n: [
            "check",
            file(
                "c",
                f"clusters={each('c#', 50)}\n"
                + "".join(f"c{i % 25}->c{25 + i // 25}.enabled=true\n" for i in range(n)),
            ),
        ]
    ],
    "Clusters in": [lambda n: run("dr.config_file=" + file("c", f"clusters={each('c#', n)}\nc0->c1.enabled=true"))],
    "Rows of CSV": [lambda n: table("a\n" * n)],
    "Columns": [lambda n: table("," * (n - 1))],
    "Rows of measurements": [
        lambda n: ["calibrate", file("m.csv", "records,bytes,polls,requests,cpu\n" + "1,1,1,1,1\n" * n)]
    ],
    "`duration`": [lambda n, key=key: run(f"{key}={n}d") for key in ("duration", "drain", "tick")],
    "Any other time": [lambda n: run(f"crash.for={n}d")],
    "Ticks in `duration` and": [lambda n: run("tick=1ms", "drain=0s", f"duration={n}ms")],
    "Ticks in `duration` times": [lambda n: run(partitions(10**4), "tick=1ms", f"duration={n // 10**4 + 1}ms")],
    "Characters in a name": [lambda n: run(f"loads.{'a' * n}={LOAD}")],
    "Sites": [lambda n: run("clusters=" + many("c#: {brokers: 1}", n))],
    "Loads or": [lambda n: run("loads=" + many("l#: {}", n))],
    "Brokers of": [lambda n: run(f"primary.brokers={n}"), lambda n: run(f"dr.workers={n}")],
    "Brokers and": [
        lambda n: run(*(f"clusters.c{i}={{site: east, brokers: 1000}}" for i in range(9)), f"dr.workers={n - 9006}")
    ],
    "Cores": [lambda n: run(f"dr.host.cores={n}")],
    "Tasks": [
        lambda n: run(f"dr.tasks={n}"),
        lambda n: run(partitions(n), "dr.connector.tasks.max=2000000000"),
        lambda n: spark(f"job.receivers={n}"),
        lambda n: spark(f"job.config.spark.default.parallelism={n}"),
    ],
    "Partitions of all": [lambda n: run(partitions(n // 2 + 1)), lambda n: run(f"primary.topics.orders.count={n}")],
    "Replicas of": [lambda n: run("primary.brokers=99", f"primary.topics.orders.replication_factor={n}")],
    "Replicas in": [
        lambda n: run("primary.brokers=30", f"primary.topics.e={{partitions: {n // 30}, replication_factor: 30}}")
    ],
    "Partitions, once for each pipeline": [
        lambda n: run(partitions(n // 20 + 1), "pipelines=" + many(f"p#: {MM2}", 20))
    ],
    "Partitions, once for each load": [lambda n: run(partitions(n // 100 + 1), "loads=" + many(f"l#: {LOAD}", 100))],
    "The `config`": [
        lambda n: run(f"primary.topics.e={{count: {n * 16}, config: {{retention.ms: {'0' * (MIB // 16)}1}}}}")
    ],
    "A record": [lambda n: run(f"traffic.record_size={n}GiB")],
    "A load's rate": [lambda n: run(f"traffic.rate={n}TB/s")],
    "A load's backlog": [lambda n: run(f"traffic.backlog={n}TB")],
    "What all loads": [lambda n: run("traffic.rate=1TB/s", f"duration={n}s")],
    "Repeats": [
        lambda n: run("crash=" + CUT % n),
        lambda n: run("crash.for=1ms", "crash.every=1ms", f"duration={n + 3000}ms"),
    ],
    "Faults in all": [lambda n: run("faults=" + many("f#: " + CUT % (n // 20 + 1), 20))],
    "Those times": [lambda n: run(partitions(n // 10**5 + 1), "crash=" + MOVE % 10**5)],
    "Spark's batches in": [lambda n: spark("job.batch_interval=1ms", f"duration={n}ms")],
    "Spark's batches times": [
        lambda n: spark("kafka.topics.clicks.partitions=1000", f"duration={2 * (n // 1000 + 1)}s")
    ],
    "XDR's nodes": [lambda n: xdr(f"ship.workers={n}")],
    "XDR's destinations": [lambda n: xdr("ship.destinations=" + many("d#: {site: west}", n))],
    "`xdr-read-threads`": [
        lambda n: xdr(f"ship.config.xdr-read-threads={n}"),
        lambda n: xdr(f"ship.config.dc-connections={n}"),
    ],
    "XDR's connections": [lambda n: xdr("ship.workers=100", f"ship.config.dc-connections={n // 200 + 1}")],
    "XDR's groups": [lambda n: xdr("ship.workers=100", f"ship.config.xdr-read-threads={n // 800 + 1}")],
    "Steps": [
        lambda _: run("dr.connector.topics=" + "(.?){1000}" * 20),
        lambda _: run("dr.connector.topics=" + ",".join(letter + ".{1000}" for letter in "abcdefghijklmnopqrst")),
    ],
    "Characters in a glob": [lambda n: run("traffic.into=primary/" + "*" * n)],
    "Runs": [
        lambda n: sweep(f"--seeds={n}"),
        lambda _: sweep(*(f"--vary=dr.producer.k{axis}={each('#', 100)}" for axis in range(20))),
    ],
    "Cells": [lambda _: sweep("--seeds=100000", "--set=pipelines=" + many(f"p#: {MM2}", 20), "--set=expect={}")],
    "A sweep's file": [lambda n: sweep("--seeds=2", "--out", sparse("rows.csv", (n - 1) * MIB + 1))],
    "`sweep --jobs`": [lambda n: sweep("--seeds=2", f"--jobs={n}")],
    "`budget --seeds`": [lambda n, name=name: [name, "tiny.yaml", f"--seeds={n}"] for name in ("budget", "compare")],
    "`budget --limit`": [lambda n: ["budget", "tiny.yaml", f"--limit={n}d"]],
    "`plan --seeds`": [lambda n: ["plan", "tiny.yaml", f"--seeds={n}"]],
    "Values listed": [lambda n: ["plan", "tiny.yaml", f"--vary=dr.producer.linger.ms={each('#', n)}"]],
}


@pytest.mark.usefixtures("no_engine")
@pytest.mark.parametrize("row", FIGURES)
def test_past_a_limit_input_is_refused_with_its_figure(capped, row):
    (commands,) = (commands for start, commands in PAST.items() if row.startswith(start))
    figure = FIGURES[row]
    for command in commands:
        done = capped(*command(int(figure.split()[0].replace(",", "")) + 1))
        assert done.returncode == 2, done.stderr
        assert re.search(rf" {figure.replace(',', ',?')}(?!,?\d)", done.stderr), done.stderr


def test_no_limit_is_missing_from_the_page():
    assert [start for start in PAST if not any(row.startswith(start) for row in FIGURES)] == []


@pytest.mark.usefixtures("no_engine")
def test_ten_times_the_fleet_is_allowed(capped):
    larger = ["duration=20min", "load_factor=10", "primary.brokers=240", "backup.brokers=240"]
    larger += ["dr.workers=160", "dr.tasks=1280", *(f"primary.topics.events-{i}.partitions=12500" for i in range(1, 5))]
    done = capped(*run(*larger, scenario=ROOT / "bench/fleet.yaml"))
    assert "cannot start absent" in done.stderr


@pytest.mark.parametrize(
    ("setting", "said"),
    [
        ("dr.connector.topics=" + "(a*)*" * 5000 + "b", "copies no topic"),
        ("dr.connector.topics=" + "(" * 50_000 + "x" + ")" * 50_000, "copies no topic"),
        (r"dr.connector.topics=\Qa,(\Qb\E)", "once it is joined"),
        ("traffic.into=primary/" + "*a" * 200 + "b", "matches no topic"),
    ],
    ids=["backtracking", "nested", "joined", "glob"],
)
def test_a_pattern_neither_hangs_nor_overflows_the_stack(capped, setting, said):
    done = capped(*run(f"primary.topics.{'a' * 240}={{}}", setting))
    assert (done.returncode, said in done.stderr) == (2, True), done.stderr[:500]


def test_a_pipe_may_have_a_slow_writer(program):
    script = 'mkfifo pipe; (sleep 4; cat tiny.properties) > pipe & exec "$0" run tiny.yaml --set dr.config_file=pipe'
    assert subprocess.run(["sh", "-c", script, program], capture_output=True, check=False).returncode == 0


def test_a_simulation_that_runs_out_of_memory_exits_3(capped, is_sanitized):
    if is_sanitized:
        pytest.skip("the address sanitizer cannot run under a cap on memory")
    done = capped(*run(partitions(100_000)), "--json", memory=256 * MIB)
    assert (done.returncode, json.loads(done.stdout)["error"]["cause"]) == (3, "the simulation ran out of memory")
