"""How many ranks a call gets."""

import functools
import operator
import os

#: The cells of a table from which another thread saves more time than it costs.
CELLS_TO_FIT = 20_000
CELLS_TO_SCORE = 200_000


@functools.cache
def _cores() -> int:
    from joblib import cpu_count

    return int(cpu_count(only_physical_cores=True))


def thread_count(ranks: int | None, cells: int | None, cells_per_rank: int) -> int:
    """`ranks` if given, and else as many cores as the data can keep busy."""
    if ranks is not None:
        # The library words the error for a number that is out of range.
        return max(0, min(operator.index(ranks), 1_000_000))
    if cells is not None and cells < cells_per_rank:
        return 1
    # joblib's workers and batch systems tell their share of the cores in this way.
    share = os.environ.get("OMP_NUM_THREADS", "")
    cores = min(int(share), _cores()) if share.isdigit() and int(share) > 0 else _cores()
    return cores if cells is None else min(cores, 1 + cells // cells_per_rank)
