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
    #: Whether levels that are numbers make this a column of numbers, as in a CSV file.
    infers_type: bool = False


class RowSource(NamedTuple):
    """The user's frame that the rows of a result are from."""

    frame: Any
    #: Their positions in it, or None if the result has all rows.
    rows: Array | None
    #: The result's columns that name the tools and times, and hold the frame's own values.
    copied_columns: list[str]


def unnamed_columns(count: int) -> list[str]:
    """The names that the columns of a file without a header get."""
    return [f"V{position + 1}" for position in range(count)]


def number_block(names: list[str], values: Array) -> Block:
    if values.dtype.char not in "dfbhilqBHILQ" or not values.dtype.isnative:
        values = values.astype(np.float64)
    return Block(names, values.reshape(len(values), len(names)))


def level_text(level: object) -> str:
    if type(level) is str and level.isascii():
        return level
    if isinstance(level, bytes):
        return level.decode(errors="replace")
    # A category 2.0 must be the level that the number 2 is.
    if isinstance(level, float | np.floating) and float(level).is_integer():
        return str(int(level))
    # A lone surrogate has no UTF-8.
    return str(level).encode(errors="replace").decode()


def category_block(name: str, codes: Array, levels: Iterable[object]) -> Block:
    return Block([name], codes[:, None], [level_text(level) for level in levels])


def string_block(name: str, codes: Array, levels: Iterable[object]) -> Block:
    """Strings are read as a file's cells are, except that a column of only digits holds identifiers."""
    block = category_block(name, codes, levels)
    return block._replace(infers_type=not all(level.isdigit() for level in block.levels or [] if level))


def column_names(labels: list[Any]) -> list[str]:
    """The names for the labels of a frame's columns, or the keys of a record."""
    if labels == list(range(len(labels))):
        return unnamed_columns(len(labels))
    parts = (label if isinstance(label, tuple) else (label,) for label in labels)
    return ["_".join(filter(None, map(level_text, label))) for label in parts]


def time_block(name: str, microseconds: Array, has_zone: bool) -> Block:
    return Block([name], microseconds[:, None], clock="utc" if has_zone else "local")
