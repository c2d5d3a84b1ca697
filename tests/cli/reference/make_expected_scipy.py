"""Writes from_scipy.json. Run it with NumPy and SciPy."""

import json
import sys
from pathlib import Path

import numpy as np
from scipy import signal, stats

sys.path.insert(0, str(Path(__file__).parent.parent))
from waveforms import LENGTHS, RATE, cut_rows


def envelope_peak(x, low=0, high=np.inf):
    frequencies, power = signal.periodogram(np.abs(signal.hilbert(x)), RATE)
    return frequencies[np.argmax(power * ((frequencies >= low) & (frequencies <= high)))]


def features(x):
    _, power = signal.periodogram(x, RATE, scaling="spectrum")
    frequencies = np.arange(len(power)) * RATE / len(x)
    rms = np.sqrt(np.mean(x**2))
    usual = {
        "mean": x.mean(),
        "sd": x.std(ddof=1),
        "rms": rms,
        "peak_to_peak": np.ptp(x),
        "skewness": stats.skew(x),
        "kurtosis": stats.kurtosis(x),
        "crest": np.abs(x).max() / rms,
        "centroid": np.average(frequencies, weights=power),
        "peak_frequency": frequencies[np.argmax(power)],
    }

    def bands(edges):
        return {
            f"band{i + 1}": total
            for i, total in enumerate(np.histogram(frequencies, edges, weights=power)[0])
        }

    chosen = usual | bands([100, 250, 1000])
    for multiple in (1, 2):
        reach = max(0.02 * 250 * multiple, 2 * RATE / len(x))
        chosen[f"tooth{multiple}"] = power[np.abs(frequencies - 250 * multiple) <= reach].sum()
    passed = np.fft.irfft(np.fft.rfft(x) * ((frequencies >= 200) & (frequencies <= 1480)), len(x))
    chosen["envelope_frequency"] = envelope_peak(passed, 50, 400)
    usual |= bands(np.linspace(0, RATE / 2, 9)) | {"envelope_frequency": envelope_peak(x - x.mean())}
    return {"usual": usual, "chosen": chosen}


expected = {"usual": [], "chosen": []}
for length in LENGTHS:
    force, shake = map(features, np.array(cut_rows(length)).T)
    for kind, rows in expected.items():
        rows.append(
            {
                f"{name}_{key}": value
                for name, own in [("force", force), ("shake", shake)]
                for key, value in own[kind].items()
            }
        )
Path(__file__).with_name("from_scipy.json").write_text(json.dumps(expected) + "\n")
