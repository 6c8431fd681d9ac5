"""Python's values, as the scenario reader spells them."""

import itertools
import json
import math
import numbers
import os
import re
from collections.abc import Iterable, Mapping
from datetime import timedelta
from typing import TypeAlias

import numpy as np

from mirrorlab import _core
from mirrorlab._errors import InputError

FilePath: TypeAlias = str | os.PathLike[str]
Time: TypeAlias = str | float | timedelta  # "90 s", or seconds.

# Elsewhere 4.0 means 4, which is all that Kafka's keys accept and what NumPy's ranges should give.
VERSION_KEYS = ("kafka", "spark", "aerospike")

# A list that holds itself, or a range with no end in sight, would never reach the reader and its limits.
MOST_LEVELS = 32
MOST_VALUES = 1_000_000


def plain(value: object, key: str) -> object:
    """With only the types of JSON in it."""
    seen = itertools.count(1)

    def walk(part: object, name: str, level: int) -> object:
        if level > MOST_LEVELS:
            raise InputError(f"this is nested over {MOST_LEVELS} levels deep", "flatten it", name)
        if next(seen) > MOST_VALUES:
            raise InputError(f"this holds over {MOST_VALUES:,} values", "use `count` or `topics_file`", name)
        if isinstance(part, Mapping):
            return {str(own): walk(member, str(own), level + 1) for own, member in part.items()}
        if isinstance(part, list | tuple | range | np.ndarray):
            return [walk(item, name, level + 1) for item in part]
        return _plain_scalar(part, name)

    return walk(value, key, 0)


def _plain_scalar(value: object, key: str) -> object:
    if isinstance(value, np.timedelta64):
        value = value.astype("timedelta64[us]")
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, bool | int | str):
        return value
    if isinstance(value, float) and math.isfinite(value):
        return int(value) if value.is_integer() and key.rpartition(".")[2] not in VERSION_KEYS else value
    if isinstance(value, timedelta):
        return f"{value.total_seconds():.15g} s"
    if isinstance(value, os.PathLike):
        return os.fsdecode(value)
    shown = value if isinstance(value, float) else f"a {type(value).__name__}"
    raise InputError(f"{shown} cannot be the value of a setting", 'give a number, or text such as "70 ms"', key)


def spelled(value: object, key: str = "") -> str:
    """As it would stand after the = of --set."""
    value = plain(value, key)
    return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


def settings_of(settings: Mapping[str, object]) -> list[tuple[str, str]]:
    if not isinstance(settings, Mapping):
        raise InputError(f"settings are a dict, not a {type(settings).__name__}", 'write {"dr.tasks": 8}')
    for path in settings:
        # What follows the path may be a secret.
        if (start := re.split(r"[=:\s]", str(path))[0]) != path:
            raise InputError("this is not a path", "write it as in dr.tasks or primary.topics[a.b].partitions", start)
    return [(path, spelled(value, path)) for path, value in settings.items()]


def whole(value: object, name: str, least: int, most: int) -> int:
    if isinstance(value, numbers.Integral) and not isinstance(value, bool) and least <= int(value) <= most:
        return int(value)
    raise InputError(f"{value!r} is not a whole number from {least} to {most}", "give one", name)


def seed_of(value: object) -> int:
    return whole(value, "seed", 0, 2**64 - 1)


def time_text(value: Time | None) -> str | None:
    if value is None:
        return None
    return f"{spelled(value)} s" if isinstance(value, numbers.Real) else spelled(value)


def timeout_of(value: Time | None) -> float | None:
    if (text := time_text(value)) is None:
        return None
    amount, unit = _core.quantity(text) or (0, "")
    if unit != "s" or amount <= 0:
        raise InputError(f"{value!r} is not a length of time", 'give seconds, or text such as "2 min"', "timeout")
    return amount


def is_collection(value: object) -> bool:
    return isinstance(value, Iterable) and not isinstance(value, str | bytes | Mapping)
