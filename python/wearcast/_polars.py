"""To and from the data frames of Polars."""

import numpy as np
import polars as pl

from ._blocks import (
    LARGEST_EXACT,
    Block,
    Column,
    RowSource,
    category_block,
    number_block,
    string_block,
    time_block,
)


def block_of(column: pl.Series) -> Block:
    name, dtype = column.name, column.dtype
    if dtype in (pl.Datetime, pl.Date):
        microseconds = column.dt.epoch("us").fill_null(np.iinfo(np.int64).min).to_numpy()
        return time_block(name, microseconds, getattr(dtype, "time_zone", None) is not None)
    if dtype == pl.Duration:
        return number_block([name], column.dt.total_microseconds().to_numpy() / 1e6)
    if dtype in (pl.Decimal, pl.Null):
        return number_block([name], column.cast(pl.Float64).to_numpy())
    if dtype.is_numeric():
        # With nulls, whole numbers become floating-point numbers, which must not merge long identifiers.
        if dtype.is_float() or not (column.null_count() or str(dtype).endswith("128")):
            return number_block([name], column.to_numpy())
        values = column.cast(pl.Float64).to_numpy()
        if not (np.abs(values) >= LARGEST_EXACT).any():
            return number_block([name], values)
    if dtype == pl.Boolean:
        return category_block(name, column.cast(pl.Int8).fill_null(-1).to_numpy(), [False, True])
    if dtype.is_nested() or dtype in (pl.Object, pl.Binary):
        # Cells such as lists are no error unless the model uses them.
        column = pl.Series([None if cell is None else str(cell) for cell in column.to_list()])
    texts = column.cast(pl.String)
    levels = texts.drop_nulls().unique(maintain_order=True)
    codes = texts.cast(pl.Enum(levels)).to_physical().cast(pl.Int32).fill_null(-1)
    make_block = string_block if dtype == pl.String else category_block
    return make_block(name, codes.to_numpy(), levels.to_list())


def _values(column: Column) -> pl.Series:
    name, values, levels, clock = column
    numbers = pl.Series(name, values, nan_to_null=True)
    if levels is not None:
        return pl.Series(name, levels, pl.String).gather(numbers.cast(pl.UInt32))
    if clock:
        zone = "UTC" if clock == "utc" else None
        return (numbers * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us", zone))
    return numbers


def frame_of(columns: list[Column], source: RowSource | None) -> pl.DataFrame:
    """A result as a frame. With a source, it has the types of that frame's tools and times."""
    copied = {}
    if source is not None:
        for name in set(source.copied_columns).intersection(source.frame.columns):
            copied[name] = (
                source.frame[name] if source.rows is None else source.frame[name].gather(source.rows)
            )
    return pl.DataFrame([copied[column[0]] if column[0] in copied else _values(column) for column in columns])
