"""Columns as the extension takes them: arrays that it reads in place."""

from collections.abc import Iterable
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
#: Of a result: the name, the values, the levels that those are positions in, and the clock of their seconds.
Column: TypeAlias = tuple[str, Array, list[str] | None, str]

#: Above this, a double cannot hold every whole number.
LARGEST_EXACT = 2**53


class Block(NamedTuple):
    """One or more columns of one type."""

    names: list[str]
    #: By row and column.
    values: Array
    #: If given, the values are positions in these texts, or -1 where one is missing.
    levels: list[str] | None = None
    #: If "local" or "utc", the values are microseconds since 1970.
    clock: str = ""


def unnamed_columns(count: int) -> list[str]:
    """The names that the columns of a file without a header get."""
    return [f"V{position + 1}" for position in range(count)]


def number_block(names: list[str], values: Array) -> Block:
    if values.dtype.char not in "dfbhilqBHILQ" or not values.dtype.isnative:
        values = values.astype(np.float64)
    return Block(names, values.reshape(len(values), len(names)))


def level_text(level: object) -> str:
    if isinstance(level, bytes):
        return level.decode(errors="replace")
    # A category 2.0 must be the level that the number 2 is.
    if isinstance(level, float | np.floating) and float(level).is_integer():
        return str(int(level))
    return str(level)


def category_block(name: str, codes: Array, levels: Iterable[object]) -> Block:
    return Block([name], codes[:, None], [level_text(level) for level in levels])


def time_block(name: str, microseconds: Array, has_zone: bool) -> Block:
    return Block([name], microseconds[:, None], clock="utc" if has_zone else "local")
