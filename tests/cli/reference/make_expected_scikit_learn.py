"""Writes from_scikit_learn.json: wearcast's options and what scikit-learn gets. Run it in this folder."""

import json
from pathlib import Path

import lightgbm
import numpy as np
import pandas as pd
import xgboost
from scipy import optimize
from sklearn import (
    decomposition,
    ensemble,
    impute,
    kernel_ridge,
    linear_model,
    metrics,
    pipeline,
    preprocessing,
    tree,
)

data = pd.read_csv("cuts.csv")
cases = []


def add(formula, options, **expected):
    cases.append({"formula": formula, "options": options.split(), "tolerance": 1e-6, **expected})


def first(values):
    return np.asarray(values)[:6].tolist()


x = data[["x1", "x2", "x3", "gappy"]]
FORMULA = "y ~ x1 + x2 + x3 + gappy"


def fit_after(*steps, strategy="mean", learner=None):
    learner = learner or linear_model.Ridge(alpha=0.5 * len(data) / data.y.std(ddof=0))
    return pipeline.make_pipeline(impute.SimpleImputer(strategy=strategy), *steps, learner).fit(x, data.y)


RIDGE = "--model linear --reg-param 0.5 --standardization false"
model = fit_after(preprocessing.RobustScaler(), strategy="median")
add(FORMULA, f"{RIDGE} --scaler robust --impute median", predict={"prediction": first(model.predict(x))})
model = fit_after(preprocessing.MinMaxScaler(), decomposition.PCA(0.8))
components = {
    f"PC{k + 1}": {"variance_share": share, "loadings": dict(zip(x.columns, loadings, strict=True))}
    for k, (share, loadings) in enumerate(
        zip(model[2].explained_variance_ratio_, model[2].components_, strict=True)
    )
}
add(
    FORMULA,
    f"{RIDGE} --scaler minmax --pca 0.8",
    predict={"prediction": first(model.predict(x))},
    inspect={"components": components},
)

# scikit-learn's optimiser stops about 1e-5 short, so its answer is finished by solving for a gradient of 0.
huber = fit_after(learner=linear_model.HuberRegressor(epsilon=1.5, alpha=0.1 * len(data), max_iter=10000))
design = np.column_stack([np.ones(len(x)), huber[0].transform(x)])


def huber_gradient(point):
    clipped = np.clip((data.y - design @ point[:-1]) / point[-1], -1.5, 1.5)
    return [*(0.1 * np.r_[0, point[1:-1]] - design.T @ clipped / len(x)), 1 - np.mean(clipped**2)]


start = np.r_[huber[1].intercept_, huber[1].coef_, huber[1].scale_]
exact = optimize.fsolve(huber_gradient, start, xtol=1e-12)
assert np.allclose(exact, start, rtol=1e-2)
add(
    FORMULA,
    "--model linear --loss huber --epsilon 1.5 --reg-param 0.1 --standardization false",
    inspect={
        "scale": exact[-1],
        "coefficients": dict(zip(["(Intercept)", *x.columns], exact[:-1], strict=True)),
    },
)
means = data.groupby(pd.qcut(data.x2, 5), observed=True).y.transform("mean")
add("y ~ qcut(x2, 5)", "--model linear", predict={"prediction": first(means)})

# With at most 255 values a feature, wearcast's splits are those of an exact search.
rounded = np.column_stack([np.round(data.x1 * 50), np.round(data.x2 * 2), np.round(data.x3 * 20)])
TERMS = "round(x1 * 50) + round(x2 * 2) + round(x3 * 20)"


def class_scores(labels, model, weights):
    chances, chosen = model.predict_proba(rounded), model.predict(rounded)
    binary = len(model.classes_) == 2
    average = {"average": "binary" if binary else "weighted", "sample_weight": weights}
    ranked = (labels, chances[:, 1]) if binary else (pd.get_dummies(labels), chances)
    scores = {
        "accuracy": metrics.accuracy_score(labels, chosen, sample_weight=weights),
        "precision": metrics.precision_score(labels, chosen, **average),
        "recall": metrics.recall_score(labels, chosen, **average),
        "f1": metrics.f1_score(labels, chosen, **average),
        "log_loss": metrics.log_loss(labels, chances, sample_weight=weights),
        "roc_auc": metrics.roc_auc_score(*ranked, average="weighted", sample_weight=weights),
        "pr_auc": metrics.average_precision_score(*ranked, average="weighted", sample_weight=weights),
        "confusion": metrics.confusion_matrix(labels, chosen, sample_weight=weights).tolist(),
    }
    columns = {f"probability_{name}": first(chances[:, k]) for k, name in enumerate(model.classes_)}
    return {"evaluate": scores, "predict": {"prediction": first(chosen), **columns}}


for label in ("broke", "stage"):
    for impurity, options, weights, class_weight in [
        ("gini", "", None, None),
        ("entropy", "", None, None),
        ("gini", "--weight w", data.w, None),
        ("entropy", "--class-weight balanced", None, "balanced"),
    ]:
        model = tree.DecisionTreeClassifier(
            criterion=impurity, max_depth=3, min_samples_leaf=40, class_weight=class_weight
        ).fit(rounded, data[label], sample_weight=weights)
        options = f"--model tree --impurity {impurity} --max-depth 3 --min-instances-per-node 40 {options}"
        add(f"{label} ~ {TERMS}", options, **class_scores(data[label], model, weights))
    # scikit-learn's boosting of classes takes other steps, so this is LightGBM's, with a bin for each value.
    model = lightgbm.LGBMClassifier(
        n_estimators=5, max_depth=2, min_child_samples=1, min_data_in_bin=1, verbose=-1
    )
    model.fit(rounded, data[label], sample_weight=data.w)
    options = "--model gbt --num-trees 5 --max-depth 2 --min-instances-per-node 1 --weight w"
    add(f"{label} ~ {TERMS}", options, **class_scores(data[label], model, data.w))


def errors(model, weights):
    predicted = model.fit(rounded, data.y, sample_weight=weights).predict(rounded)
    scores = {
        "rmse": metrics.root_mean_squared_error(data.y, predicted, sample_weight=weights),
        "mae": metrics.mean_absolute_error(data.y, predicted, sample_weight=weights),
        "r2": metrics.r2_score(data.y, predicted, sample_weight=weights),
        "explained_variance": metrics.explained_variance_score(data.y, predicted, sample_weight=weights),
    }
    if getattr(model, "loss", "") == "quantile":
        scores["pinball"] = metrics.mean_pinball_loss(
            data.y, predicted, alpha=model.alpha, sample_weight=weights
        )
    return {"evaluate": scores, "predict": {"prediction": first(predicted)}}


model = tree.DecisionTreeRegressor(max_depth=4, min_samples_leaf=15)
add(
    f"y ~ {TERMS}",
    "--model tree --max-depth 4 --min-instances-per-node 15 --weight w",
    **errors(model, data.w),
)
for ours, theirs in {
    "squared": "squared_error",
    "absolute": "absolute_error",
    "huber": "huber",
    "quantile": "quantile",
}.items():
    model = ensemble.GradientBoostingRegressor(
        loss=theirs, alpha=0.8, n_estimators=8, max_depth=2, min_samples_leaf=20
    )
    options = f"--model gbt --loss {ours} --num-trees 8 --max-depth 2 --weight w"
    add(f"y ~ {TERMS}", options + " --alpha 0.8" * (ours in ("huber", "quantile")), **errors(model, data.w))


def add_contributions(label, options, shares, depth=4):
    names = ["contribution_x1", "contribution_x2", "contribution_x3", "base"]
    add(
        f"{label} ~ {TERMS}",
        f"--model gbt --num-trees 10 --max-depth {depth} {options}",
        explain=dict(zip(names, map(first, shares.T), strict=True)),
        # The peers' gradients are floats, and a small contribution is a difference of large ones.
        tolerance=1e-4,
    )


model = lightgbm.LGBMRegressor(n_estimators=10, max_depth=4, min_data_in_bin=1, verbose=-1)
add_contributions("y", "", model.fit(rounded, data.y).predict(rounded, pred_contrib=True))
# With classes, LightGBM only estimates a leaf's rows, so there is no limit on those.
model = lightgbm.LGBMClassifier(
    n_estimators=10, max_depth=2, min_child_samples=1, min_data_in_bin=1, verbose=-1
)
shares = model.fit(rounded, data.broke).predict(rounded, pred_contrib=True)
add_contributions("broke", "--task classification --min-instances-per-node 1", shares, depth=2)

# LightGBM gives up on a feature below a node where it gained nothing, which these rules make common.
for options, theirs in [
    ("--leaf-l2 30", {"lambda": 30}),
    ("--monotone round(x1*50)=+,round(x3*20)=-", {"lambda": 0, "monotone_constraints": (1, 0, -1)}),
    ("--leaf-l2 5 --monotone round(x2*2)=-", {"lambda": 5, "monotone_constraints": (0, -1, 0)}),
]:
    rows = xgboost.DMatrix(rounded, data.y)
    settings = {"max_depth": 4, "eta": 0.1, "min_child_weight": 20, "tree_method": "exact"}
    add_contributions(
        "y", options, xgboost.train(settings | theirs, rows, 10).predict(rows, pred_contribs=True)
    )

# With every row as a landmark, this is plain kernel ridge regression.
scaled = preprocessing.scale(data[["x1", "hours", "w"]]) / np.sqrt(3)
similarities = metrics.pairwise.rbf_kernel(scaled, gamma=2) + scaled @ scaled.T
model = kernel_ridge.KernelRidge(alpha=0.01 * len(data), kernel="precomputed")
fitted = data.y.mean() + model.fit(similarities, data.y - data.y.mean()).predict(similarities)
add(
    "y ~ x1 + hours + w",
    "--model kernel --landmarks 600 --kernel-gamma 2 --kernel-penalty 0.01",
    predict={"prediction": first(fitted)},
)

Path("from_scikit_learn.json").write_text("[\n" + ",\n".join(map(json.dumps, cases)) + "\n]\n")
