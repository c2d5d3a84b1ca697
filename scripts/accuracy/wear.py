#!/usr/bin/env python3
"""The default study on real wear data, and the intervals' coverage in each third of life."""

import json
from pathlib import Path
from typing import Any

from program import FOLDER, ask, public_data, run, train

JOBS = Path(__file__).resolve().parents[2] / "jobs"
WEAR = {
    "phm2010": ("pmax(flute_1, flute_2, flute_3) ~ . - cut", "cutter", 32),
    "uniwear": ("tool_wear ~ timestamp + force_z + vibration_x + vibration_y", "experiment_tag", 300),
    "nasa_milling": ("VB ~ time + DOC + feed + material", "case", 3),
}
WITHOUT_BLEND = ["--model", "linear,tree,forest,gbt,aft", "--monotone-filter", "off"]
STAGES = ["coverage", "coverage_early", "coverage_middle", "coverage_late"]


def study(*arguments: object) -> Any:
    run("tune", *arguments, "--test-fraction", 0, "--out", "study", "--force", "--no-report")
    return json.loads((FOLDER / "study" / "results.json").read_text())


def wear() -> None:
    for name, (formula, group, measure_every) in WEAR.items():
        problem = [public_data() / name, "--formula", formula, "--group", group]
        variants: dict[str, list[Any]] = {
            "default": [],
            "without blend and filter": WITHOUT_BLEND,
            f"blend, measured every {measure_every}": ["--model", "blend", "--measure-every", measure_every],
        }
        for title, options in variants.items():
            results = study(*problem, *options, "--nested")
            chosen = " ".join(choice["model"] for choice in results["nested"]["choices"])
            print(f"{name:14}{title:28}{results['nested']['cv']['rmse']:<9.4g}{chosen}", flush=True)


def print_coverage(name: str, *data: object) -> None:
    found = ask("evaluate", "run", *data)
    shares = "  ".join(f"{found[stage]:.1%}" for stage in STAGES)
    print(f"{name:10}{shares}  width {found['mean_width']:.1f}  RMSE {found['rmse']:.2f}", flush=True)


def coverage() -> None:
    print("Coverage of all rows, and by third of life:")
    folder = public_data() / "cmapss"
    job = ["--config", JOBS / "cmapss.ini", "--max-depth", 5, "--num-trees", 400]
    job += ["--feature-subset-strategy", "onethird"]
    for name, ending in [("FD001", ""), ("FD002", ".gz")]:
        options = ["--conditions", "V3,V4,V5"] if name == "FD002" else []
        train(folder / f"train_{name}.txt{ending}", *job, *options)
        print_coverage(name, folder / f"test_{name}.txt{ending}", "--remaining", folder / f"RUL_{name}.txt")
    for seed in (1, 4, 5, 6):
        for own, name in ((seed, "fleet"), (seed + 10, "other")):
            run("simulate", "--tools", 40, "--rows", 20000, "--seed", own, "--out", name, "--force")
        train("fleet", "--config", JOBS / "life.ini", "--model", "gbt")
        print_coverage(f"fleet {seed}", "other")


if __name__ == "__main__":
    wear()
    coverage()
