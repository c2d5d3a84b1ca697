"""From raw signals to features."""

from typing import Any

from . import _core
from ._call import Request
from ._data import Data, Frame, Path
from ._extraction_record import attach_record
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

    A pandas frame notes in its `attrs` how it was made. A model that is fitted to its unchanged values can
    then score raw files. The named parameters are those of `train`. Signals in memory are measured on one
    core, so `comm` needs paths.
    """
    with Request(
        "extract", data, options, ranks=ranks, comm=comm, config=config, progress=progress
    ) as request:
        columns, record = _core.extract(request)
    frame = request.table.result(columns)
    if hasattr(frame, "attrs"):
        attach_record(frame, record)
    return frame
