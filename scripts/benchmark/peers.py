"""Runs one peer on one piece of work, and prints its time, peak memory and errors as JSON.

The clock starts with the data in memory, and includes the peer's binning.
Usage: peers.py PEER WORK FOLDER CORES
"""

import json
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import tables
from workloads import BINS, SENSORS, STEP_SIZE, TUNED_TREES, WINDOW, WORKS, Model, Work

# The share of the rows that a bootstrap sample holds. LightGBM and XGBoost draw without replacement.
BAGGED_SHARE = 0.632


def peak_megabytes(process: str = "self") -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return int(re.findall(r"VmHWM:\s*(\d+)", status)[0]) * 1024 / 1e6


@dataclass
class Trial:
    work: Work
    folder: Path
    cores: int
    seconds: float = 0
    errors: list[float] = field(default_factory=list)
    megabytes: float | None = None

    def timed(self, step: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        start = time.perf_counter()
        result = step(*arguments, **options)
        self.seconds += time.perf_counter() - start
        return result

    def load(self, suffix: str = "") -> tables.Columns:
        return tables.load(self.folder / f"{self.work.table}{suffix}.h5")

    def examples(self) -> tuple[Any, Any]:
        columns = self.load()
        return tables.matrix(columns), columns["y"]

    def score(self, predict: Callable[[Any], Any], features: Any) -> None:
        if self.work.task == "predict":
            self.seconds = 0
            self.timed(predict, features)
        held_out = self.load("-held-out")
        self.errors.append(tables.rmse(held_out, predict(tables.matrix(held_out))))


def lightgbm(trial: Trial) -> None:
    import lightgbm as lgb

    def parameters(model: Model) -> dict[str, Any]:
        forest = {
            "boosting": "rf",
            "bagging_fraction": BAGGED_SHARE,
            "bagging_freq": 1,
            "feature_fraction_bynode": 1 / 3,
        }
        return {
            "objective": "l1" if model.loss == "absolute" else "l2",
            "max_depth": model.depth,
            "num_leaves": 2**model.depth,
            "min_data_in_leaf": model.leaf_rows,
            "max_bin": BINS,
            "learning_rate": STEP_SIZE,
            "num_threads": trial.cores,
            "verbose": -1,
        } | (forest if model.family == "forest" else {})

    features, labels = trial.examples()
    data = lgb.Dataset(features, labels)
    if trial.work.task == "tune":
        fold = trial.load()["fold"]
        folds = [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(tables.FOLDS)]
        curves = [
            trial.timed(lgb.cv, parameters(model), data, model.trees, folds=folds)
            for model in trial.work.models
        ]
        trial.errors.append(
            min(curve["valid l2-mean"][trees - 1] for curve in curves for trees in TUNED_TREES) ** 0.5
        )
        return
    (model,) = trial.work.models
    booster = trial.timed(lgb.train, parameters(model), data, model.trees)
    trial.score(lambda rows: booster.predict(rows, num_threads=trial.cores), features)


def xgboost(trial: Trial) -> None:
    import xgboost as xgb

    (model,) = trial.work.models
    is_forest = model.family == "forest"
    forest = {
        "num_parallel_tree": model.trees,
        "subsample": BAGGED_SHARE,
        "colsample_bynode": 1 / 3,
        "eta": 1,
    }
    parameters = {
        "tree_method": "hist",
        "max_depth": model.depth,
        "min_child_weight": model.leaf_rows,
        "max_bin": BINS,
        "eta": STEP_SIZE,
        "lambda": 0,
        "nthread": trial.cores,
    } | (forest if is_forest else {})
    features, labels = trial.examples()
    data = trial.timed(xgb.QuantileDMatrix, features, labels, max_bin=BINS, nthread=trial.cores)
    booster = trial.timed(xgb.train, parameters, data, 1 if is_forest else model.trees)
    trial.score(booster.inplace_predict, features)


def sklearn(trial: Trial) -> None:
    from sklearn.linear_model import GammaRegressor

    # The default tolerance stops with the coefficients 0.5% off. This one gives them to 1e-6.
    model = GammaRegressor(alpha=0, solver="newton-cholesky", tol=1e-6)
    trial.score(trial.timed(model.fit, *trial.examples()).predict, None)


def pyarrow(trial: Trial) -> None:
    import pyarrow.csv

    pyarrow.set_cpu_count(trial.cores)
    trial.timed(pyarrow.csv.read_csv, trial.folder / f"{trial.work.table}.csv")


def pandas(trial: Trial) -> None:
    import pandas as pd

    def terms(table: Any) -> list[Any]:
        sensors = table[list(SENSORS)]
        tools = sensors.groupby(table.tool)
        windows = tools.rolling(WINDOW, min_periods=1)
        squares = (sensors**2).groupby(table.tool).rolling(WINDOW, min_periods=1)
        sums, seen = tools.cumsum(), tools.cumcount() + 1
        baseline = sums.div(seen, axis=0).where(seen <= WINDOW).groupby(table.tool).ffill()
        rolled = [windows.mean(), windows.std(), windows.min(), windows.max(), squares.mean() ** 0.5]
        return [
            *rolled,
            tools.ewm(span=WINDOW).mean(),
            tools.shift(WINDOW),
            tools.diff(WINDOW),
            sensors - baseline,
            sums,
        ]

    trial.timed(terms, pd.DataFrame(trial.load()))


def survreg(trial: Trial) -> None:
    columns = trial.load()
    values = trial.folder / "survreg.bin"
    np.concatenate(list(columns.values())).tofile(values)
    command = ["Rscript", str(Path(__file__).with_name("survreg.R")), str(values), *columns]
    printed = subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout
    trial.seconds, trial.megabytes, scale, intercept, *slopes = map(float, printed.split())
    trial.score(lambda rows: np.exp(intercept + rows @ slopes) * np.log(2) ** scale, None)


def spark_learner(model: Model) -> Any:
    from pyspark.ml import regression

    tree = {"labelCol": "y", "maxDepth": model.depth, "maxBins": BINS, "minInstancesPerNode": model.leaf_rows}
    if model.family == "linear":
        return regression.LinearRegression(labelCol="y")
    if model.family == "aft":
        return regression.AFTSurvivalRegression(labelCol="y", censorCol="failed")
    if model.family == "tree":
        return regression.DecisionTreeRegressor(**tree)
    if model.family == "forest":
        return regression.RandomForestRegressor(
            **tree, numTrees=model.trees, featureSubsetStrategy="onethird"
        )
    # Spark's gradient is twice the residual, so half the step size is the same learning rate.
    return regression.GBTRegressor(**tree, maxIter=model.trees, stepSize=STEP_SIZE / 2)


def spark(trial: Trial) -> None:
    import pyarrow.parquet
    from pyspark.ml.feature import VectorAssembler
    from pyspark.sql import SparkSession
    from pyspark.sql.functions import expr

    builder = SparkSession.builder.master(f"local[{trial.cores}]").config("spark.driver.memory", "8g")
    session = (
        builder.config("spark.ui.enabled", "false")
        .config("spark.ui.showConsoleProgress", "false")
        .config("spark.driver.host", "127.0.0.1")
        .getOrCreate()
    )
    session.sparkContext.setLogLevel("ERROR")

    def cached(suffix: str) -> Any:
        columns = trial.load(suffix)
        columns.setdefault("failed", np.ones(len(columns["y"])))
        path = trial.folder / f"spark{suffix}.parquet"
        pyarrow.parquet.write_table(pyarrow.table(columns), path)
        assembler = VectorAssembler(
            inputCols=[name for name in columns if name.startswith("x")], outputCol="features"
        )
        rows = assembler.transform(session.read.parquet(str(path))).select("features", "y", "failed")
        rows = rows.repartition(trial.cores).cache()
        rows.count()
        return rows

    training, held_out = cached(""), cached("-held-out").where("failed = 1")
    for model in trial.work.models:
        before = trial.seconds
        fitted = trial.timed(spark_learner(model).fit, training)
        print(f"  spark, {model.family}: {trial.seconds - before:.1f} s", file=sys.stderr)
        scored = fitted.transform(held_out)
        if model.family == "aft":
            # Spark predicts the Weibull scale, and wearcast the median.
            scored = scored.withColumn("prediction", scored.prediction * float(np.log(2) ** fitted.scale))
        trial.errors.append(scored.select(expr("sqrt(avg(pow(prediction - y, 2)))")).first()[0])
    trial.megabytes = peak_megabytes(str(session.sparkContext._jvm.java.lang.ProcessHandle.current().pid()))
    session.stop()


def main() -> None:
    peer, work, folder, cores = sys.argv[1:]
    trial = Trial(WORKS[work], Path(folder), int(cores))
    {run.__name__: run for run in (lightgbm, xgboost, sklearn, pyarrow, pandas, survreg, spark)}[peer](trial)
    print(
        json.dumps(
            {
                "seconds": trial.seconds,
                "megabytes": trial.megabytes or peak_megabytes(),
                "errors": trial.errors,
            }
        )
    )


if __name__ == "__main__":
    main()
