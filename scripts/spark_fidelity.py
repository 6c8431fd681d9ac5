"""Holds `spark` pipelines against real Spark in local mode, by the runs in fidelity/spark/."""

import argparse
import csv
import json
import os
import re
import subprocess
import sys
import tempfile
import tomllib
from dataclasses import dataclass
from pathlib import Path
from statistics import linear_regression, mean, median
from typing import Any

from kafka_rig import PROGRAM, ROOT, Cluster, write_properties

SOURCE = ROOT / "fidelity/spark"
STORE = ROOT / "build/fidelity/spark"
PAGE = ROOT / "docs/fidelity.md"
BEGIN, END = "<!-- scripts/fidelity-spark writes from here -->", "<!-- to the end of Spark's table -->"
TOLERANCE = 0.20
TOLERATED_GROWTH = 0.01  # Of the scheduling delay, in seconds a second.
OPENED_PACKAGES = ("java.lang", "java.lang.invoke", "java.nio", "java.util", "java.util.concurrent", "sun.nio.ch")

Plan = dict[str, Any]


@dataclass(frozen=True)
class Batch:
    time: float
    records: float
    scheduling_delay: float
    processing_time: float


@dataclass(frozen=True)
class Summary:
    stable: bool
    total_delay: float
    records: float


def summarise(batches: list[Batch]) -> Summary:
    late = batches[len(batches) // 2 :]
    growth = linear_regression([batch.time for batch in late], [batch.scheduling_delay for batch in late]).slope
    delay = mean(batch.scheduling_delay + batch.processing_time for batch in batches)
    return Summary(growth < TOLERATED_GROWTH, delay, sum(batch.records for batch in batches))


def spark_version() -> str:
    found = re.search(r"<spark\.version>(.*)<", (SOURCE / "pom.xml").read_text())
    assert found is not None
    return found[1]


def spark_jars() -> Path:
    """Fetched once, beside the lab's Kafka."""
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "mirrorlab"
    jars = cache / f"spark-{spark_version()}"
    if not jars.exists():
        cache.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=cache) as folder:
            goal = ["dependency:copy-dependencies", f"-DoutputDirectory={folder}/jars"]
            subprocess.run(["mvn", "--batch-mode", "--quiet", "--file", SOURCE / "pom.xml", *goal], check=True)
            Path(folder, "jars").rename(jars)
    return jars


def run_live(plans: dict[str, Plan]) -> None:
    """Stores each run's batches. All share one JVM, which two short jobs warm up first."""
    busy = {"cores": 4, "partitions": 8, "interval_ms": 100, "duration_ms": 8000, "rate": 4000}
    warm_ups: dict[str, Plan] = {"warm-up": busy, "warm-up-receiver": busy | {"receivers": 1, "duration_ms": 3000}}
    STORE.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as name, Cluster(folder := Path(name)) as kafka:
        class_path = f"{spark_jars()}/*:{folder}"
        subprocess.run(
            ["javac", "-nowarn", "-proc:none", "-cp", class_path, "-d", folder, SOURCE / "Job.java"], check=True
        )
        kafka.wait_until_ready()
        files = []
        for topic, plan in (warm_ups | plans).items():
            kafka.create(topic, plan["partitions"])
            place = {"bootstrap": kafka.address, "topic": topic, "out": STORE / f"{topic}.csv"}
            properties = {key: value for key, value in plan.items() if key != "config"} | plan.get("config", {})
            files.append(write_properties(folder / f"{topic}.properties", properties | place))
        opens = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in OPENED_PACKAGES]
        with (STORE / "spark.log").open("w") as log:
            subprocess.run(
                ["java", "-Xmx1g", "-XX:TieredStopAtLevel=1", *opens, "-cp", class_path, "Job", *files],
                cwd=folder,
                env=os.environ | {"SPARK_LOCAL_IP": "127.0.0.1", "SPARK_LOCAL_DIRS": name},
                stdout=log,
                stderr=log,
                timeout=120 * len(files),
                check=True,
            )


def stored(name: str) -> list[Batch]:
    with (STORE / f"{name}.csv").open() as file:
        return [Batch(**{key: float(value) for key, value in row.items()}) for row in csv.DictReader(file)]


def simulated(plan: Plan) -> list[Batch]:
    load: Plan = {"into": "kafka/events", "rate": f"{plan['rate']} records/s", "record_size": "100 B"}
    job: Plan = {
        "kind": "spark",
        "from": "kafka/events",
        "site": "here",
        "spark": spark_version(),
        "batch_interval": f"{plan['interval_ms']} ms",
        "host": {"cores": plan["cores"]},
        "costs": {"record": f"{plan['record_us']} us", "shuffle_record": f"{plan.get('shuffle_us', 0)} us"},
        "shuffle": "100%" if "shuffle_us" in plan else "0",
        **{key: plan[key] for key in ("receivers", "outputs", "cache", "config") if key in plan},
    }
    topic = {"partitions": plan["partitions"], "replication_factor": 1}
    scenario = {
        "version": 1,
        "duration": f"{plan['duration_ms']} ms",
        "clusters": {"kafka": {"site": "here", "brokers": 1, "topics": {"events": topic}}},
        "loads": {"traffic": load | ({"backlog": f"{plan['backlog']} records"} if "backlog" in plan else {})},
        "pipelines": {"job": job},
    }
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder, "scenario.yaml")
        file.write_text(json.dumps(scenario))
        done = subprocess.run([PROGRAM, "run", file, "--json"], capture_output=True, text=True, check=True)
    rows = json.loads(done.stdout)["tables"]["job.batches"][: plan["duration_ms"] // plan["interval_ms"]]
    return [Batch(row["time"], row["records"], row["scheduling_delay"], row["processing_time"]) for row in rows]


def compare(name: str, plan: Plan) -> tuple[str, bool]:
    """A row of the table, and whether the two sides agree."""
    live, model = summarise(stored(name)), summarise(simulated(plan))
    miss = model.total_delay / live.total_delay - 1
    cells = {
        " / ".join("yes" if side.stable else "no" for side in (live, model)): live.stable == model.stable,
        f"{live.total_delay:.2f} / {model.total_delay:.2f} ({miss:+.0%})": abs(miss) <= TOLERANCE,
    }
    shown = [text if agrees else f"**{text}**" for text, agrees in cells.items()]
    return f"| {name} | {' | '.join(shown)} | {live.records:,.0f} / {model.records:,.0f} |", all(cells.values())


def read_plans() -> dict[str, Plan]:
    table = tomllib.loads((SOURCE / "runs.toml").read_text())
    return {name: table["defaults"] | own for name, own in table["runs"].items()}


def hold_against_spark(fresh: bool, names: list[str] | None = None) -> None:
    """Without `names` it takes every run, and writes their table."""
    plans = {name: plan for name, plan in read_plans().items() if not names or name in names}
    if missing := {name: plan for name, plan in plans.items() if fresh or not (STORE / f"{name}.csv").exists()}:
        run_live(missing)
    rows = [compare(name, plan) for name, plan in plans.items()]
    agreeing = sum(agrees for _, agrees in rows)
    lines = [f"Run with Spark {spark_version()}. Both figures agree in {agreeing} of {len(rows)} runs.", ""]
    lines += ["| Run | Stable | Mean total delay, s | Records in batches |", "|---|---|---|---|"]
    table = "\n".join(lines + [row for row, _ in rows])
    print(table)
    if not names:
        before, _, rest = PAGE.read_text().partition(BEGIN)
        PAGE.write_text(f"{before}{BEGIN}\n\n{table}\n\n{END}{rest.partition(END)[2]}")


def measure_costs() -> None:
    """Fits processing time = job + tasks x task, to batches of empty tasks on one slot."""
    idle = {"cores": 1, "interval_ms": 250, "duration_ms": 10000}
    plans: dict[str, Plan] = {f"cost-{tasks}": idle | {"partitions": tasks} for tasks in (1, 4, 16, 32)}
    run_live(plans)
    tasks = [plan["partitions"] for plan in plans.values()]
    times = [median(batch.processing_time for batch in stored(name)) * 1000 for name in plans]
    fit = linear_regression(tasks, times)
    print(f"Medians of {times} ms for {tasks} tasks give job: {fit.intercept:.1f} ms, task: {fit.slope:.2f} ms")


def main() -> int:
    parser = argparse.ArgumentParser(prog="scripts/fidelity-spark", description=__doc__)
    parser.add_argument("names", nargs="*", help="only these runs; writes no page")
    parser.add_argument("--fresh", action="store_true", help="run live even if a result is stored")
    parser.add_argument("--costs", action="store_true", help="measure the costs `job` and `task` instead")
    options = parser.parse_args()
    if unknown := set(options.names) - set(read_plans()):
        parser.error(f"fidelity/spark/runs.toml has no run {min(unknown)}")
    try:
        if options.costs:
            measure_costs()
        else:
            hold_against_spark(options.fresh, options.names)
    except subprocess.SubprocessError as error:
        print(f"A run could not be carried out; Spark's log is {STORE / 'spark.log'}.\n{error}", file=sys.stderr)
        return 3
    return 0


if __name__ == "__main__":
    sys.exit(main())
