"""Holds the source to its layers: a folder includes only from those above it."""

import graphlib
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]

LAYERS = ["base", "replicator/core", "settings", "experiment", "replicator/live", "sim", "models", "testbed", "cli"]
OUTSIDE_THE_LAYERS = ("python/binding/", "tests/", "cmake/")
TESTBED_ORDER = ["audit", "explain", "figures", "engine", "lab", "run", "budget", "report"]
TESTBED_ORDER += ["sweep", "check", "init", "plan", "calibrate"]

# All that the core may take from outside the project. <chrono> comes through base/units.hpp, for its types alone.
PURE_HEADERS = re.compile(
    r"algorithm|array|bit|cctype|charconv|cmath|compare|concepts|cstddef|cstdint|deque|functional|iterator|limits|list"
    r"|map|memory|numeric|optional|queue|ranges|set|span|stdexcept|string|string_view|tuple|type_traits|utility"
    r"|unordered_(map|set)|variant|vector|fmt/(core|format)\.h|re2/\w+\.h"
)
IMPURE_CALLS = re.compile(r"\b(system_clock|steady_clock|high_resolution_clock|fmt::print|getenv)\b")

FOLDERS = re.findall(r"^mirrorlab_folder\(([\w/]+)", (ROOT / "CMakeLists.txt").read_text(), re.MULTILINE)


def sources(folder):
    return sorted(path for pattern in ("*.[ch]pp", "*.[ch]pp.in") for path in (ROOT / folder).rglob(pattern))


TOPS = [top.name for top in ROOT.iterdir() if top.is_dir() and not re.fullmatch(r"\..*|build(-.*)?", top.name)]
ALL = [str(path.relative_to(ROOT)) for top in TOPS for path in sources(top)]


def includes(path):
    return re.findall(r'^\s*#\s*include\s*[<"]([^>"]+)', path.read_text(), re.MULTILINE)


def folder_of(name):
    return next((folder for folder in FOLDERS if name.startswith(f"{folder}/")), None)


def is_ours(name):
    return name.startswith(".") or (ROOT / name).is_file()


def reached_from(folder):
    """Every header that a folder's files include, directly or through the project's own."""
    reached = set()
    waiting = sources(folder)
    assert waiting
    while waiting:
        for name in set(includes(waiting.pop())) - reached:
            reached.add(name)
            if is_ours(name):
                waiting.append(ROOT / name)
    return reached


def test_the_build_lists_folders_in_the_order_of_the_layers():
    def rank(folder):
        layer = next(index for index, layer in enumerate(LAYERS) if f"{folder}/".startswith(f"{layer}/"))
        return layer, TESTBED_ORDER.index(Path(folder).name) if folder.startswith("testbed/") else 0

    assert sorted(FOLDERS, key=rank) == FOLDERS


def test_the_manual_lists_the_folders_in_the_order_of_the_build():
    section = (ROOT / "docs/architecture.md").read_text().split("## Folders")[1].split("\n## ")[0]
    first_cells = " ".join(re.findall(r"^\| (.*?) \|", section, re.MULTILINE))
    assert [name for name in re.findall(r"`([\w/]+)/`", first_cells) if name in FOLDERS] == FOLDERS


def test_every_source_is_in_a_folder_that_is_built():
    assert ALL
    assert [name for name in ALL if folder_of(name) is None and not name.startswith(OUTSIDE_THE_LAYERS)] == []


def test_every_header_of_ours_is_named_from_the_root_in_one_way():
    """Any other spelling would slip past the tests below."""
    quoted = re.compile(r"^\s*#\s*include\s*(?!<)(\S+)", re.MULTILINE)
    headers = {f'"{name}"' for name in ALL if name.endswith(".hpp")}
    assert [
        (name, one) for name in ALL for one in quoted.findall((ROOT / name).read_text()) if one not in headers
    ] == []


def test_no_header_includes_itself_through_others():
    graphlib.TopologicalSorter({name: includes(ROOT / name) for name in ALL}).prepare()  # Its error names the cycle.


def test_the_python_module_includes_neither_commands_nor_tests():
    ours = [name for name in reached_from("python") if is_ours(name)]
    assert ours
    assert [name for name in ours if name.startswith(("cli/", "tests/"))] == []


@pytest.mark.parametrize("folder", FOLDERS)
def test_a_folder_includes_only_from_itself_and_above(folder):
    allowed = FOLDERS[: FOLDERS.index(folder) + 1]
    wrong = [
        (path.name, name)
        for path in sources(folder)
        for name in includes(path)
        if is_ours(name) and (".." in name or folder_of(name) not in allowed)
    ]
    assert wrong == []


def test_only_sim_includes_simgrid():
    simgrid = re.compile(r"(simgrid|xbt)\b")
    users = {folder for folder in FOLDERS for path in sources(folder) if any(map(simgrid.match, includes(path)))}
    assert users == {"sim"}


def test_the_core_has_no_clock_thread_or_io():
    outside = {name for name in reached_from("replicator/core") if not is_ours(name)}
    direct = {name for path in sources("replicator/core") for name in includes(path)}
    assert {name for name in outside if not PURE_HEADERS.fullmatch(name)} <= {"chrono"} - direct
    assert [path.name for path in sources("replicator/core") if IMPURE_CALLS.search(path.read_text())] == []


def test_the_audit_shares_no_logic_with_the_replicator():
    # The scenario's values bring the core's plain config struct with them.
    assert {name for name in reached_from("testbed/audit") if name.startswith("replicator/")} <= {
        "replicator/core/config.hpp"
    }
    direct = [name for path in sources("testbed/audit") for name in includes(path)]
    assert [name for name in direct if name.startswith(("replicator/", "models/"))] == []
