"""Scenarios: loaded, checked and changed."""

import json
import os
from collections.abc import Mapping
from typing import Any, TypeAlias

import pandas as pd

from mirrorlab import _core
from mirrorlab._errors import InputError
from mirrorlab._values import FilePath, plain, settings_of

DICT_NAME = "<dict>"


class Scenario:
    """A scenario that has been checked, with the contents of every file that it names. Get one from `load`.

    It never changes, and it pickles. A pickle holds the config files whole, with any secrets in them.
    """

    def __init__(self, packed: bytes, settings: Mapping[str, object] | None = None) -> None:
        overrides = [f"{path}={value}" for path, value in settings_of({} if settings is None else settings)]
        try:
            self._reading = _core.read(packed, overrides)
        except InputError as error:
            if error.file == DICT_NAME and error.line and (path := _path_at(_core.source(packed)[0], error.line)):
                raise InputError(f"at {path}, {error.cause}", error.fix, error.file, error.line) from None
            raise

    def set(self, settings: Mapping[str, object]) -> "Scenario":
        """A changed copy. The paths are those of `--set`, and None removes a key.

        >>> load("broker-crash").set({"wan.rtt": "140 ms", "dr.tasks": 8, "crash": None})
        """
        return Scenario(self._packed, settings)

    @property
    def name(self) -> str:
        """The path or bundled name that it was loaded by."""
        return self._reading["name"]

    @property
    def description(self) -> str:
        return self._reading["description"]

    @property
    def seed(self) -> int:
        return self._reading["seed"]

    @property
    def duration(self) -> float:
        """For how many seconds its loads write."""
        return self._reading["duration"]

    @property
    def warnings(self) -> list[str]:
        """Settings that are ignored, or not modelled."""
        return list(self._reading["warnings"])

    @property
    def text(self) -> str:
        """Its YAML as it was loaded, without what `set` has changed."""
        return _core.source(self._packed)[0]

    @property
    def _packed(self) -> bytes:
        return self._reading["packed"]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Scenario) and self._packed == other._packed

    def __hash__(self) -> int:
        return hash(self._packed)

    def __repr__(self) -> str:
        # Paths alone, since a value may be a secret.
        paths = dict.fromkeys(setting.partition("=")[0] for setting in _core.source(self._packed)[1])
        changed = f", with {', '.join(paths)} set" if paths else ""
        return f"<Scenario {self.name!r}{changed}>"


ScenarioLike: TypeAlias = Scenario | FilePath | Mapping[str, Any]


def load(source: ScenarioLike, settings: Mapping[str, object] | None = None) -> Scenario:
    """A scenario from a bundled name, a file, lines of YAML or a dict of that shape, with any `settings` laid over it.

    The files that YAML text or a dict names are looked for in the working folder. Raises InputError.
    """
    if isinstance(source, Scenario):
        return source if settings is None else source.set(settings)
    if isinstance(source, Mapping):
        # JSON is YAML. With a line for each key, the line of an error says which key is meant.
        text = json.dumps(plain(source, ""), indent=1, ensure_ascii=False)
        return Scenario(_core.make_scenario(DICT_NAME, text, os.getcwdb()), settings)
    if isinstance(source, str) and "\n" in source:
        return Scenario(_core.make_scenario("<text>", source, os.getcwdb()), settings)
    if not isinstance(source, str | os.PathLike):
        raise InputError(f"a {type(source).__name__} is not a scenario", "give a bundled name, a path or a dict")
    return Scenario(_core.open_scenario(os.fsencode(source)), settings)


def scenarios() -> "pd.Series[str]":
    """The description of each bundled scenario, by its name."""
    return pd.Series(_core.bundled(), name="description").rename_axis("name")


def _path_at(text: str, line: int) -> str:
    """The keys that lead to a line of indented JSON."""
    keys: dict[int, str] = {}
    for row in text.split("\n")[:line]:
        depth = len(row) - len(row.lstrip())
        keys = {level: key for level, key in keys.items() if level < depth}
        if row.lstrip().startswith('"'):
            key, end = json.JSONDecoder().raw_decode(row, depth)
            if row.startswith(":", end):
                keys[depth] = key
    return ".".join(keys.values())
