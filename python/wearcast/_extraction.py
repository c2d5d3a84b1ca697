"""From raw signals to features."""

from typing import Any

from . import _core
from ._call import Request
from ._data import EXTRACTION, Data, Frame, Path
from ._options import with_options


@with_options
def extract(
    data: Data,
    *,
    ranks: int | None = None,
    comm: Any = None,
    config: Path | None = None,
    progress: bool = True,
    **options: Any,
) -> Frame:
    """Measures raw signals, and gives a frame with one row of features for each cut.

    A pandas frame notes in its `attrs` how it was made, so that a model fitted to it can score raw files.
    The named parameters are those of `train`. Signals in memory are measured on one core.
    """
    with Request(
        "extract", data, options, ranks=ranks, comm=comm, config=config, progress=progress
    ) as request:
        columns, record = _core.extract(request)
    frame = request.table.result(columns)
    if hasattr(frame, "attrs"):
        frame.attrs[EXTRACTION] = record
    return frame
