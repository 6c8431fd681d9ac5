"""A sweep on a real cluster of local worker processes."""

SCRIPT = """
import os, pathlib, threading, time
import pandas as pd, psutil
from distributed import Client, LocalCluster

def kill_a_worker_in_a_run():
    while not os.path.exists("rows.csv") or len(pathlib.Path("rows.csv").read_text().splitlines()) < 3:
        time.sleep(0.01)
    while not any(engine.children() for engine in victim.children()):
        time.sleep(0.001)
    victim.kill()
    print("killed with rows to go:", len(pathlib.Path("rows.csv").read_text().splitlines()) <= 40)

scenario = ml.load("tiny.yaml", {"duration": "2 min"})
pathlib.Path("tiny.yaml").unlink()
pathlib.Path("tiny.properties").unlink()
grid = {"dr.tasks": [1, 3]}
options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
with LocalCluster(**options) as cluster, Client(cluster) as client:
    victim = psutil.Process(min(client.run(os.getpid).values()))
    killer = threading.Thread(target=kill_a_worker_in_a_run, daemon=True)
    killer.start()
    table = ml.sweep(scenario, grid, seeds=20, client=client, out="rows.csv")
    killer.join(1)
    print("timed out:", ml.sweep(scenario, {"duration": ["20 d"]}, client=client, timeout=0.05)["error"][0][:9])
pd.testing.assert_frame_equal(table, ml.sweep(scenario, grid, seeds=20), check_exact=True)
print("rows:", table["passed"].sum(), len(pd.read_csv("rows.csv")))
"""


def test_workers_need_no_files_and_one_may_die(python):
    process = python(SCRIPT)
    output, errors = process.communicate(timeout=300)
    assert output.splitlines() == ["killed with rows to go: True", "timed out: timed out", "rows: 40 40"], errors
