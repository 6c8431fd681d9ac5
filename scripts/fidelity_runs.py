"""The runs of fidelity/runs.toml: making them live, and simulating them."""

import hashlib
import json
import os
import platform
import re
import statistics
import subprocess
import sys
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path

from fidelity_verdicts import Json, outcome_cell

ROOT = Path(__file__).resolve().parent.parent
PROGRAM = Path(os.environ.get("MIRRORLAB_BIN", ROOT / "build/bin")) / "mirrorlab"
STORE = ROOT / "build/fidelity"
SEEDS = 100
SEEDS_FOR_THE_RARE = 1000  # Some outcomes need a fault within a millisecond of a commit.
TRIES_ON_A_BUSY_HOST = 2
# What the lab is like: its brokers are cold and share a machine with their controller, and its kernel is generous with
# send buffers. docs/fidelity.md says how each was measured.
LAB_COSTS = ["costs.broker_request=1ms", "costs.metadata_delay=10ms"]
SEND_WINDOW_FACTOR = 1.9
SYN_LINEAR_TIMEOUTS = Path("/proc/sys/net/ipv4/tcp_syn_linear_timeouts")


@dataclass(frozen=True)
class Run:
    name: str
    replicator: str
    scenario: str
    overrides: list[str]
    held_out: bool
    times_start: bool
    times: int  # How often it is made live.
    draw: int = 0

    @property
    def kind(self) -> str:
        return "cdc" if self.scenario.endswith("cdc") else "mirror"

    @property
    def label(self) -> str:
        return f"{self.name}.{self.replicator}" + (f".{self.draw + 1}" if self.draw else "")

    @property
    def draws(self) -> list["Run"]:
        return [replace(self, draw=draw) for draw in range(self.times)]

    @property
    def stored(self) -> Path:
        """Where its live result is kept. An edit to the run changes the name, so that no stale result is used."""
        inputs = json.dumps([(ROOT / f"fidelity/{self.scenario}.yaml").read_text(), self.overrides])
        return STORE / f"{self.label}.{hashlib.sha256(inputs.encode()).hexdigest()[:8]}.json"

    @property
    def machine_note(self) -> Path:
        """Names the machine of the live run, since another may simulate it and write the page."""
        return self.stored.with_suffix(".machine")

    @property
    def is_stored(self) -> bool:
        return self.stored.exists() and self.machine_note.exists()

    @property
    def lab_settings(self) -> list[str]:
        hosts = ["primary", "dr"] if self.scenario == "distant" else []  # No other scenario fills a send buffer.
        factors = [f"{name}.host.send_window_factor={SEND_WINDOW_FACTOR}" for name in hosts]
        return LAB_COSTS + factors

    @property
    def fault_at(self) -> float:
        found = re.search(r"\bat: (\d+) s", " ".join(self.overrides))
        return float(found[1]) if found else 0.0


def as_on_this_kernel(overrides: list[str]) -> list[str]:
    """A mirror whose link is cut reconnects as this machine would, unless its run says otherwise."""
    text = " ".join(overrides)
    if "link_cut" not in text or SYN_LINEAR_TIMEOUTS.name in text or not SYN_LINEAR_TIMEOUTS.exists():
        return overrides
    value = SYN_LINEAR_TIMEOUTS.read_text().strip()
    return overrides + [f"{name}.host.{SYN_LINEAR_TIMEOUTS.name}={value}" for name in ("primary", "backup", "dr")]


def read_runs() -> list[Run]:
    table = tomllib.loads((ROOT / "fidelity/runs.toml").read_text())
    return [
        Run(
            name,
            replicator,
            entry["scenario"],
            as_on_this_kernel(entry["set"]),
            held_out=replicator in entry.get("held_out", []),
            times_start=entry.get("times_start", False),
            times=entry.get("times", 1),
        )
        for name, entry in table.items()
        for replicator in entry["replicators"]
    ]


def call(run: Run, *options: str) -> Json | None:
    command = [str(PROGRAM), "compare", f"fidelity/{run.scenario}.yaml", "--json", f"--replicator={run.replicator}"]
    command += [*(f"--set={override}" for override in run.overrides), *options]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        print(f"{run.label} could not be run:\n{done.stderr}", file=sys.stderr)
        return None
    comparison: Json = json.loads(done.stdout)
    return comparison


def this_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    kernel = ".".join(platform.release().split(".")[:2])
    return f"{os.cpu_count()} cores of {model[1] if model else platform.machine()}, Linux {kernel}"


def run_live(run: Run) -> None:
    """Whether a run is made again depends on the machine alone, never on how well it agrees."""
    run.stored.unlink(missing_ok=True)
    for _ in range(TRIES_ON_A_BUSY_HOST):
        print(f"Running {run.label}", file=sys.stderr, flush=True)
        comparison = call(run, "--seeds=1", f"--logs={STORE / run.label}")
        if not comparison:
            return
        run.stored.write_text(json.dumps(comparison["live"]))
        run.machine_note.write_text(this_machine())
        if not any("host withheld" in warning for warning in comparison["live"]["warnings"]):
            return


def broker_start(kind: str) -> float | None:
    """From a broker's launch until it serves, by the open runs. It depends on the machine, and on what else runs."""
    times = []
    for run in read_runs():
        if run.held_out or not run.times_start or run.kind != kind or not run.stored.exists():
            continue
        launched: dict[str, float] = {}
        for event in json.loads(run.stored.read_text())["events"]:
            if event["kind"] == "fault_ended":
                launched[event["where"]] = event["at"]
            elif event["kind"] == "broker_unfenced" and event["where"] in launched:
                times.append(event["at"] - launched.pop(event["where"]))
    return round(statistics.median(times), 1) if times else None


def compare(run: Run, settings: list[str], seeds: int = SEEDS) -> Json | None:
    """Simulates the run, and holds that against its stored live result."""
    if not run.stored.exists():
        return None
    comparison = call(run, f"--live={run.stored}", f"--seeds={seeds}", *(f"--set={one}" for one in settings))
    if comparison and seeds < SEEDS_FOR_THE_RARE and not outcome_cell(comparison["metrics"]).agrees:
        return compare(run, settings, SEEDS_FOR_THE_RARE)
    return comparison


def simulate(run: Run) -> Json | None:
    start = broker_start(run.kind)
    return compare(run, run.lab_settings + ([f"costs.broker_start={start}s"] if start else []))
