#!/usr/bin/env python3
"""Is the study that `explore` advises within 15% of the best known result on each public data set?

Each set is scored by the protocol of its best known result. The exit status is 1 if any seed misses.
"""

import argparse
import csv
import json
import re
import statistics
import sys
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from program import FOLDER, ask, public_data, run

ALLOWANCE = 0.15
ADVICE = ["--config", "look/suggested.ini", "--force", "--no-report"]
# An interval takes five more fits, and changes no prediction.
NO_INTERVAL = ["--interval", 0]


def explore(*arguments: object) -> Any:
    run("explore", *arguments, "--out", "look", "--force")
    return json.loads((FOLDER / "look" / "results.json").read_text())


def follow(seed: int, *arguments: object) -> Any:
    run("tune", *ADVICE, "--seed", seed, *arguments)
    return json.loads((FOLDER / "study" / "results.json").read_text())


def milling(name: str, seed: int) -> tuple[float, str]:
    """Nested cross-validation. If `explore` asks for the label, it gets its own first suggestion."""
    data = public_data() / name
    found = explore(data)
    if not found["advises_study"]:
        explore(data, "--formula", found["label_candidates"][0]["label"] + " ~ .")
    study = follow(seed, "--test-fraction", 0, "--nested", *NO_INTERVAL)
    return study["nested"]["cv"]["rmse"], study["best"]


def bearings(seed: int) -> tuple[float, str]:
    """Leaves out one bearing at a time. A snapshot is 10 s."""
    folder = public_data() / "femto"
    raw = [folder / "waveforms", "--path", "{bearing}.h5", "--by", "snapshot", "--rate", 25600]
    run("extract", *raw, "--join", folder / "bearings.csv", "--out", "snapshots.h5", "--force")
    # These two columns describe the challenge, whose makers knew each life.
    explore("snapshots.h5", "--formula", "remaining(snapshot) ~ . - challenge_snapshot - set")
    study = follow(seed, "--folds", "groups", "--test-fraction", 0, *NO_INTERVAL)
    return 10 * study["models"][study["best"]]["cv"]["rmse"], study["best"]


def failures(seed: int) -> tuple[float, str]:
    """The rows of each class go to five folds in turn, as in tests/cli/test_public_data.py."""
    path = public_data() / "ai4i2020" / "ai4i2020.csv"
    header, *lines = path.read_text("utf-8-sig").splitlines()
    seen: Counter[str] = Counter()
    for row, line in enumerate(lines):
        label = line.split(",")[8]
        seen[label] += 1
        lines[row] += f",{seen[label] % 5}"
    (FOLDER / "folds.csv").write_text("\n".join([header + ",fold", *lines, ""]))
    explore(path)
    # The given folds take the place of the advised split.
    advice = FOLDER / "look" / "suggested.ini"
    advice.write_text(re.sub(r"(?m)^(split-by|folds|test-fraction) = .*", "", advice.read_text()))
    study = follow(seed, "folds.csv", "--fold-column", "fold")
    return study["models"][study["best"]]["cv"]["pr_auc"], study["best"]


def engines(name: str, ending: str, seed: int) -> tuple[float, str]:
    """The last row of each test engine, with lives capped at 125 cycles."""
    folder = public_data() / "cmapss"
    explore(folder / f"train_{name}{ending}", "--formula", "pmin(remaining(V2), 125) ~ .")
    best = follow(seed, *NO_INTERVAL)["best"]
    truth = ["--remaining", folder / f"RUL_{name}.txt", "--per-group", "last"]
    return ask("evaluate", "study", folder / f"test_{name}{ending}", *truth)["rmse"], best


def transformer(seed: int) -> tuple[float, str]:
    """96 steps ahead from each of the 2,785 test starts, in training standard deviations."""
    header, *lines = (public_data() / "ett" / "ETTh1.csv").read_text().splitlines(keepends=True)
    (FOLDER / "past.csv").write_text("".join([header, *lines[:11520]]))
    (FOLDER / "all.csv").write_text("".join([header, *lines[:14400]]))
    explore("past.csv", "--task", "forecast", "--horizon", 96)
    best = follow(seed)["best"]
    rows = list(csv.DictReader([header, *lines[:14400]]))
    starts = f'date >= "{rows[11519]["date"]}" & date <= "{rows[-97]["date"]}"'
    run("predict", "study", "all.csv", "--where", starts, "--out", "forecasts.csv", "--force")
    forecasts = list(csv.DictReader((FOLDER / "forecasts.csv").read_text().splitlines()))
    errors = []
    for name in list(rows[0])[1:]:
        truth = [float(row[name]) for row in rows]
        squares = (
            (float(row[f"prediction_{name}_{step}"]) - truth[start + step]) ** 2
            for start, row in enumerate(forecasts, 11519)
            for step in range(1, 97)
        )
        errors.append(statistics.fmean(squares) / statistics.pvariance(truth[:8640]))
    return statistics.fmean(errors), best


def pump(seed: int) -> tuple[float, str]:
    """A detector for the first 400 rows of each run, with the counts of all later rows pooled."""
    counts: Counter[str] = Counter()
    for path in sorted((public_data() / "skab").glob("*/[0-9]*.csv")):
        first_scored = path.read_text().splitlines()[401].split(";")[0]
        explore(path, "--task", "anomaly", "--where", f'datetime < "{first_scored}"')
        run("train", *ADVICE, "--seed", seed)
        found = ask("evaluate", "study", path, "--where", f'datetime >= "{first_scored}"')
        counts.update({name: found[name] for name in found if name.endswith(("_positives", "_negatives"))})
    hits, false = counts["true_positives"], counts["false_positives"]
    f1 = 2 * hits / (2 * hits + false + counts["false_negatives"])
    return f1, f"{false / (false + counts['true_negatives']):.1%} false alarms"


class Benchmark(NamedTuple):
    metric: str
    best_known: float
    source: str
    score: Callable[[int], tuple[float, str]]

    def shortfall(self, score: float) -> float:
        return (score / self.best_known - 1) * (-1 if self.metric in ("F1", "pr_auc") else 1)


# The best result that we know, by wearcast or by another program. docs/exploring.md has the sources.
BENCHMARKS = {
    "phm2010": Benchmark("RMSE", 14.7, "the default study", partial(milling, "phm2010")),
    "nasa_milling": Benchmark("RMSE", 0.150, "the default study", partial(milling, "nasa_milling")),
    "uniwear": Benchmark("RMSE", 0.0479, "the default study", partial(milling, "uniwear")),
    "piecuch2025": Benchmark("RMSE", 35.4, "ridge regression", partial(milling, "piecuch2025")),
    "femto": Benchmark("RMSE", 4392, "the study in docs/bearings.md", bearings),
    "FD001": Benchmark("RMSE", 10.24, "jobs/cmapss-network.ini", partial(engines, "FD001", ".txt")),
    "FD002": Benchmark("RMSE", 10.04, "jobs/cmapss.ini", partial(engines, "FD002", ".txt.gz")),
    "ai4i2020": Benchmark("pr_auc", 0.837, "LightGBM", failures),
    "ETTh1": Benchmark("MSE", 0.351, "SegRNN", transformer),
    "skab": Benchmark("F1", 0.795, "the default detector", pump),
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", nargs="+", choices=list(BENCHMARKS), default=list(BENCHMARKS))
    parser.add_argument("--seeds", nargs="+", type=int, default=[1, 2, 3])
    options = parser.parse_args()
    misses = 0
    for name in options.data:
        benchmark = BENCHMARKS[name]
        print(f"{name}: the best known {benchmark.metric} is {benchmark.best_known}, by {benchmark.source}")
        for seed in options.seeds:
            score, remark = benchmark.score(seed)
            shortfall = benchmark.shortfall(score)
            misses += shortfall > ALLOWANCE
            verdict = f"{abs(shortfall):.1%} {'worse' if shortfall > 0 else 'better'}"
            print(f"  seed {seed}: {score:.4g}, {verdict} ({remark})", flush=True)
    if misses > 0:
        sys.exit(f"{misses} of the studies are over {ALLOWANCE:.0%} worse than the best known result.")


if __name__ == "__main__":
    main()
