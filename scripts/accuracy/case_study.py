#!/usr/bin/env python3
"""The case study of Fono et al. (2021), on simulated send-on-delta logs: which detector finds which fault?"""

from collections import defaultdict
from typing import Any

from program import CLOCK_SECONDS, PIVOT, alarm_scores, ask, simulate_logs, train

SEEDS = (1, 2, 3)
# The sensors' thresholds, as multiples of their noise. The lower, the more they report in calm running.
DELTAS = (1.5, 3)
SENSORS = ["voltage", "current", "angular_velocity", "linear_velocity", "cutter_position", "F1", "F2"]
VALUES = "~ " + " + ".join(SENSORS)
TIMING = VALUES + "".join(f" + report_count({name}, {CLOCK_SECONDS})" for name in SENSORS)
CLOCKED: list[object] = ["--resample", CLOCK_SECONDS, "--false-alarm-rate", 0.01]
DETECTORS: dict[str, list[object]] = {
    "feed-forward, timing features": ["--model", "mlp", "--lookback", 5, "--formula", TIMING, *CLOCKED],
    "LSTM, clocked values": ["--model", "lstm", "--lookback", 20, "--formula", VALUES, *CLOCKED],
    "default, all reports": ["--formula", "~ ."],
}


def compare(delta: float) -> None:
    found: defaultdict[tuple[str, str], list[Any]] = defaultdict(list)
    for seed in SEEDS:
        simulate_logs(seed, delta)
        for name, options in DETECTORS.items():
            train("healthy", *PIVOT, *options)
            for fault in ("speed", "frozen"):
                found[name, fault].append(ask("evaluate", "run", fault))
    for (name, fault), evaluations in found.items():
        print(f"delta {delta:<5}{name:32}{fault:8}{alarm_scores(evaluations)}")


if __name__ == "__main__":
    for threshold in DELTAS:
        compare(threshold)
