from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
CASES = ROOT / "tests/scenarios/cases"


def test_spark_gets_the_fewest_cores_and_then_the_shortest_stable_interval(plan, folder, applied):
    (folder / "spark-defaults.conf").write_text("spark.executor.cores   1\n")
    (folder / "job.yaml").write_text(
        (CASES / "spark/slow-batches.yaml").read_text().partition("    costs:")[0]
        + "    costs: {preset: none, record: 300 us, job: 100 ms}\n    config_file: spark-defaults.conf\n"
    )
    short = ["--set=duration=30s", "--set=tick=50ms", "--set=kafka.topics.clicks.replication_factor=1"]
    answer = plan("job.yaml", *short, "--seeds=1")
    # On two cores the records take 60% of an interval, and the rest must hold the job's 100 ms.
    assert answer["settings"] == {"job.config.spark.executor.cores": 2, "job.batch_interval": "300ms"}
    assert "under the 500 ms" in answer["cautions"][0]
    assert "+spark.executor.cores   2" in answer["diff"]
    assert applied(answer, "job.yaml", *short) == answer["metrics"]

    # A first batch with all of a backlog in it would hold up those after it.
    goal = [
        "--set=traffic.backlog=40000 records",
        "--set=expect={job.scheduling_delay_max: {max: 1 s}, job.pending: 0}",
    ]
    cap = "job.config.spark.streaming.kafka.maxRatePerPartition"
    answer = plan("job.yaml", *short, *goal, "--seeds=1", f"--vary={cap}")
    assert 1000 < answer["settings"][cap] < 1000 / 0.3 / 2


@pytest.mark.parametrize("line", ["    xdr-read-threads 4 # The default.\n", ""])
def test_xdr_gets_the_fewest_read_threads(plan, folder, applied, line):
    conf = (ROOT / "scenarios/xdr-read-threads.conf").read_text().replace("    xdr-read-threads 4\n", line)
    (folder / "aerospike.conf").write_text(conf)
    (folder / "ship.yaml").write_text((CASES / "xdr/busy-read-threads.yaml").read_text())
    sets = ["ship.config=null", "ship.config_file=aerospike.conf", "expect={}", "duration=12s", "warmup=2s"]
    words = [f"--set={setting}" for setting in (*sets, "writes.rate=5500 records/s", "ship.costs.record=1ms")]
    answer = plan("ship.yaml", *words, "--seeds=1")
    assert answer["settings"] == {"ship.config.xdr-read-threads": 6}
    assert "+    xdr-read-threads 6" in answer["diff"]
    assert applied(answer, "ship.yaml", *words) == answer["metrics"]
