"""To and from the data frames of pandas."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from ._blocks import (
    LARGEST_EXACT,
    Block,
    Column,
    RowSource,
    category_block,
    column_names,
    number_block,
    string_block,
    time_block,
)


def _objects(name: str, column: "pd.Series[Any]") -> Block:
    try:
        codes, levels = pd.factorize(column)
    except (TypeError, NotImplementedError):
        # Cells such as lists are no error unless the model uses them.
        codes, levels = pd.factorize(column.map(str))
    kind = pd.api.types.infer_dtype(levels)
    if kind in ("floating", "mixed-integer-float", "decimal", "empty") or (
        kind == "integer" and np.abs(levels.to_numpy(float)).max() <= LARGEST_EXACT
    ):
        return number_block([name], np.append(levels.to_numpy(float), np.nan)[codes])
    # Dates are recognised in their text.
    return string_block(name, codes, levels)


def block_of(name: str, column: "pd.Series[Any]") -> Block:
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind in "fiu":
        return number_block([name], column.to_numpy())
    if isinstance(dtype, pd.CategoricalDtype):
        return category_block(name, column.cat.codes.to_numpy(), dtype.categories)
    if isinstance(dtype, pd.PeriodDtype):
        return block_of(name, column.dt.to_timestamp())
    if dtype.kind == "M":
        times = pd.DatetimeIndex(column)
        naive = times if times.tz is None else times.tz_convert(None)
        return time_block(name, np.asarray(naive, "datetime64[us]").view(np.int64), times.tz is not None)
    if dtype.kind == "m":
        return number_block([name], np.asarray(pd.TimedeltaIndex(column).total_seconds()))
    if dtype.kind in "fiu" and not column.hasnans:
        return number_block([name], column.to_numpy(getattr(dtype, "numpy_dtype", np.float64)))
    if dtype.kind == "f":
        return number_block([name], column.to_numpy(getattr(dtype, "numpy_dtype", float), na_value=np.nan))
    return _objects(name, column)


def blocks_of(frame: pd.DataFrame, is_wanted: Callable[[str], bool]) -> list[Block]:
    """The levels of the index that are wanted or hold times, and then the columns.

    Other levels are left out, since "." in a formula would learn from the rows' identifiers.
    """
    names = column_names(frame.columns.tolist())
    blocks = []
    for position, label in enumerate(frame.index.names):
        level = frame.index.get_level_values(position)
        has_times = isinstance(level, pd.DatetimeIndex | pd.PeriodIndex)
        name = "time" if label is None and has_times else label
        if name is None or str(name).lower() in map(str.lower, names):
            continue
        if has_times or is_wanted(str(name)):
            blocks.append(block_of(str(name), pd.Series(level)))
    return blocks + [block_of(name, column) for name, (_, column) in zip(names, frame.items(), strict=True)]


def _values(column: Column) -> Any:
    _, values, levels, clock = column
    if levels is not None:
        return np.array([*levels, None], object)[np.nan_to_num(values, nan=-1).astype(np.intp)]
    if clock:
        return pd.to_datetime(np.round(values * 1e6), unit="us", utc=clock == "utc")
    return values


def frame_of(columns: list[Column], source: RowSource | None) -> pd.DataFrame:
    """A result as a frame. With a source, it has that frame's index, and the types of its tools and times."""
    if source is None:
        return pd.DataFrame({column[0]: _values(column) for column in columns}, copy=False)
    given = source.frame
    places = {name.strip(): place for place, name in enumerate(column_names(given.columns.tolist()))}
    in_index = {"time" if name is None else name for name in given.index.names}
    chosen = slice(None) if source.rows is None else source.rows
    values = {}
    for column in columns:
        name = column[0]
        if name in source.copied_columns and name in places:
            values[name] = given.iloc[:, places[name]].array[chosen].copy()
        elif name not in source.copied_columns or name not in in_index:
            values[name] = _values(column)
    return pd.DataFrame(values, index=given.index[chosen], copy=False)
