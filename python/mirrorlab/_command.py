"""Calls a command of the `mirrorlab` program, and brings back its JSON.

A process of its own keeps a live run's threads, signal handlers and crashes out of the interpreter, and gives every
function the command's own checks. cli/caller.hpp is the other side of this.
"""

import json
import re
import signal
import subprocess
import tempfile
from collections.abc import Iterable, Mapping
from typing import IO, Any, TypeVar

from _mirrorlab import PROGRAM
from mirrorlab._errors import InputError, RunError
from mirrorlab._html import preformatted
from mirrorlab._progress import Progress
from mirrorlab._scenario import Scenario
from mirrorlab._values import spelled

PACKED_SCENARIO = "<caller>.yaml"


class Answer(dict[str, Any]):
    """What a command prints with `--json`, as a dict whose keys are attributes too. It shows as the command's text."""

    summary: str = ""
    ok: bool = True  # The command's exit status was 0.

    def __getattr__(self, name: str) -> Any:
        if name in self:
            return self[name]
        raise AttributeError(f"{type(self).__name__} has no {name!r}; its keys are {', '.join(self)}")

    def __repr__(self) -> str:
        return self.summary.rstrip() or json.dumps(self, indent=2)

    def _repr_html_(self) -> str:
        return preformatted(repr(self))


AnswerType = TypeVar("AnswerType", bound=Answer)


def call(
    kind: type[AnswerType], command: str, /, *operands: object, progress: bool | None = None, **options: object
) -> AnswerType:
    """Runs `mirrorlab COMMAND --json`. Raises InputError or RunError, as its exit status says.

    `record_size="1 kB"` becomes `--record-size`. True is a switch; None and False are left out. A list repeats its
    option, and so does a dict, as KEY=VALUE. One operand or option may be a Scenario.
    """
    words = [PROGRAM, "--for-python", command, "--json"]
    words += [f"--{name}" if text is None else f"--{name}={text}" for name, text in options_of(options)]
    words += ["--", *map(_word, operands)]
    given = [value._packed for value in (*operands, *options.values()) if isinstance(value, Scenario)]
    with tempfile.TemporaryFile() as packed, tempfile.TemporaryFile() as output, Progress(progress) as bar:
        packed.write(b"".join(given))
        packed.seek(0)
        status, summary, last_words = _carry_out(words, packed, output, bar)
        output.seek(0)
        printed = output.read()

    ending = f"was ended by signal {-status} ({signal.strsignal(-status)})" if status < 0 else f"exited {status}"
    try:
        answer = kind(json.loads(printed))
    except ValueError:
        raise RunError(f"mirrorlab {command} {ending} before it answered. {last_words}".rstrip()) from None
    if status not in (0, 1) and "error" in answer:
        raise _error_of(answer["error"], status, options)
    if status not in (0, 1, 2):  # Its files are written after its answer.
        raise RunError(f"mirrorlab {command} {ending} before it had written everything. {last_words}".rstrip())
    answer.summary, answer.ok = summary, status == 0
    return answer


def _word(value: object) -> str:
    return PACKED_SCENARIO if isinstance(value, Scenario) else spelled(value)


def options_of(arguments: Mapping[str, object]) -> list[tuple[str, str | None]]:
    """Each option without its dashes, and its value; None for a switch."""

    def texts_of(value: object) -> list[str | None]:
        if value is None or isinstance(value, bool):
            return [None] if value else []
        if isinstance(value, Mapping):
            return [f"{key}={spelled(member, key)}" for key, member in value.items()]
        return [_word(item) for item in (value if isinstance(value, list | tuple) else [value])]

    return [(name.replace("_", "-"), text) for name, value in arguments.items() for text in texts_of(value)]


def _carry_out(words: list[str], packed: IO[bytes], output: IO[bytes], bar: Progress) -> tuple[int, str, str]:
    summary = last_words = ""
    try:
        # In a group of its own, so that Ctrl-C is Python's to act on.
        process = subprocess.Popen(words, stdin=packed, stdout=output, stderr=subprocess.PIPE, process_group=0)
    except OSError as error:
        raise RunError(f"cannot start {words[0]}: {error.strerror}") from None
    assert process.stderr is not None
    with process:
        try:
            for line in process.stderr:
                if line.startswith(b'{"progress": '):
                    bar.show(*json.loads(line)["progress"])
                elif line.startswith(b'{"summary": ') and line.endswith(b"\n"):
                    summary = json.loads(line)["summary"]
                else:
                    last_words = line.decode(errors="replace").strip()
        except BaseException:
            process.stderr.close()
            process.terminate()
            process.wait()  # A live run first removes what it has started.
            raise
    return process.returncode, summary, last_words


def _error_of(error: Mapping[str, Any], status: int, options: Iterable[str]) -> Exception:
    """With the options spelt as the arguments that they came from."""

    def respelt(text: str | None) -> str:
        def argument(option: re.Match[str]) -> str:
            name = option[1].replace("-", "_")
            return name if name in options else option[0]

        return re.sub(r"(?<![\w/-])--([a-z][a-z-]*)", argument, text or "")

    if status != 2:
        return RunError(respelt(error["cause"]))
    file = None if error["file"] == "command line" else respelt(error["file"])
    return InputError(respelt(error["cause"]), respelt(error["fix"]), file, error["line"])
