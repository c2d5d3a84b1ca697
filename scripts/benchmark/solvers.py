"""Finds scikit-learn's fastest way to a linear model's coefficients.

A solver is a method and its tolerance, as in "lsqr 1e-07".
"""

import time
import warnings
from typing import Any

import numpy as np
from workloads import Model

# The largest error of a coefficient, as a share of the largest coefficient. wearcast's own is far smaller.
ACCURACY = 1e-6
TOLERANCES = tuple(10.0**-digits for digits in range(3, 13))


def methods(model: Model) -> tuple[str, ...]:
    """The first is the most exact."""
    if model.family != "linear":
        return ("newton-cholesky", "lbfgs", *(["newton-cg"] if model.family == "logistic" else []))
    return ("coordinates",) if model.lasso_share > 0 else ("cholesky", "lsqr", "sparse_cg")


def fit(model: Model, solver: str, features: Any, labels: Any) -> tuple[Any, float]:
    """The fitted estimator and its seconds. It may overwrite a copy in the layout that it prefers."""
    from sklearn import linear_model

    method, _, tolerance = solver.partition(" ")
    options = {"tol": float(tolerance or 0), "max_iter": 1000}
    if model.family == "logistic":
        estimator = linear_model.LogisticRegression(C=np.inf, solver=method, **options)
    elif model.family == "glm":
        estimator = linear_model.GammaRegressor(alpha=0, solver=method, **options)
    elif model.lasso_share > 0:
        estimator = linear_model.Lasso(model.penalty, copy_X=False, **options)
        features = features.copy(order="F")
    else:
        strength = model.penalty * len(labels) / labels.std()
        estimator = linear_model.Ridge(strength, solver=method, copy_X=False, **options)
        features = features.copy()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        start = time.perf_counter()
        return estimator.fit(features, labels), time.perf_counter() - start


def fastest(model: Model, features: Any, labels: Any) -> str:
    """Gives each method the loosest tolerance at which it is accurate enough."""
    exact = fit(model, f"{methods(model)[0]} {TOLERANCES[-1]}", features, labels)[0].coef_
    best, best_seconds = "", np.inf
    for method in methods(model):
        for tolerance in TOLERANCES:
            solver = method if method == "cholesky" else f"{method} {tolerance:.0e}"
            fitted, seconds = fit(model, solver, features, labels)
            if seconds > 1.5 * best_seconds:
                break
            if np.abs(fitted.coef_ - exact).max() <= ACCURACY * np.abs(exact).max():
                if seconds < best_seconds:
                    best, best_seconds = solver, seconds
                break
    return best
