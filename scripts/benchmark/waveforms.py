"""Raw cuts shaped like those of PHM 2010, and their features by pandas and SciPy."""

import multiprocessing
from pathlib import Path
from typing import Any

import numpy as np

RATE = 50_000
FILES = 40
SIGNALS = 7
# Real cuts have any length. A round one is the easy case for SciPy's transform.
LENGTHS = {"any-cuts": (180_000, 220_000), "round-cuts": (200_000, 200_001)}


def make(name: str, folder: Path) -> None:
    if (folder / name).exists():
        return
    random = np.random.default_rng(5)
    unfinished = folder / f"{name}.part"
    unfinished.mkdir(exist_ok=True)
    for cut in range(FILES):
        turns = np.arange(random.integers(*LENGTHS[name]))[:, None] * (2 * np.pi / RATE)
        values = 20 * np.sin(520 * turns * np.arange(1, SIGNALS + 1)) + random.normal(
            size=(len(turns), SIGNALS)
        )
        np.savetxt(unfinished / f"cut_{cut}.csv", values, fmt="%.3f", delimiter=",")
    unfinished.rename(folder / name)


def features_of(path: Path) -> list[Any]:
    import pandas as pd
    from scipy import fft, signal, stats

    x = np.ascontiguousarray(pd.read_csv(path, header=None).to_numpy().T)
    centred = x - x.mean(axis=1, keepdims=True)
    frequencies = fft.rfftfreq(x.shape[1], 1 / RATE)[1:]
    power = np.abs(fft.rfft(centred)[:, 1:]) ** 2
    envelope = np.abs(fft.rfft(np.abs(signal.hilbert(centred)))[:, 1:])
    rms = np.sqrt(np.mean(x**2, axis=1))
    return [
        x.mean(axis=1),
        x.std(axis=1, ddof=1),
        rms,
        np.ptp(x, axis=1),
        stats.skew(x, axis=1),
        stats.kurtosis(x, axis=1),
        np.abs(x).max(axis=1) / rms,
        power @ frequencies / power.sum(axis=1),
        frequencies[power.argmax(axis=1)],
        *(band.sum(axis=1) for band in np.array_split(power, 8, axis=1)),
        frequencies[envelope.argmax(axis=1)],
    ]


def extract(folder: Path, processes: int) -> None:
    with multiprocessing.get_context("fork").Pool(processes) as pool:
        pool.map(features_of, sorted(folder.iterdir()), chunksize=1)
