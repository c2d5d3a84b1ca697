"""One call of the library."""

import os
import re
from collections.abc import Iterable, Mapping
from typing import Any

from ._data import Data, Path, Table
from ._errors import InputError
from ._listener import Listener
from ._options import as_texts
from ._ranks import CELLS_TO_FIT, CELLS_TO_SCORE, thread_count

_ACTIVITIES = {"train": "Training", "tune": "Tuning", "extract": "Extracting", "explain": "Explaining"}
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
        self.table = Table(data, self._is_wanted) if comm is None else self._table_on_all_ranks(data, comm)
        self.paths, self.blocks, self.extraction = self.table.paths, self.table.blocks, self.table.extraction
        self.threads = thread_count(ranks, self.table.cells, _CELLS_PER_RANK.get(function, CELLS_TO_SCORE))
        if function == "extract" and self.blocks is not None:
            self.threads = 1
        shows_progress = progress and (comm is None or comm.rank == 0)
        self.listener = Listener(_ACTIVITIES.get(function, "") if shows_progress else "")
        given = {**options, "config": config}
        words = "".join(f", {key}={value!r}" for key, value in given.items() if value is not None)
        self.command = f"wearcast.{function}({'data' if self.blocks else repr(data)}{words})"

    def _is_wanted(self, name: str) -> bool:
        # explore finds the roles itself, and the others take these two as the group unless told otherwise.
        if self.function == "explore" or name.lower() in ("machine", "tool"):
            return True
        texts = [*self._columns, *(text for _, text in self.options)]
        if self.config is not None and os.path.isfile(self.config):
            with open(self.config, errors="replace") as file:
                texts += [line.partition("=")[2] for line in file if not line.startswith("#")]
        return (
            re.search(rf"(?<![\w.]){re.escape(name)}(?![\w.(])", "\n".join(texts), re.IGNORECASE) is not None
        )

    def _table_on_all_ranks(self, data: Data, comm: Any) -> Table:
        """Fails on all ranks or on none, since the others would wait for ever."""
        try:
            table = Table(data, self._is_wanted)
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
