"""The engine's life and death, and what shows only on a terminal."""

import contextlib
import json
import os
import pty
import select
import signal
import subprocess
import time
from pathlib import Path

import pytest

PATIENCE = 120  # Seconds; only a failing test waits this long.


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def living(group):
    """The live processes of a group, each with its parent."""
    parents = {}
    for stat in Path("/proc").glob("[0-9]*"):
        with contextlib.suppress(OSError, IndexError):
            state, parent, its_group = (stat / "stat").read_text().rsplit(")", 1)[1].split()[:3]
            if int(its_group) == group and state != "Z":
                parents[int(stat.name)] = int(parent)
    return parents


@contextlib.contextmanager
def endless_run(program, command="run", stderr=subprocess.PIPE):
    """The command, once an engine has forked a run."""
    words = [program, *command.split(), "tiny.yaml", "--json", "--set", "duration=1d", "--set", "traffic.rate=5MB/s"]
    with subprocess.Popen(
        words,
        stdout=subprocess.PIPE,
        stderr=stderr,
        text=True,
        start_new_session=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as process:
        try:
            wait_until(lambda: len(living(process.pid)) >= 3 or process.poll() is not None)
            assert process.poll() is None
            yield process
        finally:
            for member in living(process.pid):
                with contextlib.suppress(ProcessLookupError):
                    os.kill(member, signal.SIGKILL)


@pytest.fixture
def terminal():
    screen, device = pty.openpty()

    def read_until(text, times=1):
        shown = b""
        while shown.count(text) < times:
            assert select.select([screen], [], [], PATIENCE)[0]
            shown += os.read(screen, 65536)
        return shown

    yield device, read_until
    os.close(screen)
    os.close(device)


@pytest.mark.parametrize(
    ("send", "number"), [(os.killpg, signal.SIGINT), (os.kill, signal.SIGTERM), (os.kill, signal.SIGKILL)]
)
@pytest.mark.parametrize(
    "command",
    [
        "run --report=out.html",
        "plan --diff=out.diff --report=out.html",
        "sweep --seeds=4 --jobs=2 --out=out.csv",
        "budget --seeds=999",
    ],
)
def test_nothing_outlives_the_command(program, folder, command, send, number):
    before = set(folder.iterdir())
    with endless_run(program, command) as process:
        send(process.pid, number)
        output, errors = process.communicate(timeout=PATIENCE)
        assert (process.returncode, output) == (-number, "")
        assert all(line.startswith("warning: ") for line in errors.splitlines())
        wait_until(lambda: not living(process.pid))
    for path in set(folder.iterdir()) - before:
        assert (path.name, path.read_text().endswith(",fingerprint\n")) == ("out.csv", True)


@pytest.mark.parametrize("depth", [1, 2], ids=["engine", "run"])
def test_a_killed_engine_or_run_exits_3(program, depth):
    with endless_run(program) as process:
        child_of = {parent: child for child, parent in living(process.pid).items()}
        victim = process.pid
        for _ in range(depth):
            victim = child_of[victim]
        os.kill(victim, signal.SIGKILL)
        output, _ = process.communicate(timeout=PATIENCE)
        assert process.returncode == 3
        assert "signal 9" in json.loads(output)["error"]["cause"]
        wait_until(lambda: not living(process.pid))


def test_a_missing_engine_exits_3(mirrorlab, folder, monkeypatch):
    monkeypatch.setenv("MIRRORLAB_ENGINE", str(folder / "absent"))
    done = mirrorlab("run", "tiny.yaml")
    assert done.returncode == 3
    assert f"cannot start {folder}/absent" in done.stderr


def test_what_an_engine_prints_stays_out_of_standard_output(mirrorlab, program, folder, monkeypatch):
    noisy = folder / "noisy"
    noisy.write_text(f'#!/bin/sh\necho chatter\nexec "{program}-engine"\n')
    noisy.chmod(0o755)
    monkeypatch.setenv("MIRRORLAB_ENGINE", str(noisy))
    done = mirrorlab("run", "tiny.yaml", "--json")
    assert json.loads(done.stdout)["passed"]
    assert "chatter" in done.stderr


def test_the_engine_is_found_through_a_link(program, folder):
    (folder / "link").symlink_to(program)
    assert subprocess.run(["./link", "run", "tiny.yaml"], capture_output=True, check=False).returncode == 0


def test_only_the_engine_loads_simgrid(program):
    assert "simgrid" in subprocess.check_output(["ldd", f"{program}-engine"], text=True)
    assert "simgrid" not in subprocess.check_output(["ldd", program], text=True)


def test_a_long_run_shows_progress_on_a_terminal_alone(program, terminal):
    device, read_until = terminal
    with endless_run(program) as piped, endless_run(program, stderr=device):
        shown = read_until(b"of 24 h simulated", times=3)
        piped.terminate()
        assert piped.communicate(timeout=PATIENCE) == ("", "")
    assert shown.startswith(b"\r[")
    assert b"\n" not in shown


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_colour_on_a_terminal_unless_declined(mirrorlab, terminal, monkeypatch, no_color, coloured):
    device, read_until = terminal
    monkeypatch.setenv("NO_COLOR", no_color)
    mirrorlab("rnu", stderr=device)
    assert (b"\x1b[" in read_until(b"fix:")) == coloured


@pytest.mark.parametrize(("locale", "ascii_only"), [("C", True), ("C.UTF-8", False)])
def test_the_chart_follows_the_locale(mirrorlab, monkeypatch, locale, ascii_only):
    monkeypatch.setenv("LC_ALL", locale)
    output = mirrorlab("run", "tiny.yaml").stdout
    assert "Lag of dr" in output
    assert output.isascii() == ascii_only
