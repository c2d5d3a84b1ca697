"""Runs wearcast on one piece of work. The clock covers the whole command, from mpirun's start."""

import json
import os
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tables
import waveforms
from workloads import BATCH_SIZE, BINS, EPOCHS, SENSORS, STEP_SIZE, TUNED_TREES, WINDOW, Model, Work

EMPTY_PROGRAM = "#include <mpi.h>\nint main(void) { MPI_Init(0, 0); return MPI_Finalize(); }\n"


@dataclass
class Result:
    seconds: float
    megabytes: float
    errors: list[float]
    # A peer's fastest solver, where it has several.
    solver: str = ""
    # Our whole command, where `seconds` is only its fit.
    command_seconds: float = 0


def model_options(model: Model, searched: bool = False) -> list[str]:
    options = ["--model", model.family]
    if model.depth > 0:
        options += [f"--max-bins={BINS}", f"--min-instances-per-node={model.leaf_rows}"]
    if model.depth > 0 and not searched:
        options += [
            f"--max-depth={model.depth}",
            *([f"--num-trees={model.trees}"] if model.trees > 1 else []),
        ]
    if model.penalty > 0:
        options += [
            f"--reg-param={model.penalty}",
            f"--elastic-net-param={model.lasso_share}",
            "--standardization=false",
        ]
    if model.hidden_size > 0:
        options += [f"--hidden-size={model.hidden_size}", f"--layers={model.layers}", f"--lookback={WINDOW}"]
        options += [f"--epochs={EPOCHS}", f"--batch-size={BATCH_SIZE}", "--early-stopping-rounds=0"]
        # PyTorch's predictions are not filtered either.
        options += ["--monotone-filter=off"]
    if model.family == "glm":
        options += ["--family=gamma", "--link=log"]
    return options + ([f"--step-size={STEP_SIZE}", f"--loss={model.loss}"] if model.family == "gbt" else [])


def formula(work: Work) -> str:
    if work.task != "history":
        return "y ~ ."
    if work.median_window:
        names = ["roll_median", "drift_ratio"]
        return "y ~ age() + " + " + ".join(
            f"{name}({x}, {work.median_window})" for name in names for x in SENSORS
        )
    names = ["roll_mean", "roll_sd", "roll_min", "roll_max", "roll_rms", "ewm", "lag", "diff", "drift"]
    terms = [f"{name}({x}, {WINDOW})" for name in names for x in SENSORS]
    return "y ~ " + " + ".join(terms + [f"cumsum({x})" for x in SENSORS])


@dataclass
class Wearcast:
    program: Path
    folder: Path
    cores: int

    def launch(self, *command: str, environment: dict[str, str] | None = None) -> tuple[float, str]:
        start = time.perf_counter()
        done = subprocess.run(
            ["mpirun", "-n", str(self.cores), *command],
            cwd=self.folder,
            env=(environment or {}) | dict(os.environ),
            capture_output=True,
            text=True,
        )
        if done.returncode != 0:
            raise SystemExit(done.stderr)
        return time.perf_counter() - start, done.stdout

    def start_up(self) -> float:
        """Of an empty MPI program, with the settings that wearcast starts with."""
        subprocess.run(
            ["mpicc", "-x", "c", "-", "-o", "empty"],
            input=EMPTY_PROGRAM.encode(),
            cwd=self.folder,
            check=True,
        )
        settings = {"OMPI_MCA_pml": "ob1", "OMPI_MCA_btl": "self,vader"}
        return min(self.launch("./empty", environment=settings)[0] for _ in range(5))

    def saved(self, name: str) -> Any:
        return json.loads((self.folder / "run" / name).read_text())

    def fit(self, command: str, work: Work, options: list[str]) -> Result:
        columns = tables.names(self.folder / f"{work.table}.h5")
        roles = [
            f"--{role}={name}"
            for role, name in (("event", "failed"), ("weight", "weight"))
            if name in columns
        ]
        arguments = [
            f"{work.table}.h5",
            "--formula",
            formula(work),
            *roles,
            *options,
            "--out",
            "run",
            "--force",
        ]
        seconds, _ = self.launch(str(self.program), command, *arguments)
        run = self.saved("run.json")
        result = Result(seconds, run["peak_memory_mb"]["all_ranks"], [])
        if work.times_fit_alone:
            result.seconds, result.command_seconds = run["seconds"]["fit"], seconds
        return result

    def with_memory(self, *arguments: str) -> Result:
        """For commands that write no run.json."""
        peaks = self.folder / "peaks"
        peaks.unlink(missing_ok=True)
        seconds, _ = self.launch(
            "time", "--format=%M", "--append", f"--output={peaks}", str(self.program), *arguments
        )
        return Result(seconds, sum(map(int, peaks.read_text().split())) * 1024 / 1e6, [])

    def tune(self, work: Work) -> Result:
        depths = ",".join(str(model.depth) for model in work.models)
        grid = [f"--grid=max-depth={depths}", f"--grid=num-trees={','.join(map(str, TUNED_TREES))}"]
        result = self.fit(
            "tune", work, [*model_options(work.models[0], searched=True), *grid, "--fold-column=fold"]
        )
        result.errors.append(self.saved("results.json")["models"]["gbt"]["cv"]["rmse"])
        return result

    def run(self, work: Work) -> Result:
        if work.task == "tune":
            return self.tune(work)
        if work.task == "import":
            return self.with_memory("import", f"{work.table}.csv", "--out", "imported.h5", "--force")
        if work.task == "extract":
            return self.with_memory(
                "extract", work.table, f"--rate={waveforms.RATE}", "--out", "extracted.h5", "--force"
            )
        total = Result(0, 0, [])
        for model in work.models:
            result = self.fit("train", work, model_options(model))
            if work.task == "read":
                # Scoring a linear model is the least that a command can do with all columns.
                return self.with_memory("evaluate", "run", f"{work.table}.csv")
            if work.task == "history":
                return self.with_memory("evaluate", "run", f"{work.table}.h5")
            if work.task in ("predict", "explain"):
                result = self.with_memory(
                    work.task, "run", f"{work.table}.h5", "--out", "predictions.h5", "--force"
                )
            _, printed = self.launch(
                str(self.program), "evaluate", "run", f"{work.table}-held-out.h5", "--json"
            )
            total.seconds += result.seconds
            total.command_seconds += result.command_seconds
            total.megabytes = max(total.megabytes, result.megabytes)
            total.errors.append(json.loads(printed)[work.metric])
        return total
