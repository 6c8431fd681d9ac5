"""Holds the manual's links, and the options and files that it names, to what exists."""

import inspect
import re

import pytest

import mirrorlab as ml

from .pages import PAGES, ROOT, prose_of
from .shell import command_names, help_of

OPTION = r"(?<![\w-])--[a-z][a-z-]*"
OPTIONS_OF_OTHER_PROGRAMS = {"--describe", "--modversion", "--no-deps", "--override", "--unidiff-zero", "--build"}
OPTIONS_OF_OTHER_PROGRAMS |= {"--install", "--prefix"}

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


@pytest.fixture(scope="module")
def options():
    return set(re.findall(OPTION, "".join(map(help_of, ["", *command_names()]))))


def anchors_of(page):
    headings = re.findall(r"^#+ (.+)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page):
    """Each link within the project, as its file and its anchor."""
    targets = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in targets]


def code_in(page):
    return re.findall(r"`([^`]+)`", prose_of(page))


@each_page
def test_links_lead_somewhere(page):
    for path, anchor in links_of(page):
        assert path.exists()
        assert not anchor or anchor in anchors_of(path)


def test_the_readme_lists_every_page():
    assert set(PAGES[1:]) <= {path for path, _ in links_of(PAGES[0])}


@each_page
def test_named_options_exist(page, options):
    of_scripts = re.findall(OPTION, "".join(path.read_text() for path in ROOT.glob("scripts/*") if path.is_file()))
    assert (
        set(re.findall(OPTION, " ".join(code_in(page)))) - options - {*of_scripts} - OPTIONS_OF_OTHER_PROGRAMS == set()
    )


def test_every_option_is_in_the_manual(options):
    assert options - set(re.findall(OPTION, "".join(map(prose_of, PAGES)))) == set()


@each_page
def test_named_functions_and_arguments_exist(page):
    for name, arguments in re.findall(r"\bml\.(\w+)(\([^`\n]*\))?", page.read_text()):
        assert hasattr(ml, name)
        for argument in re.findall(r"[( ](\w+)=", arguments):
            assert argument in inspect.signature(getattr(ml, name)).parameters


@each_page
def test_named_files_of_the_project_exist(page):
    folders = {path.name for path in ROOT.iterdir() if path.is_dir() and not path.name.startswith("build")}
    paths = [word for code in code_in(page) for word in code.split() if "/" in word and word.split("/")[0] in folders]
    assert [path for path in paths if not re.search("[A-Z]{4}", path) and not any(ROOT.glob(path))] == []
