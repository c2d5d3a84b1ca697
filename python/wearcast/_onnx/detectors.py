"""The checks of an anomaly detector and its score, as in models/detectors."""

from collections.abc import Iterator

import numpy as np

from .forecasters import forecast, forecaster_lookback
from .graph import FLOAT, Json, Value, doubles, ints, join
from .learners import standardized
from .windows import Windows

# The steps before a row's own that each check reads.
REACHES = {"course": 5, "range": 0, "relation": 0, "state": 3, "stuck": 199}


def _reach(check: Json, parameters: Json) -> int:
    if "forecaster" in check:
        return forecaster_lookback(check["forecaster"], parameters)
    return REACHES[check["name"]]


def _mean_rows(check: Json) -> int:
    return int(max(mean["rows"] for mean in check["means"]))


def detector_lookback(saved: Json, parameters: Json) -> int:
    return max(_reach(check, parameters) + _mean_rows(check) for check in saved["checks"])


def detect(saved: Json, parameters: Json, windows: Windows) -> tuple[Value, Value]:
    """The highest score of any check and signal, and the position of that signal."""
    scores = join([own for check in saved["checks"] for own in _scores(saved, parameters, check, windows)])
    return scores.op("ReduceMax", ints([1])), scores.op("ArgMax", axis=1).op("Mod", ints([windows.width]))


def _scores(saved: Json, parameters: Json, check: Json, windows: Windows) -> Iterator[Value]:
    lags = range(_mean_rows(check))
    own = windows.earlier(lags, _reach(check, parameters) + 1)
    if "forecaster" in check:
        errors = _forecast(saved, parameters, check, own)
    else:
        errors = CHECKS[check["name"]](saved, check, own)
    # By row, lag and signal. Errors before a tool's first row count as 0.
    errors = windows.has(lags).reshape(-1, len(lags), 1).choose(errors.reshape(-1, len(lags), own.width), 0)
    for mean in check["means"]:
        recent, share = errors.take(range(mean["rows"])), 1 / mean["rows"]
        if "usual_sizes" in mean:
            sizes = (abs(recent).sum(keep=False) * share - mean["usual_sizes"]).op("Max", 0)
        else:
            sizes = abs(recent.sum(keep=False)) * share
        yield sizes * mean["factors"]


def _scaled(saved: Json, windows: Windows, lag: int) -> Value:
    return standardized(windows.lagged(lag), saved).clip(-1e4, 1e4)


def _excess(values: Value, ranges: Json) -> Value:
    return values - values.clip(ranges["least"], ranges["most"])


def _for_all_signals(errors: Value, judged: list[int], width: int) -> Value:
    """The signals that a check does not judge get 0."""
    positions = [judged.index(signal) if signal in judged else len(judged) for signal in range(width)]
    return errors.op("Pad", ints([0, 0, 0, 1])).take(positions)


# Each check gives its error at each window's last step, with a column for each signal.


def _forecast(saved: Json, parameters: Json, check: Json, windows: Windows) -> Value:
    expected = forecast(check["forecaster"], parameters, windows.earlier([1], windows.lookback - 1), 1)
    return windows.has(1).choose((windows.lagged(0) - expected) * saved["input_factors"], 0)


def _course(saved: Json, check: Json, windows: Windows) -> Value:
    weights = doubles(check["weights"]).reshape(-1, windows.width)
    errors = _scaled(saved, windows, 0) - weights[0]
    for lag in range(1, len(weights)):
        errors = errors - _scaled(saved, windows, lag) * weights[lag]
    return windows.has(REACHES["course"]).choose(errors, 0)


def _range(saved: Json, check: Json, windows: Windows) -> Value:
    factors: list[float] = saved["input_factors"]
    return _excess(windows.lagged(0), check) * factors


def _relation(saved: Json, check: Json, windows: Windows) -> Value:
    weights = doubles(check["weights"]).reshape(len(check["judged"]), -1).T
    errors = _scaled(saved, windows, 0).take(check["inputs"]) @ weights[:-1] + weights[-1]
    return _for_all_signals(errors, check["judged"], windows.width)


def _state(saved: Json, check: Json, windows: Windows) -> Value:
    weights: list[float] = check["weights"]

    def coordinates(lag: int) -> Value:
        own = _scaled(saved, windows, lag).take(check["signals"])
        moved = own - _excess(own, check["seen"]) + _excess(own, check["plausible"])
        return (moved * weights).cast(FLOAT)

    now, count = coordinates(0), len(check["signals"])
    states = np.asarray(check["states"], dtype=np.float32).reshape(-1, 2 * count)
    # Half the squared distance, less a term that is the same for all states. It is one product of floats, as
    # in wearcast, so that both choose the same of two states that are almost equally near.
    terms = np.vstack([-states.T, np.cumsum(states * states, axis=1)[:, -1] / 2])
    points = join([now, coordinates(REACHES["state"])]).op("Pad", ints([0, 0, 0, 1]), np.ones((), np.float32))
    nearest = (points @ terms).op("ArgMin", axis=1).look_up(states[:, :count])
    errors = windows.has(REACHES["state"]).choose((now - nearest).cast() / weights, 0)
    return _for_all_signals(errors, check["signals"], windows.width)


def _stuck(saved: Json, check: Json, windows: Windows) -> Value:
    differs = ~windows.lagged(range(windows.lookback)).equals(windows.lagged([0]))
    return differs.cast().running_sum().equals(0).cast().sum(keep=False).op("Min", windows.lengths)


CHECKS = {"course": _course, "range": _range, "relation": _relation, "state": _state, "stuck": _stuck}
