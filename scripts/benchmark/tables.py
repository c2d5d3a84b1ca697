"""Seeded tables: features x1, x2, ..., the label y, and for some `failed`, `fold`, `tool` or `weight`."""

import subprocess
from collections.abc import Callable
from pathlib import Path
from typing import Any

import h5py
import numpy as np

Columns = dict[str, Any]
HELD_OUT_ROWS = 200_000
HELD_OUT_CELLS = 40_000_000
WEIBULL_SHAPE = 2
FOLDS = 5
NOT_MEASURED = ("beta", "usurage", "machine", "tool", "rul", "failed")


def held_out_rows(features: int) -> int:
    return min(HELD_OUT_ROWS, HELD_OUT_CELLS // features)


def uniform_features(rows: int, count: int, random: Any) -> Columns:
    return {f"x{i + 1}": random.random(rows) for i in range(count)}


def friedman(rows: int, features: int) -> Columns:
    """Friedman's first problem (1991), plus a slope on each further feature, and shifted above 0."""
    random = np.random.default_rng(1)
    columns = uniform_features(rows + held_out_rows(features), features, random)
    x = list(columns.values())
    mean = 10 * np.sin(np.pi * x[0] * x[1]) + 20 * (x[2] - 0.5) ** 2 + 10 * x[3] + 5 * x[4]
    mean += sum(2 * column / np.sqrt(i + 1) for i, column in enumerate(x[5:]))
    return columns | {"y": 10 + mean + random.normal(size=len(mean))}


def with_weights(columns: Columns) -> Columns:
    return columns | {"weight": np.random.default_rng(3).uniform(0.5, 2, len(columns["y"]))}


def as_classes(columns: Columns, count: int) -> Columns:
    """Cuts the label into classes of equal size, numbered from 0."""
    cuts = np.quantile(columns["y"], np.arange(1, count) / count)
    return columns | {"y": np.searchsorted(cuts, columns["y"]).astype(float)}


def as_lives(columns: Columns) -> Columns:
    """Weibull lives whose log scale follows the label. About a third are censored, but no held-out one."""
    random = np.random.default_rng(4)
    label = columns["y"]
    life = np.exp(4 + (label - label.mean()) / 10) * random.weibull(WEIBULL_SHAPE, len(label))
    watched = random.exponential(130, len(label))
    watched[-HELD_OUT_ROWS:] = np.inf
    return columns | {"y": np.minimum(life, watched), "failed": (life <= watched).astype(float)}


def lives(rows: int) -> Columns:
    """Weibull lives, of which about a third are censored."""
    random = np.random.default_rng(2)
    columns = uniform_features(rows + HELD_OUT_ROWS, 9, random)
    scale = np.exp(4 + sum((i - 4) / 8 * column for i, column in enumerate(columns.values())))
    life = scale * random.weibull(WEIBULL_SHAPE, len(scale))
    watched = random.exponential(130, len(scale))
    return columns | {"y": np.minimum(life, watched), "failed": (life <= watched).astype(float)}


def wearing_tools(rows: int, signals: int, tool_rows: int) -> Columns:
    """The label is a tool's wear. Each signal shows it so noisily that it takes a window to tell."""
    random = np.random.default_rng(5)
    tool, age = np.divmod(np.arange(rows + HELD_OUT_ROWS), tool_rows)
    wear = random.uniform(0.5, 1.5, tool[-1] + 1)[tool] * (age / tool_rows) ** 2
    columns = {
        f"x{i + 1}": np.sin(wear * (1 + i / 4) + i) + random.normal(size=len(wear)) for i in range(signals)
    }
    return columns | {"y": wear, "tool": tool}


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


def names(path: Path) -> list[str]:
    with h5py.File(path) as file:
        return list(file)


def matrix(columns: Columns) -> Any:
    return np.column_stack([values for name, values in columns.items() if name.startswith("x")])


def error(metric: str, columns: Columns, predictions: Any) -> float:
    """Predictions of classes are the second one's probability, or a column for each."""
    labels = columns["y"]
    if metric == "log_loss":
        shares = predictions if predictions.ndim == 2 else np.column_stack([1 - predictions, predictions])
        return float(-np.mean(np.log(np.clip(shares[np.arange(len(labels)), labels.astype(int)], 1e-15, 1))))
    known = columns.get("failed", np.ones(len(labels))) == 1
    sizes = np.abs(predictions - labels)[known]
    power = {"mae": 1, "rmse": 2}[metric]
    weights = columns["weight"][known] if "weight" in columns else None
    return float(np.average(sizes**power, weights=weights) ** (1 / power))


def make(name: str, folder: Path, program: Path) -> None:
    """Writes NAME.h5 and NAME-held-out.h5, unless they are there."""
    if (folder / f"{name}-held-out.h5").exists():
        return
    makers: dict[str, Callable[[], Columns]] = {
        "long": lambda: friedman(2_000_000, 9),
        "wide": lambda: friedman(200_000, 200),
        "tall": lambda: friedman(1_000_000, 28),
        "study": lambda: friedman(20_000, 85),
        "small": lambda: friedman(1_000, 200),
        "widest": lambda: friedman(5_000, 2_000),
        "weighted": lambda: with_weights(friedman(1_000_000, 28)),
        "two-classes": lambda: as_classes(friedman(1_000_000, 28), 2),
        "five-classes": lambda: as_classes(friedman(300_000, 28), 5),
        "tall-lives": lambda: as_lives(friedman(1_000_000, 28)),
        "short": lambda: friedman(500_000, 9) | {"fold": np.arange(500_000 + HELD_OUT_ROWS) % FOLDS},
        "runs": lambda: friedman(2_000_000, 5) | {"tool": np.arange(2_000_000 + HELD_OUT_ROWS) // 10_000},
        "mixed": lambda: friedman(2_000_000, 5) | {"tool": np.arange(2_000_000 + HELD_OUT_ROWS) % 200},
        "windows": lambda: wearing_tools(14_336, 14, 224),
        "lives": lambda: lives(2_000_000),
        "fleet": lambda: fleet(program, folder / "machines"),
    }
    columns = makers[name]()
    held_out = held_out_rows(sum(column.startswith("x") for column in columns))
    for suffix, rows in (("", slice(-held_out)), ("-held-out", slice(-held_out, None))):
        unfinished = folder / f"{name}.part"
        with h5py.File(unfinished, "w", track_order=True) as file:
            for column, values in columns.items():
                file[column] = values[rows]
        unfinished.rename(folder / f"{name}{suffix}.h5")


def make_csv(name: str, folder: Path) -> None:
    if not (folder / f"{name}.csv").exists():
        columns = load(folder / f"{name}.h5")
        values = np.column_stack(list(columns.values()))
        np.savetxt(
            folder / f"{name}.csv", values, fmt="%.9g", delimiter=",", header=",".join(columns), comments=""
        )
