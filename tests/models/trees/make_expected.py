"""Writes data/expected.txt: simulated columns, and scikit-learn's fits of them.

No column has more than 255 distinct values, so bins lose nothing. Needs scikit-learn 1.3 or later.
"""

from pathlib import Path

import numpy as np
from sklearn.ensemble import GradientBoostingRegressor
from sklearn.tree import DecisionTreeRegressor

ROWS = 600

random = np.random.default_rng(1)
a, b, c, d = (random.integers(0, values, ROWS).astype(float) for values in (250, 100, 6, 40))
gaps = random.random(ROWS) < 0.2
y = np.round(a / 50 + 2 * np.sin(b / 15) + (c > 2) * d / 10 + 2 * gaps + random.normal(0, 0.5, ROWS), 4)
lines = {"a": a, "b": b, "c": c, "d": d, "d_with_gaps": np.where(gaps, np.nan, d), "y": y}

tree = DecisionTreeRegressor(max_depth=6, min_samples_leaf=12, random_state=1)
boosting = GradientBoostingRegressor(n_estimators=20, max_depth=3, min_samples_leaf=12, random_state=1)
for name, model, last in [
    ("tree", tree, "d"),
    ("tree_with_gaps", tree, "d_with_gaps"),
    ("boosting", boosting, "d"),
]:
    features = np.column_stack([a, b, c, lines[last]])
    lines[name] = model.fit(features, y).predict(features)
    lines[f"{name}_importances"] = model.feature_importances_

with (Path(__file__).parent / "data" / "expected.txt").open("w") as file:
    for name, values in lines.items():
        print(name, *(f"{value:.15g}" for value in values), file=file)
