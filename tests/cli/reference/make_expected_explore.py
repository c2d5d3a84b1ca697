"""Writes explored.csv, and pandas' and scikit-learn's results to explored.json. Run it in this folder."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

ROWS = 803
random = np.random.default_rng(8)
base = random.normal(size=ROWS)
data = pd.DataFrame(
    {
        "y": (base + random.normal(size=ROWS)).round(1),
        "skewed": np.exp(base + random.normal(size=ROWS)).round(2),
        "offset": (1e4 + base + random.normal(size=ROWS)).round(1),
        "gappy": np.where(base > 0.5, np.nan, (base + random.normal(size=ROWS)).round(1)),
        "ties": np.where(random.random(ROWS) < 0.1, np.nan, random.integers(-2, 3, ROWS)),
        "three": [1.0, 2.0, 7.0, *[np.nan] * (ROWS - 3)],
        "one": [4.0, *[np.nan] * (ROWS - 1)],
        "flat": 2,
        "text": random.choice(["a", "b", "c", None], ROWS, p=[0.5, 0.3, 0.1, 0.1]),
    }
)
data.to_csv("explored.csv", index=False, float_format="%g")
data = pd.read_csv("explored.csv", float_precision="round_trip")

numbers = data.drop(columns="text")
columns = pd.DataFrame(
    {
        "count": numbers.count(),
        "missing": numbers.isna().sum(),
        "mean": numbers.mean(),
        "sd": numbers.std(),
        "min": numbers.min(),
        "q25": numbers.quantile(0.25),
        "median": numbers.median(),
        "q75": numbers.quantile(0.75),
        "max": numbers.max(),
        "skewness": numbers.skew(),
        "kurtosis": numbers.kurt(),
    }
)
varying = numbers.drop(columns=["one", "flat"])
pca = make_pipeline(SimpleImputer(), StandardScaler(), PCA()).fit(varying.drop(columns="y"))[-1]
expected = {
    "columns": columns.T.to_dict() | {"text": {"levels": data.text.value_counts().to_dict()}},
    "correlation": {"columns": list(varying), "matrix": varying.corr().to_numpy().tolist()},
    "pca": {
        "columns": list(varying)[1:],
        "explained_variance": pca.explained_variance_.tolist(),
        "explained_variance_ratio": pca.explained_variance_ratio_.tolist(),
        "components": pca.components_.tolist(),
    },
}
Path("explored.json").write_text(json.dumps(expected).replace("NaN", "null") + "\n")
