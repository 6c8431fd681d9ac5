"""Tries commands as a reader would type them."""

import os
import re
import shlex
import subprocess
from pathlib import Path

from .pages import ROOT

PROGRAMS = Path(os.environ.get("MIRRORLAB_BIN", ROOT / "build/bin")).resolve()

# Only the options of these are checked.
NOT_RUN = {
    "needs real Kafka": r"--backend kafka|--bootstrap|kafka-topics\.sh|mirrorlab (compare|replicate|calibrate --)",
    "installs, builds or tests": r"^(\w+=\S+ )*(scripts/|cmake |ctest |build/venv/|build[\w-]*/bin/test_)",
    "sets up Python": r"^(sudo apt-get|python3 -m venv|source \S+/activate|pip install)",
}
HARMLESS = {"mirrorlab", "cat", "cd", "cp", "export", "patch", "sed"}


def bash(command, folder):
    environment = {**os.environ, "PATH": f"{PROGRAMS}:{os.environ['PATH']}", "LC_ALL": "C.UTF-8"}
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    words = ["bash", "-o", "pipefail", "-c", command]
    return subprocess.run(words, cwd=folder, env=environment, encoding="utf-8", timeout=600, check=False, **streams)


def help_of(command=""):
    return bash(f"mirrorlab {command} --help", ROOT).stdout


def command_names():
    return re.findall(r"^  (\w+)", help_of().split("Commands\n")[1].split("\n\n")[0], re.MULTILINE)


def words_of(command):
    return shlex.split(command.replace("\\\n", ""), comments=True)


def check_options(command):
    """Holds a command that is not run against the options that its program has."""
    words = words_of(command)
    for index, word in enumerate(words):
        rest = words[index + 1 :]
        rest = rest[: next((end for end, one in enumerate(rest) if one in ("|", "&&", ">", "<")), None)]
        if Path(word).name == "mirrorlab":
            # The options are parsed before --help is obeyed.
            done = bash(shlex.join(["mirrorlab", *rest, "--help"]), ROOT)
            assert done.returncode == 0, f"{command}\n{done.stdout}"
        elif word.startswith(("scripts/", "tests/")):
            assert (ROOT / word).exists(), command
        if word.startswith("scripts/"):
            assert all(one.split("=")[0] in (ROOT / word).read_text() for one in rest if one.startswith("--")), command


class Shell:
    def __init__(self, folder):
        self.folder = folder

    def enter(self, command):
        """What the command prints, or None if it is not run. It must exit 0, unless a comment says "exits N"."""
        if any(re.search(pattern, command) for pattern in NOT_RUN.values()):
            return check_options(command)
        program, *rest = words_of(command)
        assert program in HARMLESS, f"{command}\nAdd it to HARMLESS or NOT_RUN, or mark its block <!-- not run: WHY -->"
        done = bash(command, self.folder)
        status = re.search(r"#.*exits (\d)", command)
        assert done.returncode == (int(status[1]) if status else 0), f"{command}\n{done.stdout}"
        if program == "cd":
            self.folder /= rest[0]
        return done.stdout
