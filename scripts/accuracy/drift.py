#!/usr/bin/env python3
"""How often are healthy held-out tools said to have drifted, and how often is a sensor's wrong gain named?"""

import csv
import gzip
import statistics
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path

from program import FOLDER, public_data, run, train

GAIN = 1.25
Rows = list[dict[str, str]]


@dataclass
class Case:
    name: str
    rows: Rows
    tool: str
    order: str
    label: str
    sensors: list[str]
    settings: tuple[str, ...] = ()


def read(*paths: Path) -> Rows:
    return [row for path in paths for row in csv.DictReader(path.read_text().splitlines())]


def write(name: str, rows: Rows) -> str:
    with (FOLDER / name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def engines(name: str, text: str) -> Case:
    rows = [{f"V{k + 1}": cell for k, cell in enumerate(line.split())} for line in text.splitlines()]
    sensors = [f"V{k}" for k in (7, 8, 9, 12, 13, 14, 16, 17, 18, 19, 20, 22, 25, 26)]
    return Case(name, rows, "V1", "V2", "remaining(V2)", sensors, ("V3", "V4", "V5"))


def cases() -> list[Case]:
    data = public_data()
    cutters = read(*sorted((data / "phm2010").glob("*.csv")))
    run("simulate", "--format", "csv", "--rows", 40000, "--out", "fleet")
    fleet = [
        row | {"id": f"{row['machine']}/{row['tool']}"}
        for row in read(*sorted((FOLDER / "fleet").glob("*.csv")))
    ]
    milling = read(data / "uniwear" / "uniwear.csv")
    return [
        engines("FD001", (data / "cmapss" / "train_FD001.txt").read_text()),
        engines("FD002", gzip.decompress((data / "cmapss" / "train_FD002.txt.gz").read_bytes()).decode()),
        Case("fleet", fleet, "id", "time", "rul", ["voltage", "current", "angular_velocity", "F1", "F2"]),
        Case(
            "PHM 2010",
            cutters,
            "cutter",
            "cut",
            "flute_1",
            [name for name in cutters[0] if name.endswith("_rms")],
        ),
        Case(
            "uniwear",
            milling,
            "experiment_tag",
            "timestamp",
            "tool_wear",
            ["force_z", "vibration_x", "vibration_y"],
        ),
    ]


def flags(rows: Rows) -> list[list[str]]:
    run("predict", "run", write("new.csv", rows), "--allow-unusual-inputs", "--out", "scored.csv", "--force")
    return [row["flags"].split(";") for row in read(FOLDER / "scored.csv")]


def measure(case: Case) -> None:
    columns = [
        case.tool,
        case.order,
        *case.sensors,
        *case.settings,
        *([case.label] if case.label in case.rows[0] else []),
    ]
    narrow = [{name: row[name] for name in columns} for row in case.rows]
    tools = [list(rows) for _, rows in groupby(narrow, lambda row: row[case.tool])]
    folds = len(tools) if len(tools) <= 12 else 4
    healthy: list[list[bool]] = []
    named: list[bool] = []
    for fold in range(folds):
        training = [row for k, rows in enumerate(tools) if k % folds != fold for row in rows]
        roles = ["--group", case.tool, "--order", case.order, "--formula", f"{case.label} ~ ."]
        train(write("train.csv", training), *roles, "--model", "linear")
        held_out = [row for rows in tools[fold::folds] for row in rows]
        drifted = iter(any(flag.startswith("drift:") for flag in own) for own in flags(held_out))
        healthy += [[next(drifted) for _ in rows] for rows in tools[fold::folds]]
        for sensor in case.sensors:
            faulty = [row | {sensor: str(GAIN * float(row[sensor]))} for row in held_out]
            named += [f"drift:{sensor}" in own for own in flags(faulty)]
    false_rows = statistics.fmean(flag for own in healthy for flag in own)
    print(
        f"{case.name:10}healthy rows flagged {false_rows:.1%}, "
        f"in {sum(map(any, healthy))} of {len(tools)} tools; "
        f"rows in which the wrong gain is named {statistics.fmean(named):.0%}",
        flush=True,
    )


if __name__ == "__main__":
    for one in cases():
        measure(one)
