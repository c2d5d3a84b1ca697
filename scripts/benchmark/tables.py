"""Seeded tables: features x1, x2, ..., the label y, and for some `failed`, `fold` or `tool`."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Columns = dict[str, Any]
HELD_OUT_ROWS = 200_000
FOLDS = 5
NOT_MEASURED = ("beta", "usurage", "machine", "tool", "rul", "failed")


def uniform_features(rows: int, count: int, random: Any) -> Columns:
    return {f"x{i + 1}": random.random(rows) for i in range(count)}


def friedman(rows: int, features: int) -> Columns:
    """Friedman's first problem (1991), plus a slope on each further feature, and shifted above 0."""
    random = np.random.default_rng(1)
    columns = uniform_features(rows + HELD_OUT_ROWS, features, random)
    x = list(columns.values())
    mean = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    mean += sum(2 * column / np.sqrt(i + 1) for i, column in enumerate(x[5:]))
    return columns | {"y": 10 + mean + random.normal(size=len(mean))}


def lives(rows: int) -> Columns:
    """Weibull lives of shape 2, of which about a third are censored."""
    random = np.random.default_rng(2)
    columns = uniform_features(rows + HELD_OUT_ROWS, 9, random)
    scale = np.exp(4 + sum((i - 4) / 8 * column for i, column in enumerate(columns.values())))
    life = scale * random.weibull(2, len(scale))
    watched = random.exponential(130, len(scale))
    return columns | {"y": np.minimum(life, watched), "failed": (life <= watched).astype(float)}


def fleet(program: Path, folder: Path) -> Columns:
    """Eleven machines in time order, so that neighbouring rows fall into the same bins."""
    options = ["--machines", "11", "--tools", "8", "--rows", str(HELD_OUT_ROWS), "--force"]
    subprocess.run(
        [str(program), "simulate", "--out", str(folder), *options], check=True, capture_output=True
    )
    machines = [load(folder / f"machine{machine + 1}.h5") for machine in (0, 1, *range(3, 11), 2)]
    signals = [name for name in machines[0] if name not in NOT_MEASURED]
    names = {f"x{i + 1}": signal for i, signal in enumerate(signals)} | {"y": "rul"}
    return {name: np.concatenate([machine[source] for machine in machines]) for name, source in names.items()}


def load(path: Path) -> Columns:
    with h5py.File(path) as file:
        return {name: file[name][:] for name in file}


def matrix(columns: Columns) -> Any:
    return np.column_stack([values for name, values in columns.items() if name.startswith("x")])


def rmse(columns: Columns, predictions: Any) -> float:
    known = columns.get("failed", np.ones(len(predictions))) == 1
    return float(np.sqrt(np.mean((predictions - columns["y"])[known] ** 2)))


def make(name: str, folder: Path, program: Path) -> None:
    """Writes NAME.h5 and NAME-held-out.h5, unless they are there."""
    if (folder / f"{name}-held-out.h5").exists():
        return
    makers: dict[str, Callable[[], Columns]] = {
        "long": lambda: friedman(2_000_000, 9),
        "wide": lambda: friedman(200_000, 200),
        "short": lambda: friedman(500_000, 9) | {"fold": np.arange(500_000 + HELD_OUT_ROWS) % FOLDS},
        "runs": lambda: friedman(2_000_000, 5) | {"tool": np.arange(2_000_000 + HELD_OUT_ROWS) // 10_000},
        "mixed": lambda: friedman(2_000_000, 5) | {"tool": np.arange(2_000_000 + HELD_OUT_ROWS) % 200},
        "lives": lambda: lives(2_000_000),
        "fleet": lambda: fleet(program, folder / "machines"),
    }
    columns = makers[name]()
    for suffix, rows in (("", slice(-HELD_OUT_ROWS)), ("-held-out", slice(-HELD_OUT_ROWS, None))):
        with h5py.File(folder / f"{name}{suffix}.h5", "w", track_order=True) as file:
            for column, values in columns.items():
                file[column] = values[rows]


def make_csv(name: str, folder: Path) -> None:
    if not (folder / f"{name}.csv").exists():
        columns = load(folder / f"{name}.h5")
        values = np.column_stack(list(columns.values()))
        np.savetxt(
            folder / f"{name}.csv", values, fmt="%.9g", delimiter=",", header=",".join(columns), comments=""
        )
