"""The native programs, and the `mirrorlab` command. It stands apart so that the command need not import pandas."""

import os
import re
import subprocess
import sys

FOLDER = os.path.join(os.path.dirname(os.path.abspath(__file__)), "bin")
PROGRAM = os.path.join(FOLDER, "mirrorlab")

# Unlike those of the libraries alone, these names are the same in every release of Debian and Ubuntu.
PACKAGES = {
    "libboost_program_options": "libboost-program-options-dev",
    "libcrypto": "libssl-dev",
    "libfmt": "libfmt-dev",
    "librdkafka": "librdkafka-dev",
    "libre2": "libre2-dev",
    "libsimgrid": "libsimgrid-dev",
    "libyaml-cpp": "libyaml-cpp-dev",
}


def _missing_from(program: str) -> list[str]:
    """With this variable, the loader lists a program's libraries and does not run it."""
    environment = {**os.environ, "LD_TRACE_LOADED_OBJECTS": "1"}
    listing = subprocess.run(
        [program], env=environment, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace"
    )
    return re.findall(r"(\S+) => not found", listing.stdout)


def require_libraries() -> None:
    """Raises ImportError, with the command that mends it, if a system library is missing."""
    try:
        missing = sorted({*_missing_from(PROGRAM), *_missing_from(PROGRAM + "-engine")})
    except OSError as error:
        raise ImportError(
            f"Mirrorlab cannot start {error.filename}: {error.strerror}. Install it again with `pip install .`"
        ) from None
    if not missing:
        return
    packages = [PACKAGES.get(stem, stem + "-dev") for stem in (name.partition(".so")[0] for name in missing)]
    raise ImportError(
        f"Mirrorlab needs {', '.join(missing)}, which this machine lacks. On Debian or Ubuntu, run:\n"
        f"  sudo apt-get install {' '.join(packages)}\n"
        "If another version is installed, the wheel is for another system: build one here with `pip install .`"
    )


def main() -> int:
    try:
        require_libraries()
    except ImportError as error:
        print(error, file=sys.stderr)
        return 3
    os.execv(PROGRAM, ["mirrorlab", *sys.argv[1:]])
