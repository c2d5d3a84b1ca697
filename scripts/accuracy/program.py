"""Runs wearcast for the accuracy scripts. WEARCAST names it, and WEARCAST_DATA the public data."""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

PROGRAM = Path(os.environ.get("WEARCAST", Path(__file__).parents[2] / "build" / "wearcast")).resolve()
SCRATCH = tempfile.TemporaryDirectory(prefix="wearcast-accuracy-")
FOLDER = Path(SCRATCH.name)
PIVOT = ["--pivot", "name,value"]
CLOCK_SECONDS = 2


def public_data() -> Path:
    if "WEARCAST_DATA" not in os.environ:
        sys.exit("Set WEARCAST_DATA to the folder of the public data.")
    return Path(os.environ["WEARCAST_DATA"]).resolve()


def run(*arguments: object) -> str:
    done = subprocess.run([PROGRAM, *map(str, arguments)], cwd=FOLDER, capture_output=True, text=True)
    if done.returncode != 0:
        sys.exit(done.stderr)
    return done.stdout


def ask(*arguments: object) -> Any:
    return json.loads(run(*arguments, "--json"))


def train(*arguments: object) -> None:
    """The model is then in the folder `run`."""
    run("train", *arguments, "--out", "run", "--force", "--no-report")


def simulate_logs(seed: int, delta: float = 3) -> None:
    """Writes the send-on-delta logs `healthy`, `speed` and `frozen`, of the same machine with other tools."""
    fleet = [
        "simulate",
        "--machines",
        1,
        "--rows",
        60000,
        "--report-every",
        CLOCK_SECONDS,
        "--report-delta",
        delta,
        "--force",
    ]
    run(*fleet, "--seed", seed, "--out", "healthy")
    for fault in ("speed", "frozen"):
        run(*fleet, "--seed", seed + 100, "--faults", fault, "--out", fault)


def alarm_scores(evaluations: Iterable[Any]) -> str:
    """Pools the counts of several runs of `evaluate`."""
    counts: Counter[str] = Counter()
    for found in evaluations:
        counts.update(
            {name: found[name] for name in found if name.endswith(("_positives", "_negatives", "_found"))}
        )
        counts["faults"] += len(found["faults"])
    hits, false, missed = counts["true_positives"], counts["false_positives"], counts["false_negatives"]
    return (
        f"found {counts['faults_found']} of {counts['faults']}, "
        f"F1 {2 * hits / (2 * hits + false + missed):.3f}, "
        f"recall {hits / (hits + missed):.1%}, false alarms {false / (false + counts['true_negatives']):.2%}"
    )
