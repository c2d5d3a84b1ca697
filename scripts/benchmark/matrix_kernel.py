"""Compares wearcast's matrix product with OpenBLAS's on one core. Each has its best time of half a second."""

import subprocess
import time
from pathlib import Path

import numpy as np
import threadpoolctl

# The type, and the rows, columns and depth of the product.
PRODUCTS = (("double", 2000, 2000, 2000), ("float", 2000, 2000, 2000), ("float", 256, 64, 64))
SECONDS = 0.5


def openblas_gigaflops(kind: str, rows: int, columns: int, depth: int) -> float:
    random = np.random.default_rng(1)
    dtype = {"float": np.float32, "double": np.float64}[kind]
    left, right = random.random((rows, depth), dtype), random.random((depth, columns), dtype)
    product = np.ones((rows, columns), dtype)
    times: list[float] = []
    end = time.perf_counter() + SECONDS
    with threadpoolctl.threadpool_limits(1):
        while not times or time.perf_counter() < end:
            start = time.perf_counter()
            np.matmul(left, right, out=product)
            times.append(time.perf_counter() - start)
    return 2 * rows * columns * depth / min(times) / 1e9


def compare(program: Path, rounds: int) -> None:
    if not program.exists():
        raise SystemExit(f"There is no {program}. Build the target matrix_speed.")
    blas = next(library for library in threadpoolctl.threadpool_info() if library["user_api"] == "blas")
    print(f"\nOne core, best of {rounds} rounds. OpenBLAS uses its kernels for {blas.get('architecture')}.\n")
    print("| Matrix product | wearcast, GFLOP/s | OpenBLAS, GFLOP/s | Share |")
    print("|---|--:|--:|--:|")
    for kind, rows, columns, depth in PRODUCTS:
        command = [str(program), kind, str(rows), str(columns), str(depth)]
        ours = theirs = 0.0
        for _ in range(rounds):
            ours = max(ours, float(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout))
            theirs = max(theirs, openblas_gigaflops(kind, rows, columns, depth))
        title = f"{kind}, {rows:,} x {depth:,} by {depth:,} x {columns:,}"
        print(f"| {title} | {ours:.1f} | {theirs:.1f} | {ours / theirs:.0%} |", flush=True)
