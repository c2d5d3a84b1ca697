"""How a frame remembers that `extract` made it, so that a model fitted to it can score raw files."""

from typing import Any

import numpy as np
import pandas as pd

from ._blocks import Array

_KEY = "wearcast_extraction"


class _Record(str):
    """The library's record, as text that pandas can save, with the numbers that it gave."""

    columns: dict[str, Array]

    def __deepcopy__(self, memo: Any) -> "_Record":
        # pandas copies a frame's attrs in every operation.
        return self


def attach_record(frame: pd.DataFrame, text: str) -> None:
    record = frame.attrs[_KEY] = _Record(text)
    record.columns = {str(name): np.unique(values) for name, values in frame.select_dtypes(float).items()}


def record_of(frame: pd.DataFrame) -> str:
    """Empty if any extracted value has been changed, since raw files would then give other features."""
    record = frame.attrs.get(_KEY)
    if not isinstance(record, _Record):
        return ""
    for name, values in frame.items():
        if name in record.columns and not values.dropna().isin(record.columns[str(name)]).all():
            return ""
    return str(record)
