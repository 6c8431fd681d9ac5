import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent


@pytest.fixture(scope="session")
def program():
    return Path(os.environ.get("MIRRORLAB_BIN", HERE.parents[1] / "build/bin")).resolve() / "mirrorlab"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder of each test, with a copy of tiny.yaml and its config file."""
    for path in HERE.glob("tiny.*"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("TERM", "xterm")
    monkeypatch.delenv("NO_COLOR", raising=False)
    return tmp_path


@pytest.fixture
def mirrorlab(program):
    def run(*words, **options):
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, **options}
        return subprocess.run([program, *words], encoding="utf-8", timeout=300, check=False, **options)

    return run


@pytest.fixture
def plan(mirrorlab):
    def run(*words, status=0):
        done = mirrorlab("plan", *words, "--json")
        assert done.returncode == status, done.stderr
        assert "hunter2" not in done.stdout + done.stderr
        return json.loads(done.stdout)

    return run


@pytest.fixture
def applied(mirrorlab, folder):
    """The metrics of a run after patch has applied a plan's diff."""

    def run(answer, scenario, *words):
        where = folder / answer["diff_folder"]
        subprocess.run(["patch", "-p0", "--batch"], input=answer["diff"].encode(), cwd=where, check=True)
        sets = [f"--set={setting}" for setting in answer["sets"]]
        return json.loads(mirrorlab("run", scenario, *words, *sets, "--json").stdout)["metrics"]

    return run
