"""One call of the library."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from . import _core
from ._data import Data, Path, Table
from ._errors import InputError
from ._listener import Listener
from ._options import as_texts, declared
from ._ranks import CELLS_TO_FIT, CELLS_TO_SCORE, thread_count

_ACTIVITIES = {
    "train": "Training",
    "tune": "Tuning",
    "explore": "Exploring",
    "extract": "Extracting",
    "predict": "Predicting",
    "evaluate": "Evaluating",
    "explain": "Explaining",
}
_FOR_FILES = {"path", "file-column", "separator", "header", "names", "skip", "encoding", "sheet", "dataset"}
_CELLS_PER_RANK = {"train": CELLS_TO_FIT, "tune": 1, "explain": 1000}


class Request:
    """What src/python/call.cpp reads. Leaving its `with` block gives the call's warnings."""

    def __init__(
        self,
        function: str,
        data: Data,
        options: Mapping[str, Any],
        *,
        ranks: int | None = None,
        comm: Any = None,
        config: Path | None = None,
        progress: bool = True,
        columns: Iterable[str] = (),
    ) -> None:
        """`columns` are those that a model reads, which may be levels of the index."""
        if comm is not None and (ranks is not None or not hasattr(comm, "py2f")):
            raise InputError("`comm` takes an mpi4py communicator, whose processes replace `ranks`.")
        self.function = function
        self.options = as_texts(function, options)
        self.config = None if config is None else os.fsencode(config)
        self.comm: int | None = None if comm is None else comm.py2f()
        self._columns = columns
        self.table = self._table_of(data) if comm is None else self._table_on_all_ranks(data, comm)
        self.paths, self.blocks, self.extraction = self.table.paths, self.table.blocks, self.table.extraction
        self.threads = thread_count(ranks, self.table.cells, _CELLS_PER_RANK.get(function, CELLS_TO_SCORE))
        if function == "extract" and self.blocks is not None:
            self.threads = 1
        shows_progress = progress and (comm is None or comm.rank == 0)
        self.listener = Listener(_ACTIVITIES.get(function, "") if shows_progress else "")
        given = {**options, "config": config}
        words = "".join(f", {key}={value!r}" for key, value in given.items() if value is not None)
        self.command = f"wearcast.{function}({'data' if self.blocks else repr(data)}{words})"

    def _table_of(self, data: Data) -> Table:
        is_vector = isinstance(data, np.ndarray) and data.ndim == 1 and data.dtype.names is None
        if is_vector and self.function != "extract":
            raise InputError(
                "The array has one dimension. Reshape it to (1, -1) for one row, or (-1, 1) for one column."
            )
        table = Table(data, self._is_wanted)
        if table.blocks is None:
            if not table.paths and self.function != "scorer":
                raise InputError("The list of data is empty.")
        elif self.function != "scorer" and (unused := sorted(_FOR_FILES.intersection(dict(self.options)))):
            raise InputError(f"`{unused[0].replace('-', '_')}` is for files, and the data is in memory.")
        return table

    def _is_wanted(self, name: str) -> bool:
        """Whether a level of the index serves as a column."""
        # explore finds the roles itself, and the others take these two as the group unless told otherwise.
        if self.function == "explore" or name.lower() in ("machine", "tool"):
            return True
        settings = list(self.options)
        if self.config is not None and os.path.isfile(self.config):
            with open(self.config, "rb") as file:
                settings += _core.parse_config(file.read(), self.config)
        naming = {option.name for option in declared(self.function).values() if option.names_columns}
        texts = [re.sub(r"\"[^\"]*\"|'[^']*'", "", text) for option, text in settings if option in naming]
        pattern = rf"(?<![\w.]){re.escape(name)}(?![\w.(])"
        return any(re.search(pattern, text, re.IGNORECASE) for text in [*self._columns, *texts])

    def _table_on_all_ranks(self, data: Data, comm: Any) -> Table:
        """Fails on all ranks or on none, since the others would wait for ever."""
        try:
            table = self._table_of(data)
        except Exception as error:
            comm.allgather(f"On rank {comm.rank}: {error}")
            raise
        sources = comm.allgather((table.paths, table.blocks is None))
        for source in sources:
            if isinstance(source, str):
                raise InputError(source)
        if any(source != sources[0] for source in sources):
            raise InputError("With `comm`, give every rank the same paths, or each its own rows in memory.")
        return table

    def __enter__(self) -> "Request":
        return self

    def __exit__(self, *error: object) -> None:
        self.listener.finish()
