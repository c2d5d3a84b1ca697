"""Writes from_spark.json: for each case, wearcast's options and what PySpark gets. Run it in this folder."""

import json
from pathlib import Path

from pyspark.ml import Pipeline, classification, evaluation, feature, regression
from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
data = spark.read.csv("cuts.csv", header=True, inferSchema=True, nullValue="NA")
COLUMNS = ["x1", "x2", "x3", "gappy"]
EXACT = {"maxIter": 1000, "tol": 1e-15}
cases = []


def add(label, options, learner, step=None, impute="mean", where=None, tolerance=1e-6):
    rows = data.where(where) if where else data
    stages = [
        feature.Imputer(inputCol="gappy", outputCol="filled", strategy=impute, relativeError=0),
        feature.VectorAssembler(inputCols=[*COLUMNS[:3], "filled"], outputCol="raw" if step else "features"),
        *([step.setInputCol("raw").setOutputCol("features")] if step else []),
        learner.setLabelCol(label),
    ]
    model = Pipeline(stages=stages).fit(rows)
    scored = model.transform(data)
    case = {"formula": f"{label} ~ {' + '.join(COLUMNS)}", "options": options.split(), "tolerance": tolerance}
    case["options"] += ["--where", where] if where else []
    case["predict"] = {"prediction": [row.prediction for row in scored.head(4)]}
    cases.append(case)
    return case, model.stages[-1], scored


def by_term(values):
    return dict(zip(["(Intercept)", *COLUMNS], [values[-1], *values[:-1]], strict=True))


# A ridge on unstandardised coefficients makes the predictions depend on the scaler.
for name, scaler in {
    "minmax": feature.MinMaxScaler(),
    "standard": feature.StandardScaler(withMean=True),
    "maxabs": feature.MaxAbsScaler(),
    "normalizer": feature.Normalizer(),
}.items():
    ridge = regression.LinearRegression(regParam=0.01, standardization=False)
    add("y", f"--model linear --scaler {name} --reg-param 0.01 --standardization false", ridge, scaler)
add("y", "--model linear --pca 2", regression.LinearRegression(), feature.PCA(k=2))
# Spark's median of an even count is the lower middle value, so one row is left out.
odd = f"x3 != {data.first().x3}"
assert data.where(odd).dropna().count() % 2 == 1
add("y", "--model linear --impute median", regression.LinearRegression(), impute="median", where=odd)
add("y", "--model linear", regression.LinearRegression(), where="x3 > 0")

for intercept in (True, False):
    learner = regression.LinearRegression(regParam=0.3, elasticNetParam=0.8, fitIntercept=intercept, **EXACT)
    options = f"--model linear --reg-param 0.3 --elastic-net-param 0.8 --fit-intercept {intercept}"
    add("y", options, learner, tolerance=1e-5)

add(
    "y",
    "--model linear --loss huber --weight w",
    regression.LinearRegression(loss="huber", weightCol="w", **EXACT),
)

learner = regression.GeneralizedLinearRegression(
    family="tweedie", variancePower=1.5, linkPower=0, weightCol="w", maxIter=50, tol=1e-13
)
case, fit, _ = add(
    "loss", "--model glm --family tweedie --variance-power 1.5 --link-power 0 --weight w", learner
)
case["inspect"] = {
    "std_errors": by_term(fit.summary.coefficientStandardErrors),
    "dispersion": fit.summary.dispersion,
}

learner = regression.AFTSurvivalRegression(censorCol="failed", **EXACT)
case, fit, _ = add("life", "--model aft --event failed", learner, where="life > 0")
# Spark predicts exp of the linear predictor, and wearcast the median.
case["predict"] = {}
case["inspect"] = {"scale": fit.scale, "coefficients": by_term([*fit.coefficients, fit.intercept])}

learner = classification.LogisticRegression(threshold=0.3, **EXACT)
case, fit, scored = add("broke", "--model logistic --threshold 0.3", learner)
by_label = evaluation.MulticlassClassificationEvaluator(labelCol="broke", metricLabel=1)
names = {
    "accuracy": "accuracy",
    "precision": "precisionByLabel",
    "f1": "fMeasureByLabel",
    "log_loss": "logLoss",
}
case["evaluate"] = {ours: by_label.setMetricName(theirs).evaluate(scored) for ours, theirs in names.items()}
case["evaluate"]["roc_auc"] = evaluation.BinaryClassificationEvaluator(labelCol="broke", numBins=0).evaluate(
    scored
)

learner = classification.LogisticRegression(family="multinomial", **EXACT)
case, fit, _ = add("broke", "--model logistic --family multinomial", learner)
matrix = fit.coefficientMatrix.toArray()
case["inspect"] = {"coefficients": {str(k): by_term([*matrix[k], fit.interceptVector[k]]) for k in (0, 1)}}

Path("from_spark.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
