"""The data of one call, in whatever form the user has it."""

import os
import sys
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import pandas as pd

from . import _core, _pandas
from ._blocks import Array, Block, Column, RowSource, number_block, unnamed_columns
from ._errors import InputError
from ._extraction_record import record_of

if TYPE_CHECKING:
    import polars as pl

Path: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = (
    "pd.DataFrame | pl.DataFrame | pl.LazyFrame | Array | Mapping[str, Any] | Path | Sequence[Any]"
)
#: A frame of Polars if the data is one, and else of pandas.
Frame: TypeAlias = Any


def _is_polars(data: object) -> bool:
    polars = sys.modules.get("polars")
    return polars is not None and isinstance(data, polars.DataFrame | polars.LazyFrame)


def small_numbers(frame: Any) -> Array | None:
    """A small frame of plain numbers as one array. Copying it is quicker than taking each column in turn."""
    if frame.shape[0] * frame.shape[1] > 250_000:
        return None
    if isinstance(frame, pd.DataFrame):
        kinds = set(frame.dtypes.tolist())
        is_plain = all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in kinds)
    else:
        is_plain = _is_polars(frame) and all(kind.is_float() or kind.is_integer() for kind in frame.dtypes)
    return frame.to_numpy() if is_plain else None


class Table:
    """Either `paths`, or `blocks` that refer to the user's memory."""

    def __init__(self, data: Any, is_wanted: Callable[[str], bool] = lambda name: False) -> None:
        """`is_wanted` tells which levels of an index serve as columns."""
        self.paths: list[bytes] = []
        self.blocks: list[Block] | None = None
        self.extraction = ""
        self._frame: Any = None
        if isinstance(data, str | os.PathLike):
            data = [data]
        elif isinstance(data, Mapping) and all(map(pd.api.types.is_scalar, data.values())):
            data = [dict(data)]
        if isinstance(data, list | tuple) and all(isinstance(own, str | os.PathLike) for own in data):
            self.paths = [os.fsencode(path) for path in data]
        elif isinstance(data, list) and isinstance(data[0], Block):
            self.blocks = data
        elif isinstance(data, np.ndarray) and data.ndim in (1, 2) and data.dtype.kind in "fiu":
            values = np.ma.filled(data.astype(float), np.nan) if np.ma.is_masked(data) else np.asarray(data)
            self.blocks = [number_block(unnamed_columns(data.shape[1] if data.ndim == 2 else 1), values)]
        elif _is_polars(data):
            from . import _polars

            self._frame = data.collect() if hasattr(data, "collect") else data
            self.blocks = [_polars.block_of(column) for column in self._frame]
        elif isinstance(data, pd.DataFrame | Mapping | list) or (
            isinstance(data, np.ndarray) and data.ndim < 3
        ):
            self._frame = data if isinstance(data, pd.DataFrame) else pd.DataFrame(data)
            self.blocks = _pandas.blocks_of(self._frame, is_wanted)
            self.extraction = record_of(self._frame)
        else:
            raise InputError(
                "The data must be a pandas or Polars DataFrame, a NumPy array of rows and columns, or paths, "
                f"and not this {type(data).__name__}."
            )

    @property
    def cells(self) -> int | None:
        """Unknown for files."""
        return None if self.blocks is None else sum(block.values.size for block in self.blocks)

    def result(self, columns: list[Column]) -> Frame:
        """A table from the library as a frame of this data's kind."""
        names = [column[0] for column in columns]
        source = None
        if _core.input_row in names:
            place = names.index(_core.input_row)
            positions = columns[place][1]
            columns = columns[:place] + columns[place + 1 :]
            if self._frame is not None:
                # The positions ascend, so as many as the frame has rows are all of them.
                rows = positions.astype(np.intp) if len(positions) < len(self._frame) else None
                source = RowSource(self._frame, rows, names[:place])
        if _is_polars(self._frame):
            from . import _polars

            return _polars.frame_of(columns, source)
        return _pandas.frame_of(columns, source)
