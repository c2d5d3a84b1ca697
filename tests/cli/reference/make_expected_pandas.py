"""Writes series.csv, and pandas' history terms of it to from_pandas.csv. Run it in this folder."""

import numpy as np
import pandas as pd

random = np.random.default_rng(5)
data = pd.DataFrame({"tool": np.repeat([1, 2, 3], [24, 1, 15])})
data["t"] = pd.Series(random.choice([1, 1, 2, 5], len(data))).groupby(data.tool).cumsum()
data["x"] = random.normal(data.t / 4, 2).round(2)
data.loc[[2, 9, 10, 11, 12, 25], "x"] = np.nan
data["y"] = random.normal(size=len(data)).round(2)


def slope(window):
    known = ~np.isnan(window)
    return np.polyfit(np.flatnonzero(known), window[known], 1)[0] if known.sum() > 1 else np.nan


def drift(x, n):
    return x - x.dropna().head(n).expanding().mean().reindex(x.index).ffill()


def baseline(x, n, skip):
    return x.dropna().iloc[skip : skip + n].expanding().median().reindex(x.index).ffill()


def median_of_ratio_above_1(x):
    kept = x[x > 1]
    ratios = (kept / baseline(kept, 3, 1)).dropna()
    return ratios.rolling(4, min_periods=1).median().reindex(x.index).ffill()


def resampled_mean(tool):
    steps = np.arange(tool.t.iloc[0], tool.t.iloc[-1] + 1, 2)
    means = tool.set_index("t").y.reindex(steps, method="ffill").rolling(3, min_periods=1).mean()
    return pd.Series(means.reindex(tool.t, method="ffill").values, tool.index)


TERMS = {
    "roll_mean(x, 4)": lambda x: x.rolling(4, min_periods=1).mean(),
    "roll_sd(x, 5)": lambda x: x.rolling(5, min_periods=1).std(),
    "roll_min(x, 3)": lambda x: x.rolling(3, min_periods=1).min(),
    "roll_max(x, 100)": lambda x: x.rolling(100, min_periods=1).max(),
    "roll_rms(x, 6)": lambda x: (x**2).rolling(6, min_periods=1).mean() ** 0.5,
    "roll_slope(x, 7)": lambda x: x.rolling(7, min_periods=1).apply(slope, raw=True),
    "ewm(x, 4.5)": lambda x: x.ewm(span=4.5).mean(),
    "lag(x, 2)": lambda x: x.shift(2),
    "diff(x)": lambda x: x.diff(),
    "cumsum(x)": lambda x: x.cumsum(),
    "drift(x, 4)": lambda x: drift(x, 4),
    "roll_mean(drift(abs(x), 5), 3)": lambda x: drift(x.abs(), 5).rolling(3, min_periods=1).mean(),
    "roll_median(x, 4)": lambda x: x.rolling(4, min_periods=1).median(),
    "baseline(x, 4, 2)": lambda x: baseline(x, 4, 2),
    "drift_ratio(x, 5)": lambda x: x / baseline(x, 5, 0),
    "age()": lambda x: np.arange(len(x)),
    "age(when(x, x > 1))": lambda x: (x > 1).cumsum().replace(0, np.nan) - 1,
    "when(x, x > 1)": lambda x: x.where(x > 1),
    "diff(when(x, x > 1))": lambda x: x[x > 1].diff().reindex(x.index),
    "roll_median(drift_ratio(when(x, x > 1), 3, skip = 1), 4)": median_of_ratio_above_1,
}
expected = pd.DataFrame({term: data.groupby("tool").x.transform(of) for term, of in TERMS.items()})
expected["diff(t)"] = data.groupby("tool").t.diff()
expected["resampled"] = pd.concat(resampled_mean(tool) for _, tool in data.groupby("tool"))

shuffled = random.permutation(len(data))
data.iloc[shuffled].to_csv("series.csv", index=False)
expected.iloc[shuffled].to_csv("from_pandas.csv", index=False, float_format="%.13g")
