"""Runs the examples of the manual and of --help, each page's in order, in a copy of examples/."""

import re
import shutil

import matplotlib
import pytest
from matplotlib import pyplot

from .pages import HOW_TO_UPDATE, PAGES, ROOT, UPDATE, rewritten
from .shell import Shell, check_options, command_names, help_of
from .transcript import COMMAND, excerpt, replayed

START_AT_THE_TOP = {"README.md", "tutorial.md"}


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(ROOT / "examples", tmp_path / "examples"))
    (tmp_path / "build").mkdir()
    matplotlib.use("agg")
    yield Shell(tmp_path / "examples")
    pyplot.close("all")


def commands_in(block):
    prompt = r"\$ " if block.language == "console" else "(?!#)"
    return re.findall(rf"^{prompt}({COMMAND})", block.text, re.MULTILINE)


def sections_of(scenario):
    return {found[1]: found[0] for found in re.finditer(r"^(\w+):.*\n(?: .*\n)*", scenario, re.MULTILINE)}


def try_yaml(text, shell):
    """A calibration or a part of a scenario is tried in orders.yaml."""
    sections = sections_of(text)
    if "client" in sections:
        (shell.folder / "shown-costs.yaml").write_text(text)
        text = "costs: {preset: shown-costs.yaml}\n"
    if "duration" not in sections:
        text = "".join((sections_of((shell.folder / "orders.yaml").read_text()) | sections_of(text)).values())
    (shell.folder / "shown.yaml").write_text(text)
    shell.enter("mirrorlab run shown.yaml")


def try_csv(text, shell):
    (shell.folder / "shown.csv").write_text(text)
    shell.enter(f"mirrorlab {'init' if text.startswith('topic') else 'calibrate'} shown.csv --out from-csv.yaml")


def try_properties(text, shell):
    (shell.folder / "shown.properties").write_text(text)
    shell.enter("mirrorlab check shown.properties --strict")


TRY_FILE = {"yaml": try_yaml, "csv": try_csv, "properties": try_properties}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_of_a_page_work_as_shown(page, shell):
    if page.name in START_AT_THE_TOP:
        shell.folder = shell.folder.parent
    names = {}

    def tried(block):
        if not block.is_run:
            for command in commands_in(block) if block.language in ("sh", "console") else []:
                check_options(command)
        elif block.language == "console":
            return replayed(block.text, shell.enter)
        elif block.language == "sh":
            for command in commands_in(block):
                shell.enter(command)
        elif block.language == "python":
            exec(compile("\n" * block.line + block.text, page, "exec"), names)
        elif block.language in TRY_FILE:
            TRY_FILE[block.language](block.text, shell)
        else:
            pytest.fail(f"{page.name}:{block.line}: nothing runs this block; put <!-- not run: WHY --> above it")
        return block.text

    today = rewritten(page, tried)
    if UPDATE:
        page.write_text(today)
    assert page.read_text() == today, f"{page.name} shows stale output; {HOW_TO_UPDATE}"


@pytest.mark.parametrize("command", ["", *command_names()], ids=lambda command: command or "mirrorlab")
def test_help_ends_with_examples_that_work(command, shell):
    examples = re.search(r"\nExamples?\n((?:  .+\n)+)\Z", help_of(command))[1]
    for example in examples.splitlines():
        assert example.startswith(f"  mirrorlab {command}")
        shell.enter(example.strip())


@pytest.mark.parametrize(
    "command",
    [
        "mirrorlab run absent.yaml",
        "mirrorlab list  # exits 1",
        "mirrorlab compare orders.yaml --sedes 3",
        "scripts/absent",
        "scripts/demo --absent",
        "rm orders.yaml",
    ],
)
def test_a_rotten_command_is_noticed(command, shell):
    with pytest.raises(AssertionError):
        shell.enter(command)


def test_an_excerpt_follows_its_paragraphs():
    output = "MET: 4 of 4\n\nPipeline\n  lost 0\n\nWhy\n  it took 9 s\n\nThis run\n  0.2 s\n"
    assert (
        excerpt(output, like="MET: 3 of 4\n...\nWhy\n  it took 8 s\n...\n")
        == "MET: 4 of 4\n...\nWhy\n  it took 9 s\n...\n"
    )
    assert excerpt(output, like="MET: 4 of 4\n") == output
