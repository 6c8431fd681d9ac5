import os
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import mirrorlab as ml

ROOT = Path(__file__).resolve().parents[2]
PATIENCE = 120  # Seconds; only a failing test waits this long.


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder of each test, with tiny.yaml in it. Interpreters started from it find the same package."""
    for path in ROOT.glob("tests/cli/tiny.*"):
        shutil.copy(path, tmp_path)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("PYTHONPATH", str(Path(ml.__file__).parents[1]))
    monkeypatch.setenv("MPLBACKEND", "agg")
    return tmp_path


@pytest.fixture
def tiny(folder):
    return ml.load("tiny.yaml", {"duration": "10 s"})


@pytest.fixture
def endless(tiny):
    return tiny.set({"duration": "20 d"})


@pytest.fixture
def command():
    """Runs the program that the package runs."""

    def run(*words):
        program = Path(ml.__file__).parents[1] / "_mirrorlab/bin/mirrorlab"
        return subprocess.run([program, *words], capture_output=True, encoding="utf-8", timeout=PATIENCE, check=False)

    return run


@pytest.fixture
def python():
    """Starts a script in an interpreter of its own, which obeys Ctrl-C even if this one is a background job."""
    started = []

    def start(script):
        preamble = "import signal, mirrorlab as ml\nsignal.signal(signal.SIGINT, signal.default_int_handler)\n"
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        started.append(subprocess.Popen([sys.executable, "-c", preamble + script], start_new_session=True, **pipes))
        return started[-1]

    yield start
    for process in started:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.fixture
def wait_until():
    def wait(condition):
        deadline = time.monotonic() + PATIENCE
        while not (found := condition()):
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return found

    return wait
