"""Runs one peer on one piece of work, and prints its time, peak memory and errors as JSON.

The clock starts with the data in memory, and includes the peer's binning.
Usage: peers.py PEER WORK FOLDER CORES [SOLVER]
"""

import json
import math
import re
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import solvers
import tables
import waveforms
from workloads import BATCH_SIZE, BINS, EPOCHS, SENSORS, STEP_SIZE, TUNED_TREES, WINDOW, WORKS, Model, Work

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
    solver: str = ""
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

    def examples(self) -> tuple[Any, tables.Columns]:
        """The features as a matrix, and the other columns."""
        columns = self.load()
        return tables.matrix(columns), {name: columns[name] for name in columns if not name.startswith("x")}

    def tried_share(self, features: Any) -> float:
        """Of the features, at each node of a forest."""
        count: int = features.shape[1]
        return math.ceil(math.sqrt(count) if self.work.metric == "log_loss" else count / 3) / count

    def score(self, predict: Callable[[Any], Any], features: Any, explain: Any = None) -> None:
        if self.work.task in ("predict", "explain"):
            self.seconds = 0
            self.timed(predict if self.work.task == "predict" else explain, features)
        held_out = self.load("-held-out")
        self.errors.append(tables.error(self.work.metric, held_out, predict(tables.matrix(held_out))))


def class_count(model: Model, labels: Any) -> int:
    """0 for a forest of two classes, since the squared error of 0 and 1 gives Gini's splits."""
    return int(labels.max()) + 1 if model.loss == "logistic" else 0


def lightgbm(trial: Trial, quantized: bool = False) -> None:
    import lightgbm as lgb

    features, columns = trial.examples()

    def objective(model: Model) -> dict[str, Any]:
        classes = class_count(model, columns["y"])
        if classes > 2:
            return {"objective": "multiclass", "num_class": classes}
        return {"objective": {"squared": "l2", "absolute": "l1", "logistic": "binary"}[model.loss]}

    def parameters(model: Model) -> dict[str, Any]:
        forest = {
            "boosting": "rf",
            "bagging_fraction": BAGGED_SHARE,
            "bagging_freq": 1,
            "feature_fraction_bynode": trial.tried_share(features),
        }
        return {
            **objective(model),
            "use_quantized_grad": quantized,
            "max_depth": model.depth,
            "num_leaves": 2**model.depth,
            "min_data_in_leaf": model.leaf_rows,
            "max_bin": BINS,
            "learning_rate": STEP_SIZE,
            "num_threads": trial.cores,
            "verbose": -1,
        } | (forest if model.family == "forest" else {})

    data = lgb.Dataset(features, columns["y"], weight=columns.get("weight"))
    if trial.work.task == "tune":
        fold = columns["fold"]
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
    predict = partial(booster.predict, num_threads=trial.cores)
    trial.score(predict, features, partial(predict, pred_contrib=True))


def xgboost(trial: Trial) -> None:
    import xgboost as xgb

    (model,) = trial.work.models
    features, columns = trial.examples()
    labels = columns["y"]
    targets = {"label": labels, "weight": columns.get("weight")}
    is_forest = model.family == "forest"
    forest = {
        "num_parallel_tree": model.trees,
        "subsample": BAGGED_SHARE,
        "colsample_bynode": trial.tried_share(features),
        "eta": 1,
    }
    parameters = {
        "tree_method": "hist",
        "max_depth": model.depth,
        # A sum of curvatures, which is a count of rows only under the squared loss.
        "min_child_weight": model.leaf_rows if model.loss == "squared" else 1,
        "max_bin": BINS,
        "eta": STEP_SIZE,
        "lambda": 0,
        "nthread": trial.cores,
    } | (forest if is_forest else {})
    to_median = 1
    if (classes := class_count(model, labels)) == 2:
        parameters |= {"objective": "binary:logistic"}
    elif classes > 2:
        # XGBoost doubles the curvature, where wearcast and LightGBM multiply it by K / (K - 1).
        parameters |= {
            "objective": "multi:softprob",
            "num_class": classes,
            "eta": STEP_SIZE * 2 * (classes - 1) / classes,
        }
    elif model.loss == "aft":
        # XGBoost estimates neither the scale nor a start, so it is given the true scale and the mean life.
        scale = 1 / tables.WEIBULL_SHAPE
        parameters |= {
            "objective": "survival:aft",
            "aft_loss_distribution": "extreme",
            "aft_loss_distribution_scale": scale,
            "base_score": labels.sum() / columns["failed"].sum(),
            # Without these, leaves of censored rows alone take steps without bound.
            "lambda": 1,
            "max_delta_step": 1,
        }
        targets = {
            "label_lower_bound": labels,
            "label_upper_bound": np.where(columns["failed"], labels, np.inf),
        }
        to_median = np.log(2) ** scale
    data = trial.timed(xgb.QuantileDMatrix, features, **targets, max_bin=BINS, nthread=trial.cores)
    booster = trial.timed(xgb.train, parameters, data, 1 if is_forest else model.trees)
    trial.score(
        lambda rows: booster.inplace_predict(rows) * to_median,
        features,
        lambda rows: booster.predict(xgb.DMatrix(rows), pred_contribs=True),
    )


def sklearn(trial: Trial) -> None:
    (model,) = trial.work.models
    features, columns = trial.examples()
    trial.solver = trial.solver or solvers.fastest(model, features, columns["y"])
    # A process's first fit can take several times as long as its next.
    solvers.fit(model, trial.solver, features, columns["y"])
    fitted, trial.seconds = solvers.fit(model, trial.solver, features, columns["y"])
    trial.score(fitted.predict_proba if model.family == "logistic" else fitted.predict, None)


def sklearn_default(trial: Trial) -> None:
    """Logistic regression stops early by default: its held-out error is right, but not its coefficients."""
    trial.solver = "lbfgs 1e-04"
    sklearn(trial)


def extra_trees(trial: Trial) -> None:
    from sklearn.ensemble import ExtraTreesRegressor

    (model,) = trial.work.models
    features, columns = trial.examples()
    learner = ExtraTreesRegressor(
        model.trees,
        max_depth=model.depth,
        min_samples_leaf=model.leaf_rows,
        max_features=trial.tried_share(features),
        n_jobs=trial.cores,
    )
    trial.score(trial.timed(learner.fit, features, columns["y"]).predict, None)


def nystroem(trial: Trial) -> None:
    """The radial part of wearcast's default kernel, with as many landmarks and the same penalty."""
    from sklearn import kernel_approximation, linear_model, pipeline, preprocessing

    features, columns = trial.examples()
    learner = pipeline.make_pipeline(
        preprocessing.StandardScaler(),
        kernel_approximation.Nystroem(gamma=1 / features.shape[1], n_components=500, random_state=1),
        linear_model.Ridge(alpha=1e-3 * len(features), copy_X=False),
    )
    trial.score(trial.timed(learner.fit, features, columns["y"]).predict, None)


def pytorch(trial: Trial) -> None:
    """Its windows are made before the clock starts. Small networks can be faster on one thread."""
    import torch
    from torch_networks import Network, train, windows_of

    (model,) = trial.work.models
    features, columns = trial.examples()
    mean, spread = columns["y"].mean(), columns["y"].std()
    labels = torch.from_numpy(((columns["y"] - mean) / spread).astype(np.float32))

    def windows(rows: Any, tools: Any) -> Any:
        return windows_of((rows - features.mean(0)) / features.std(0), tools, WINDOW)

    def fit(threads: int, epochs: int) -> Any:
        torch.set_num_threads(threads)
        torch.manual_seed(1)
        network = Network(model.family, WINDOW, features.shape[1], model.hidden_size, model.layers, 1)
        trial.seconds = 0
        trial.timed(train, network, inputs, labels, epochs, BATCH_SIZE)
        return network

    def seconds_on(threads: int) -> float:
        fit(threads, 1)
        fit(threads, 1)
        return trial.seconds

    inputs = windows(features, columns["tool"])
    threads = min({1, trial.cores}, key=seconds_on)
    network = fit(threads, EPOCHS)
    trial.solver, trial.megabytes = f"on {threads} thread{'s' * (threads > 1)}", peak_megabytes()

    def predict(rows: Any) -> Any:
        with torch.no_grad():
            batches = windows(rows, trial.load("-held-out")["tool"]).split(1024)
            return mean + spread * torch.cat([network(batch)[:, 0] for batch in batches]).numpy()

    trial.score(predict, None)


def polars(trial: Trial) -> None:
    import polars as pl

    table = trial.timed(pl.read_csv, trial.folder / f"{trial.work.table}.csv")
    if trial.work.task == "import":
        trial.timed(table.write_ipc, trial.folder / "imported.arrow")


def pyarrow(trial: Trial) -> None:
    import pyarrow.csv

    pyarrow.set_cpu_count(trial.cores)
    trial.timed(pyarrow.csv.read_csv, trial.folder / f"{trial.work.table}.csv")


def scipy(trial: Trial) -> None:
    import resource

    from threadpoolctl import threadpool_limits

    # An untimed cut loads the libraries. Each process then takes one core.
    waveforms.features_of(trial.folder / trial.work.table / "cut_0.csv")
    with threadpool_limits(1):
        trial.timed(waveforms.extract, trial.folder / trial.work.table, trial.cores)
    trial.megabytes = trial.cores * resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024 / 1e6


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

    def medians(table: Any) -> list[Any]:
        window = trial.work.median_window
        sensors = table[list(SENSORS)]
        tools = sensors.groupby(table.tool)
        first = tools.head(window).groupby(table.tool).expanding().median().droplevel(0)
        baseline = first.reindex(table.index).groupby(table.tool).ffill()
        return [tools.rolling(window, min_periods=1).median(), sensors / baseline, tools.cumcount()]

    trial.timed(medians if trial.work.median_window else terms, pd.DataFrame(trial.load()))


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
    peer, work, folder, cores, *solver = sys.argv[1:]
    trial = Trial(WORKS[work], Path(folder), int(cores), "".join(solver))
    peers: dict[str, Any] = {
        run.__name__: run
        for run in (
            lightgbm,
            xgboost,
            sklearn,
            extra_trees,
            nystroem,
            pytorch,
            polars,
            pyarrow,
            pandas,
            scipy,
            survreg,
            spark,
        )
    }
    peers["lightgbm-quantized"] = partial(lightgbm, quantized=True)
    peers["sklearn-default"] = sklearn_default
    peers[peer](trial)
    print(
        json.dumps(
            {
                "seconds": trial.seconds,
                "megabytes": trial.megabytes or peak_megabytes(),
                "errors": trial.errors,
                "solver": trial.solver,
            }
        )
    )


if __name__ == "__main__":
    main()
