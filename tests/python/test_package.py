"""The wheel and `cmake --install`, used from outside the checkout."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

import mirrorlab as ml

ROOT = Path(__file__).resolve().parents[2]
BUILD = ROOT / "build"
PIP = [sys.executable, "-m", "pip", "--disable-pip-version-check"]


def run(*words, status=0, **variables):
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables
    done = subprocess.run(words, capture_output=True, encoding="utf-8", env=environment, timeout=3600, check=False)
    assert done.returncode == status, done.stdout + done.stderr
    return done


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A new environment with the wheel in it. It borrows pandas and the like from this one."""
    folder = tmp_path_factory.mktemp("wheel")
    # With the compiler and the flags of the build at hand, every object comes from the compiler cache.
    same = re.findall(
        r"^(CMAKE_CXX_COMPILER|CCACHE|MIRRORLAB_WERROR):\w+=(.*)", (BUILD / "CMakeCache.txt").read_text(), re.M
    )
    options = [f"build-dir={ROOT}/build-wheel", *(f"cmake.define.{name}={value}" for name, value in same)]
    run(
        *PIP,
        "wheel",
        ROOT,
        "--no-build-isolation",
        "--no-deps",
        f"--wheel-dir={folder}",
        *(f"--config-settings={each}" for each in options),
    )
    run(sys.executable, "-m", "venv", "--without-pip", folder / "venv")
    next(folder.glob("venv/lib/*/site-packages")).joinpath("borrowed.pth").write_text(sysconfig.get_path("purelib"))
    run(*PIP, "--python", folder / "venv/bin/python", "install", "--no-index", f"{next(folder.glob('*.whl'))}[dask]")
    return folder / "venv"


def test_the_wheel_gives_the_module_the_command_and_one_version(installed):
    script = """
import importlib.metadata, json, mirrorlab as ml
table = ml.sweep("cdc-capped-backoff", seeds=2)
budget = ml.budget("cdc-capped-backoff", seeds=1, limit=0.01)
print(json.dumps([ml.__file__, ml.__version__, importlib.metadata.version("mirrorlab"), len(table), budget.client]))
"""
    file, *facts = json.loads(run(installed / "bin/python", "-c", script).stdout)
    assert facts == [ml.__version__, ml.__version__, 2, "java-3.9"]
    assert Path(file).is_relative_to(installed)
    assert {"py.typed", "_core.pyi"} <= {path.name for path in Path(file).parent.iterdir()}
    assert os.access(Path(file).parents[1] / "_mirrorlab/bin/mirrorlab-subscription", os.X_OK)
    assert run(installed / "bin/mirrorlab", "--version").stdout == f"mirrorlab {ml.__version__}\n"
    assert run(installed / "bin/mirrorlab", "run", "cdc-capped-backoff").stdout.startswith("MET")
    assert "no command" in run(installed / "bin/python", "-m", "mirrorlab", "walk", status=2).stderr


def test_a_library_that_is_missing_at_import_gets_its_install_command(installed, folder):
    shutil.copytree(next(installed.glob("lib/*/site-packages/_mirrorlab")), folder / "_mirrorlab")
    engine = folder / "_mirrorlab/bin/mirrorlab-engine"
    engine.write_bytes(engine.read_bytes().replace(b"libsimgrid.so.", b"libsimgrid.so_"))
    advice = "\n  sudo apt-get install libsimgrid-dev\n"
    assert advice in run(installed / "bin/python", "-c", "import mirrorlab", status=1).stderr
    assert advice in run(installed / "bin/mirrorlab", "list", status=3, PYTHONPATH=str(folder)).stderr


def test_libraries_that_are_missing_at_build_time_get_their_install_command(folder):
    hidden = [f"-DCMAKE_DISABLE_FIND_PACKAGE_{name}=ON" for name in ("fmt", "yaml-cpp")]
    done = run("cmake", "-S", ROOT, "-B", folder / "build", "-G", "Ninja", *hidden, status=1)
    assert "sudo apt-get install libfmt-dev libyaml-cpp-dev\n" in done.stderr


def test_cmake_installs_programs_that_find_each_other(folder):
    run("cmake", "--install", BUILD, "--prefix", folder / "prefix")
    assert sorted(os.listdir("prefix/bin")) == ["mirrorlab", "mirrorlab-engine", "mirrorlab-subscription"]
    assert run("prefix/bin/mirrorlab", "run", "cdc-capped-backoff").stdout.startswith("MET")


def test_the_stub_names_all_that_the_compiled_module_has():
    stub = (ROOT / "python/mirrorlab/_core.pyi").read_text()
    declared = set(re.findall(r"^(?:\s*def |class |)([A-Za-z]\w*)[(:]", stub, re.M))
    assert declared == {name for name in (*dir(ml._core), *dir(ml._core.Sweep)) if not name.startswith("_")}
