"""The commands as a user runs them: what they print, where, and with what exit status."""

import json
import re
import subprocess

import pytest


def append(path, text):
    with path.open("a", encoding="utf-8") as file:
        file.write(text)


def test_run_leads_with_the_verdict_and_fits_a_terminal(mirrorlab):
    done = mirrorlab("run", "tiny.yaml", "--backend", "sim")
    assert done.returncode == 0
    assert done.stdout.startswith("MET: 1 of 1 expectation")
    assert "broker_crash backup/1" in done.stdout
    assert "Not measured" not in done.stdout
    assert "\x1b" not in done.stdout
    assert max(len(line) for line in done.stdout.splitlines()) <= 100


def test_an_unmet_expectation_exits_1(mirrorlab, folder):
    append(folder / "tiny.yaml", "  dr.rpo_max: {max: 1 ms}\n")
    done = mirrorlab("run", "tiny.yaml")
    assert done.returncode == 1
    assert re.search(r"dr\.rpo_max is .*; wanted at most 1 ms", done.stdout)
    done = mirrorlab("run", "tiny.yaml", "--json")
    assert (done.returncode, json.loads(done.stdout)["passed"]) == (1, False)


def test_json_has_the_documented_shape(mirrorlab):
    result = json.loads(mirrorlab("run", "tiny.yaml", "--json", "--seed", "7").stdout)
    assert (result["version"], result["backend"], result["seed"], result["passed"]) == (1, "sim", 7, True)
    metrics = result["metrics"]
    assert metrics["dr.produced"] == metrics["dr.delivered"] > 0
    assert [(each["metric"], each["met"]) for each in result["expectations"]] == [("dr.lost", True)]
    assert list(result["explanations"]) == ["dr"]
    assert (3.0, "broker_crash", "backup/1") in [(each["at"], each["kind"], each["where"]) for each in result["events"]]
    assert {"dr.tasks", "dr.topics"} <= set(result["tables"])
    assert len(result["timeline"]["time"]) == len(result["timeline"]["dr.lag"]) > 0
    assert all(result["run"][key] > 0 for key in ("simulated_time", "wall_time", "requests"))


def test_the_seed_alone_decides_all_but_run(mirrorlab):
    def result(seed):
        return {**json.loads(mirrorlab("run", "tiny.yaml", "--json", "--seed", seed).stdout), "run": None}

    assert result("3") == result("3")
    assert result("3")["metrics"] != result("4")["metrics"]


def test_the_last_set_wins(mirrorlab):
    sets = ["--set", "traffic.arrivals=even", "--set", "duration=1min", "--set=duration=10 s"]
    assert json.loads(mirrorlab("run", *sets, "tiny.yaml", "--json").stdout)["metrics"]["dr.produced"] == 1000


def test_warnings_go_to_standard_error(mirrorlab, folder):
    append(folder / "tiny.properties", "taks.max = 4\n")
    done = mirrorlab("run", "tiny.yaml", "--json")
    assert any("taks.max" in warning for warning in json.loads(done.stdout)["warnings"])
    assert re.search(r"^warning: .*taks\.max", done.stderr, re.MULTILINE)


def test_bad_input_gets_place_cause_and_fix_without_an_engine(mirrorlab, folder, monkeypatch):
    monkeypatch.setenv("MIRRORLAB_ENGINE", str(folder / "absent"))
    append(folder / "tiny.yaml", "warmpu: 1 s\n")
    done = mirrorlab("run", "tiny.yaml")
    assert (done.returncode, done.stdout) == (2, "")
    assert re.fullmatch(r"tiny\.yaml:21: bad input\n  cause: .*warmpu.*\n  fix:   .*warmup.*\n", done.stderr)
    error = json.loads(mirrorlab("run", "tiny.yaml", "--json").stdout)["error"]
    assert (list(error), error["file"], error["line"]) == (["file", "line", "cause", "fix"], "tiny.yaml", 21)


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("", "no command is given"),
        ("rnu", "did you mean run?"),
        ("--verison", "did you mean --version?"),
        ("help nothing", "there is no command 'nothing'"),
        ("run", "run needs a SCENARIO"),
        ("run absent.yaml", "absent.yaml"),
        ("run .", "cause:"),
        ("run tiny.properties", "let mirrorlab init write a scenario"),
        ("init tiny.yaml", "this is a scenario, not a config file"),
        ("run broker-crsh", "broker-crash"),
        ("run tiny.yaml other.yaml", "'other.yaml' is one word more"),
        ("run tiny.yaml --jsno", "did you mean --json?"),
        ("run tiny.yaml --back sim", "did you mean --backend?"),
        ("run tiny.yaml -x", "no option -x"),
        ("run tiny.yaml --seed", "--seed"),
        ("run tiny.yaml --seed -1", "not a whole number"),
        ("run tiny.yaml --seed 1.5", "not a whole number"),
        ("run tiny.yaml --seed 99999999999999999999", "not a whole number"),
        ("run tiny.yaml --seed 1 --seed 2", "more than once"),
        ("run tiny.yaml --set duration", "--set"),
        ("run tiny.yaml --set wan.rtt=70", "unit"),
        ("run tiny.yaml --replicator java", "add --backend kafka"),
        ("run tiny.yaml --backend smi", "no backend 'smi'"),
        ("run tiny.yaml --report nowhere/out.html", "cannot write 'nowhere/out.html'"),
        ("run tiny.yaml --report tiny.properties", "would overwrite"),
        ("list all", "one word more"),
        ("show tiny.yaml", "not a bundled scenario"),
    ],
)
def test_bad_usage_exits_2(mirrorlab, words, said):
    done = mirrorlab(*words.split())
    assert (done.returncode, done.stdout) == (2, "")
    assert said in done.stderr
    assert "\n  fix:   " in done.stderr
    done = mirrorlab(*words.split(), "--json")
    assert (done.returncode, list(json.loads(done.stdout))) == (2, ["error"])


@pytest.mark.parametrize("word", ["dr.producer.ssl.key.password=hunter2", "--ssl.key.password=hunter2"])
def test_a_misplaced_setting_does_not_show_its_value(mirrorlab, word):
    done = mirrorlab("run", "tiny.yaml", word, "--json")
    assert done.returncode == 2
    assert "hunter2" not in done.stdout + done.stderr


@pytest.mark.parametrize("text", ['{"name": "dr", "config": {}}', "apiVersion: kafka.strimzi.io/v1beta2"])
def test_a_mirror_file_in_place_of_a_scenario_leads_to_init(mirrorlab, folder, text):
    (folder / "mirror").write_text(text)
    assert "let mirrorlab init write a scenario" in mirrorlab("run", "mirror").stderr


def test_odd_bytes_in_an_error_stay_text(mirrorlab):
    done = mirrorlab("run", b"\x1b[2J\xff.yaml", "--json")
    assert r"\x1b[2J\xff.yaml" in done.stderr
    assert "\x1b" not in done.stderr + done.stdout
    assert list(json.loads(done.stdout)) == ["error"]


def test_help_and_version(mirrorlab):
    assert re.fullmatch(r"mirrorlab \d+\.\d+\.\d+\n", mirrorlab("--version").stdout)
    listing = mirrorlab("--help").stdout.split("Commands\n")[1].split("\n\n")[0]
    commands = re.findall(r"^  (\w+)", listing, re.MULTILINE)
    assert {"run", "list", "show"} <= set(commands)
    for command in commands:
        done = mirrorlab(command, "--help")
        assert (done.returncode, done.stderr) == (0, "")
        assert done.stdout.startswith(f"Usage: mirrorlab {command}")
        assert json.loads(mirrorlab(command, "-h", "--json").stdout) == {"help": done.stdout}


def test_what_is_listed_can_be_shown_saved_and_run(mirrorlab, folder):
    scenarios = {
        each["name"]: each["description"] for each in json.loads(mirrorlab("list", "--json").stdout)["scenarios"]
    }
    assert all(scenarios.values())
    assert all(f"  {name} " in mirrorlab("list").stdout for name in scenarios)

    shown = json.loads(mirrorlab("show", "broker-crash", "--json").stdout)
    assert mirrorlab("show", "broker-crash").stdout.startswith(shown["scenario"])
    for name, text in {"mine.yaml": shown["scenario"], **shown["files"]}.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(text)
    mine, bundled = (json.loads(mirrorlab("run", name, "--json").stdout) for name in ("mine.yaml", "broker-crash"))
    assert mine["metrics"] == bundled["metrics"]


def test_closed_input_and_error_streams_do_no_harm(program):
    done = subprocess.run(["sh", "-c", '"$0" run tiny.yaml --json <&- 2>&-', program], capture_output=True, check=True)
    assert json.loads(done.stdout)["passed"]
