#!/usr/bin/env python3
"""How does the model that `explore` advises compare with the others, on data that neither has seen?"""

import json
from typing import Any

from program import FOLDER, PIVOT, alarm_scores, ask, public_data, run, simulate_logs, train

ADVICE = ["--config", "look/suggested.ini"]
FORECASTERS = ["linear", "gbt", "mlp", "lstm", "gru", "tcn"]


def advise(*arguments: object) -> dict[str, str]:
    run("explore", *arguments, "--out", "look", "--force")
    advice = json.loads((FOLDER / "look" / "results.json").read_text())["advice"]
    return {name: value for item in advice for name, value in item["settings"].items()}


def transformer() -> None:
    lines = (public_data() / "ett" / "ETTh1.csv").read_text().splitlines(keepends=True)
    (FOLDER / "past.csv").write_text("".join(lines[:11521]))
    (FOLDER / "all.csv").write_text("".join(lines[:14401]))
    later = ["--where", f'date >= "{lines[11520].split(",")[0]}"']
    for horizon in (1, 24):
        print(f"ETTh1, horizon {horizon}:", advise("past.csv", "--task", "forecast", "--horizon", horizon))
        run("tune", *ADVICE, "--folds", 2, "--force", "--no-report")
        best = json.loads((FOLDER / "study" / "results.json").read_text())["best"]
        print(f"  the study keeps {best}: MSE {ask('evaluate', 'study', 'all.csv', *later)['mse']:.4f}")
        for model in FORECASTERS:
            train(*ADVICE, "--model", model)
            print(f"  {model:8}MSE {ask('evaluate', 'run', 'all.csv', *later)['mse']:.4f}", flush=True)


def pump() -> None:
    found: dict[str, list[Any]] = {model: [] for model in ["checks", "linear", "mlp", "lstm", "tcn"]}
    plain = []
    for path in sorted((public_data() / "skab").glob("*/[0-9]*.csv")):
        first_scored = path.read_text().splitlines()[401].split(";")[0]
        healthy, later = (["--where", f'datetime {sign} "{first_scored}"'] for sign in ("<", ">="))
        advise(path, "--task", "anomaly", *healthy)
        for model, evaluations in found.items():
            train(*ADVICE, "--model", model)
            evaluations.append(ask("evaluate", "run", path, *later))
        train(path, "--formula", "~ .", *healthy)
        plain.append(ask("evaluate", "run", path, *later))
    print(f"SKAB:\n  {'without advice':16}{alarm_scores(plain)}")
    for model, evaluations in found.items():
        print(f"  {model:16}{alarm_scores(evaluations)}", flush=True)


def fleet() -> None:
    simulate_logs(1)
    print("Send-on-delta log:", advise("healthy", *PIVOT, "--task", "anomaly"))
    for model in ["checks", "linear", "mlp", "lstm", "tcn"]:
        train(*ADVICE, "--model", model)
        for fault in ("speed", "frozen"):
            print(f"  {model:8}{fault:8}{alarm_scores([ask('evaluate', 'run', fault)])}", flush=True)


if __name__ == "__main__":
    fleet()
    pump()
    transformer()
