"""`check` as a user or a CI job runs it. Each rule's own cases are in tests/testbed/check/fixtures."""

import csv
import json
import shutil
from pathlib import Path

import pytest

CASES = Path(__file__).resolve().parent / "check"
SEVERITIES = ["quiet", "note", "warning", "error"]
MIRROR = "clusters=A, B\nA.bootstrap.servers=a:9092\nB.bootstrap.servers=b:9092\nA->B.enabled=true\n"

with (CASES / "EXPECTED.tsv").open() as table:
    EXPECTED = list(csv.DictReader(table, delimiter="\t"))


@pytest.fixture
def check(mirrorlab, folder):
    shutil.copytree(CASES, folder, dirs_exist_ok=True)
    return lambda *words: mirrorlab("check", *words)


def report(check, *words):
    return json.loads(check(*words, "--json").stdout)


def worst_on(findings, line):
    return max((each["severity"] for each in findings if each["line"] == line), key=SEVERITIES.index, default="quiet")


@pytest.mark.parametrize("file", sorted({row["file"] for row in EXPECTED}))
def test_known_faults_are_found_and_sound_lines_left_alone(check, file):
    findings = report(check, file)["findings"]
    for row in (row for row in EXPECTED if row["file"] == file):
        worst, wanted = worst_on(findings, int(row["line"])), row["at least"]
        assert worst == "quiet" if wanted == "quiet" else SEVERITIES.index(worst) >= SEVERITIES.index(wanted), row


def test_srm_reads_a_workers_key_at_the_top_level(check):
    assert worst_on(report(check, "mm2.properties", "--dialect", "srm")["findings"], 11) == "quiet"


def test_text_gives_the_place_the_cause_and_the_fix(check):
    assert (
        "mm2.properties:6: warning KEY001 no such key\n"
        "  cause: max.tasks is ignored: MirrorMaker 2 has no such setting\n"
        "  fix:   write east->west.tasks.max=16\n"
    ) in check("mm2.properties").stdout


def test_errors_exit_1_and_warnings_only_if_strict(check):
    assert check("server.properties").returncode == 1
    assert check("server.properties", "--ignore", "STA003,fil004").returncode == 0
    assert check("mm2.properties").returncode == 0
    assert check("mm2.properties", "--strict").returncode == 1
    ignored = ["--ignore=KEY001", "--ignore=wrong_prefix", "--ignore=DUR006"]
    assert check("mm2.properties", "--strict", *ignored).returncode == 0


@pytest.mark.parametrize(
    "option",
    ["--ignore=XYZ001", "--format=xml", "--kind=car", "--kafka=3.12", "--client=go", "--dialect=x", "--heap=2"],
)
def test_a_bad_option_exits_2(check, option):
    done = check("mm2.properties", option, "--json")
    assert done.returncode == 2
    assert json.loads(done.stdout)["error"]["fix"]


def test_a_bad_file_exits_2_and_the_others_are_still_checked(check, folder):
    (folder / "image.png").write_bytes(b"\x89PNG\0\0\0\r")
    done = check("image.png", "mm2.properties", "--json", "--ignore", "FIL001")
    answer = json.loads(done.stdout)
    assert (done.returncode, answer["error"]["file"]) == (2, "image.png")
    assert {"FIL001", "KEY001"} <= {each["code"] for each in answer["findings"]}
    assert check("absent.properties").returncode == 2


def test_a_scenario_is_not_taken_for_a_mirror_file(check):
    done = check("tiny.yaml")
    assert (done.returncode, "this is a scenario" in done.stderr) == (2, True)


def test_files_without_errors_lead_on_to_init(check):
    assert check("mm2.properties", "--kafka=3.9").stdout.endswith("mirrorlab init mm2.properties --kafka 3.9\n")
    assert "mirrorlab init" not in check("absent.properties", "mm2.properties").stdout


def test_a_missing_file_exits_2_and_the_others_are_still_checked(check):
    done = check("absent.properties", "mm2.properties", "--json")
    found = {(each["file"], each["code"]) for each in json.loads(done.stdout)["findings"]}
    assert done.returncode == 2
    assert {("absent.properties", "FIL001"), ("mm2.properties", "KEY001")} <= found


def test_files_are_told_apart_whatever_their_names(check, folder):
    for number, name in enumerate(["mm2", "server", "kafkaproducer"]):
        shutil.copy(f"{name}.properties", f"{number}.txt")
    (folder / "3.txt").write_text("bootstrap.servers=k:9092\ngroup.id=g\nauto.offset.reset=earliest\n")
    (folder / "4.txt").write_text("bootstrap.servers=k:9092\ngroup.id=g\noffset.storage.topic=offsets\n")
    (folder / "5.txt").write_text("queue.buffering.max.ms=5\nmessage.timeout.ms=90000\n")
    files = report(check, *(f"{number}.txt" for number in range(6)))["files"]
    assert [each["kind"] for each in files] == ["mm2", "broker", "producer", "consumer", "worker", "producer"]
    assert files[5]["version"].startswith("librdkafka")


def test_effective_values_name_their_lines(check):
    effective = report(check, "mm2.properties", "--effective")["effective"]
    producer = effective["east->west.producer"]
    assert (producer["batch.size"]["value"], producer["batch.size"]["source"]) == ("16384", "default")
    assert (producer["linger.ms"]["value"], producer["linger.ms"]["line"]) == ("50", 8)
    assert producer["enable.idempotence"]["source"] == "set by Connect"
    assert producer["bootstrap.servers"]["value"] == "west.example:9092"
    assert effective["east->west.offset-sync-producer"]["batch.size"]["line"] == 7
    assert effective["east->west.consumer"]["fetch.max.bytes"]["value"] == "52428800"
    assert "mm2.properties:8" in check("mm2.properties", "--effective").stdout


def test_sarif_has_the_same_findings(check):
    findings = report(check, "server.properties")["findings"]
    sarif = json.loads(check("server.properties", "--format", "sarif").stdout)
    (run,) = sarif["runs"]
    assert sarif["version"] == "2.1.0"
    for finding, result in zip(findings, run["results"], strict=True):
        place = result["locations"][0]["physicalLocation"]
        assert run["tool"]["driver"]["rules"][result["ruleIndex"]]["id"] == result["ruleId"] == finding["code"]
        assert result["level"] == finding["severity"]
        assert place == {"artifactLocation": {"uri": finding["file"]}, "region": {"startLine": finding["line"] or 1}}


@pytest.mark.parametrize("output", ["text", "json", "sarif"])
def test_no_slip_lets_a_secret_out(check, folder, output):
    (folder / "secrets.properties").write_text(
        MIRROR
        + 'B.sasl.jaas.config=a.Login required \\ \n  username="me" \\ \n  password="hunter2";\n'
        + 'A.sasl.jaas.config=a.Login required\n  password="hunter2";\n'
        + "A.ssl.key.password=hunter2\nA.ssl.key.password=hunter2 # again\nssl.keystore.pasword=hunter2\n"
        + "A->B.producer.ssl.truststore.password=hunter2\nA->B.ssl.keystore.key=hunter2\n"
        + "A->B.consumer.client.id=mirror \\\nA.ssl.keystore.password=hunter2\n"
        + "tasks.max=4 \\\nB.ssl.key.password=hunter2\n"
        + "A->B.consumer.basic.auth.user.info=me:hunter2\n"
        + "B.sasl.oauthbearer.assertion.private.key.passphrase=hunter2\nMIIEhunter2vQIBADANBg==\n"
    )
    done = check("secrets.properties", "mm2.properties", "--effective", "--format", output)
    assert "KEY001" in done.stdout
    assert "hunter2" not in done.stdout + done.stderr
    assert "do-not-print" not in done.stdout + done.stderr


def test_a_scenario_tells_the_rules_how_many_partitions_there_are(check, folder):
    (folder / "many.properties").write_text(MIRROR + "tasks.max=64\n")
    assert worst_on(report(check, "many.properties")["findings"], 5) == "quiet"
    findings = report(check, "many.properties", "--scenario", "tiny.yaml")["findings"]
    assert [each["fix"] for each in findings if each["code"] == "CAP004"] == ["set tasks.max=3, or add partitions"]
