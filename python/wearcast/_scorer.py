"""Scoring one record at a time."""

import datetime
import json
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from . import _core
from ._blocks import column_names, level_text
from ._call import Request
from ._errors import InputError, RejectedRecordError


def _plain(cell: object) -> object:
    """What JSON has for a cell that is no string or number of Python's own."""
    if cell is pd.NA or cell is pd.NaT:
        return None
    if isinstance(cell, np.datetime64):
        return _plain(pd.Timestamp(cell))
    if isinstance(cell, pd.Period):
        return _plain(cell.to_timestamp())
    if isinstance(cell, datetime.date):
        return cell.isoformat()
    if isinstance(cell, datetime.timedelta | np.timedelta64):
        return pd.Timedelta(cell).total_seconds()
    return cell.item() if isinstance(cell, np.number | np.bool_) else level_text(cell)


_encode = json.JSONEncoder(default=_plain, separators=(",", ":")).encode


def _text_of(record: Any) -> str:
    if isinstance(record, str):
        return record
    if hasattr(record, "_asdict"):
        record = record._asdict()
    if not hasattr(record, "items"):
        raise InputError(
            f"A record needs the names of its values, which a {type(record).__name__} lacks. Give a dict."
        )
    cells = dict(record.items())
    if not all(type(key) is str for key in cells):
        cells = dict(zip(column_names(list(cells)), cells.values(), strict=True))
    return _encode(cells)


class Scorer:
    """Scores records as they arrive, and keeps each tool's history, as the program's `stream` does.

    `Model.scorer` makes one.
    """

    def __init__(self, pipeline: _core.Pipeline, request: Request, has_history: bool) -> None:
        self._request = request
        with request:
            self._scorer = _core.RecordScorer(pipeline, request, has_history)

    def score(self, record: "Mapping[str, Any] | pd.Series[Any] | str") -> dict[str, Any]:
        """The prediction for a record: a dict, a row of a frame, or a line of JSON or CSV.

        It has the tool's name, the columns of `Model.predict`, and `alerts` if the record raised any. For
        the header of CSV it is empty. A record that is unreadable, repeated or late raises
        `RejectedRecordError`, and the scorer can still be used.
        """
        with self._request:
            text = self._scorer.score(_text_of(record))
        message: dict[str, Any] = json.loads(text or "{}")
        if text.startswith('{"rejected":') and "record" in message:
            raise RejectedRecordError(message["reason"], message["rejected"])
        return message

    __call__ = score
