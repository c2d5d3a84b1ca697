"""Times `fit` and `predict` of wearcast.Regressor and of LightGBM's estimator, and prints a table."""

import argparse
import statistics
import time
from collections.abc import Callable
from functools import partial
from typing import Any

import joblib
import lightgbm
import numpy as np
import pandas as pd
import tables

import wearcast

SIZES = [(1_000, 9), (1_000, 200), (20_000, 85), (200_000, 28), (1_000_000, 28), (2_000_000, 9)]
ROUNDS = 3


def estimators() -> dict[str, Any]:
    """100 trees of depth 6 on all cores. LightGBM is timed with and without quantized gradients."""
    cores = joblib.cpu_count(only_physical_cores=True)
    peer = partial(lightgbm.LGBMRegressor, max_depth=6, num_leaves=64, n_jobs=cores, verbose=-1)
    ours = wearcast.Regressor(max_depth=6, min_instances_per_node=20)
    return {"wearcast": ours, "lightgbm": peer(), "quantized": peer(use_quantized_grad=True)}


def seconds_of(work: Callable[[], object]) -> float:
    """Repeats short work for a fifth of a second."""
    start, calls = time.perf_counter(), 0
    while (taken := time.perf_counter() - start) < 0.2:
        work()
        calls += 1
    return taken / calls


def milliseconds(seconds: float) -> str:
    return f"{float(f'{1000 * seconds:.3g}'):,g}"


def compare(title: str, works: dict[str, Callable[[], object]]) -> None:
    rounds = [{name: seconds_of(work) for name, work in works.items()} for _ in range(ROUNDS)]
    ours, *peers = (statistics.median(own[name] for own in rounds) for name in works)
    print(
        f"| {title} | {milliseconds(ours)} | {milliseconds(min(peers))} | {min(peers) / ours:.1f}x |",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--most-rows", type=int, default=SIZES[-1][0], help="leave out larger tables")
    most_rows = parser.parse_args().most_rows
    print("| Work | wearcast, ms | LightGBM, ms | wearcast is faster by |\n|---|--:|--:|--:|")
    for rows, features in (size for size in SIZES if size[0] <= most_rows):
        frame = pd.DataFrame(tables.friedman(rows, features))[:rows]
        labels = frame.pop("y").to_numpy()
        array = np.ascontiguousarray(frame)
        for kind, data in [("array", array), ("frame", frame)][: 2 if rows <= 200_000 else 1]:
            fitted = estimators()
            table = f"{kind} of {rows:,} x {features}"
            compare(f"`fit`, {table}", {name: partial(own.fit, data, labels) for name, own in fitted.items()})
            del fitted["quantized"]
            compare(f"`predict`, {table}", {name: partial(own.predict, data) for name, own in fitted.items()})
            if rows <= 20_000:
                works: dict[str, Callable[[], object]] = {
                    name: partial(own.predict, data[:1]) for name, own in fitted.items()
                }
                compare(f"`predict`, one row of that {kind}", works)


if __name__ == "__main__":
    main()
