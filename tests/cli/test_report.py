"""The HTML report, as a real browser sees it."""

import json
import os
import re
import shlex
import subprocess
from html.parser import HTMLParser
from pathlib import Path

MARKUP = "<img src=x onerror=alert(1)><script>alert('&amp;\")"
OWN_TAGS = (
    "html head meta title style body h1 h2 p pre ul li div table tbody tr th td dl dt dd details summary figure "
    "figcaption b span i svg g rect path text"
)


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.elements, self.texts, self.rows = [], [], []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.elements.append((tag, dict(attributes)))
        if tag == "tr":
            self.rows.append([])

    def handle_data(self, data):
        if data.strip():
            self.texts.append((self.elements[-1][0], data))
            if self.elements[-1][0] == "td":
                self.rows[-1].append(data)

    def texts_of(self, tag):
        return [text for owner, text in self.texts if owner == tag]


def in_chromium(path):
    flags = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking --disable-sync"
    command = ["chromium", *flags.split(), "--disable-component-update", f"--user-data-dir={Path('profile').resolve()}"]
    command += ["--no-sandbox"] if os.geteuid() == 0 else []
    command += ["--dump-dom", Path(path).resolve().as_uri()]
    return Page(subprocess.run(command, capture_output=True, text=True, check=True, timeout=300).stdout)


def report(mirrorlab, *words, status=0):
    done = mirrorlab(*words, "--report", "out.html")
    assert done.returncode == status, done.stderr
    return Page(Path("out.html").read_text())


def save_as_live(mirrorlab, scenario, change=lambda result: None):
    result = json.loads(mirrorlab("run", scenario, "--set", "dr.client=java-4.1", "--json").stdout)
    result["backend"] = "kafka"
    change(result)
    Path("live.json").write_text(json.dumps(result))


def test_it_opens_with_the_verdict_and_has_every_part(mirrorlab):
    page = report(mirrorlab, "run", "tiny.yaml", "--set", "expect.dr.lost=1", status=1)
    assert page.texts_of("p")[0] == "NOT MET: 1 of 1 expectation."
    assert page.texts_of("li")[0] == "dr.lost is 0; wanted 1"
    charts = [attributes["aria-label"] for tag, attributes in page.elements if tag == "svg"]
    for title in ["Lag", "Throughput", "Mean latency", "ISR size", "Throughput by task"]:
        assert any(chart.startswith(title) for chart in charts)
    assert page.texts_of("title").count("broker_crash backup/1") == len(charts) - 2
    assert {"Why dr ended so (bottleneck: none)", "What is not modelled"} <= set(page.texts_of("h2"))


def test_a_fault_is_shaded_for_as_long_as_it_lasts(mirrorlab):
    page = report(mirrorlab, "run", "tiny.yaml")
    text = Path("out.html").read_text()
    zero, ten = (float(re.search(rf'x="([\d.]+)"[^>]*middle">{label}<', text)[1]) for label in ["0", "10 s"])
    shade = next(attributes for tag, attributes in page.elements if tag == "rect")
    assert round((float(shade["x"]) - zero) / (ten - zero) * 10, 1) == 3
    assert round(float(shade["width"]) / (ten - zero) * 10, 1) == 5


def test_settings_are_those_in_effect_with_their_origins(mirrorlab):
    with Path("tiny.properties").open("a") as file:
        file.write("backup.producer.linger.ms = 7\nprimary->backup.producer.batch.size = 999\n")
    rows = report(mirrorlab, "run", "tiny.yaml", "--set", "dr.producer.acks=1", "--set", "dr.client=java-3.9").rows
    assert ["linger.ms", "7", "tiny.properties:7 (backup.producer.linger.ms=7)"] in rows
    assert ["batch.size", "16384", "default of a mirror on java-3.9"] in rows  # That line reaches no data producer.
    assert any(row[:2] == ["acks", "1"] and row[2].startswith("--set") for row in rows)


def test_its_command_repeats_the_run(mirrorlab):
    words = ["run", "tiny.yaml", "--seed", "7", "--set", "description=it's $(a) `b`"]
    command = shlex.split(report(mirrorlab, *words).texts_of("pre")[-1])
    assert command == ["mirrorlab", *words]


def test_it_holds_no_secret(mirrorlab):
    with Path("tiny.properties").open("a") as file:
        file.write("backup.ssl.key.password = hunter2\n")
    secrets = [
        "dr.producer.sasl.jaas.config=hunter2",
        "dr.consumer={ssl.key.password: hunter2}",
        "dr.worker.api.key=hunter2",
    ]
    page = report(mirrorlab, "run", "tiny.yaml", *(word for secret in secrets for word in ["--set", secret]))
    assert "hunter2" not in Path("out.html").read_text()
    assert "dr.producer.sasl.jaas.config=HIDDEN" in page.texts_of("pre")[-1]


def test_markup_in_names_stays_text_in_a_browser(mirrorlab):
    scenario = f"{MARKUP}.yaml"
    Path(scenario).write_text(
        Path("tiny.yaml").read_text().replace("A small mirror", json.dumps(MARKUP) + " #").replace("wan", "<u>wan")
    )

    # No Kafka topic can have such a name, but a stored result can.
    def rename_topic(result):
        result["tables"]["dr.topics"][0]["topic"] = MARKUP
        result["events"][0]["where"] = MARKUP

    save_as_live(mirrorlab, scenario, rename_topic)
    report(mirrorlab, "compare", scenario, "--live", "live.json", "--seeds", "1")
    page = in_chromium("out.html")
    assert {tag for tag, _ in page.elements} <= set(OWN_TAGS.split())
    assert not [name for _, attributes in page.elements for name in attributes if name in {"src", "href", "onerror"}]
    assert page.texts_of("h1") == [f"Mirrorlab: {scenario}, on real Kafka"]
    assert MARKUP in page.texts_of("p")
    assert {MARKUP, "<u>wan"} <= {row[0] for row in page.rows if row}


def test_a_comparison_draws_both_runs(mirrorlab):
    save_as_live(mirrorlab, "tiny.yaml", lambda result: result["metrics"].update({"dr.lost": 5}))
    page = report(mirrorlab, "compare", "tiny.yaml", "--live", "live.json", "--seeds", "2")
    assert ["dr.lost", "5", "0", "-100.0%"] in page.rows
    assert {"live", "simulated"} == set(page.texts_of("i"))


def test_a_full_disk_is_an_error_and_the_result_is_still_printed(mirrorlab):
    done = mirrorlab("run", "tiny.yaml", "--report", "/dev/full")
    assert done.returncode == 3
    assert "No space left" in done.stderr
    assert done.stdout.startswith("MET")


def test_a_report_that_cannot_be_finished_leaves_the_old_one(program, folder):
    Path("out.html").write_text("old")
    before = set(folder.iterdir())
    done = subprocess.run(
        ["prlimit", "--fsize=1000", program, "run", "tiny.yaml", "--report", "out.html"], capture_output=True
    )
    assert done.returncode == 3
    assert Path("out.html").read_text() == "old"
    assert set(folder.iterdir()) == before
