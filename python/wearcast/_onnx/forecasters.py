"""The forecasters, as in models/forecasters and models/networks/forecast_coding.cpp.

Each gives a column for each step of its first signal, then for each of the second, and so on.
"""

from collections.abc import Callable, Iterator

import numpy as np

from .features import Design
from .graph import INT64, Array, Json, Value, doubles, ints, join
from .learners import NETWORKS, standardized
from .networks import network_outputs
from .trees import ensemble_scores
from .windows import Windows


def forecaster_lookback(saved: Json, parameters: Json) -> int:
    # The baselines have no such parameter, and look back one period.
    return int(parameters["lookback"] if "lookback" in parameters else max(saved["periods"]))


def forecast(saved: Json, parameters: Json, windows: Windows, horizon: int) -> Value:
    return join(list(FORECASTERS[parameters["model"]](saved, parameters, windows, horizon)))


def _same_phase(period: int, horizon: int) -> Array:
    """For each step ahead, the lag at which the signal last had its phase."""
    return period - 1 - np.arange(horizon) % period


def _repeating(saved: Json, parameters: Json, windows: Windows, horizon: int) -> Iterator[Value]:
    for signal, period in enumerate(saved["periods"]):
        values, lags = windows.signal(signal), _same_phase(period, horizon)
        yield windows.has(lags).choose(values.take(lags), values.take([0]))


def _linear(saved: Json, parameters: Json, windows: Windows, horizon: int) -> Iterator[Value]:
    lookback = windows.lookback
    for signal, correction in enumerate(saved["corrections"]):
        values, factor = windows.signal(signal), saved["input_factors"][signal]
        mean = windows.mean(values)
        # Rows for the window, a constant, and in a correction the last steps of all features.
        shared, own = (
            doubles(fit["coefficients"]).reshape(-1, horizon) for fit in (saved["shared"], correction)
        )
        matrix = sum(
            (fit[: lookback + 1] for fit in (shared, own) if fit.size), np.zeros((lookback + 1, horizon))
        )
        change = ((values - mean) * factor) @ matrix[:-1] + matrix[-1]
        if (count := len(own) - lookback - 1) > 0:
            recent = standardized(windows.lagged(range(count // windows.width)), saved)
            change = change + recent.reshape(-1, count) @ own[lookback + 1 :]
        yield mean + change * (1 / factor if factor > 0 else 0)


def _boosted(saved: Json, parameters: Json, windows: Windows, horizon: int) -> Iterator[Value]:
    for signal, ensemble in enumerate(saved["ensembles"]):
        base, design = _summary(windows, signal, saved["periods"][signal], horizon)
        yield base + ensemble_scores(ensemble, design).reshape(-1, horizon)


def _summary(windows: Windows, signal: int, period: int, horizon: int) -> tuple[Value, Design]:
    """The base of each step ahead, and the trees' features for each row and step (window_summary.cpp)."""
    lookback, values = windows.lookback, windows.signal(signal)
    latest = values.take([0])
    sums = (values - latest).running_sum()

    def means(counts: Array) -> Value:
        known = windows.lengths.op("Min", doubles(counts))
        return latest + sums.op("GatherElements", (known - 1).cast(INT64), axis=1) / known

    def by_step(part: Value) -> Value:
        return part.op("Unsqueeze", ints([1])).op("Expand", ints([1, horizon, 1]))

    lags = [0]
    while (lag := lags[-1] + 1 + lags[-1] // 3) < lookback:
        lags.append(lag)
    lengths = 2 ** np.arange(1, (2 * lookback - 1).bit_length())
    levels = [windows.has(lags).choose(values.take(lags), np.nan)] + (
        [means(lengths)] if lengths.size else []
    )
    base = means(np.arange(1, horizon + 1))
    bases = base.reshape(-1, horizon, 1)

    # By step ahead, the lags with its phase. Without a period there are none.
    phases = np.add.outer(_same_phase(period, horizon), np.arange(0, lookback, period))
    is_known = windows.lengths.reshape(-1, 1, 1) > doubles(phases + (0 if period > 1 else lookback))
    changes = values.take(np.minimum(phases, lookback - 1)) - bases
    parts = [
        values.graph.op("Expand", doubles(range(1, horizon + 1))[:, None], bases.op("Shape")),
        bases,
        is_known.choose(changes, np.nan).take([0], axis=2),
        is_known.choose(changes, 0).running_sum(2).take([-1], axis=2) / is_known.cast().sum(2),
        by_step(join(levels)) - bases,
    ]
    width = 4 + len(lags) + len(lengths)
    if others := [feature for feature in range(windows.width) if feature != signal]:
        other_lags = lags[: max(1, 48 // len(others))]
        count = len(other_lags) * len(others)
        parts.append(by_step(windows.lagged(other_lags).take(others, axis=2).reshape(-1, count)))
        width += count
    return base, Design(join(parts, axis=2).reshape(-1, width), width)


def _network(saved: Json, parameters: Json, windows: Windows, horizon: int) -> Iterator[Value]:
    scales = doubles(saved["change_scales"])
    factors = np.divide(1, scales, out=np.zeros_like(scales), where=scales > 0)
    signals = list(range(len(scales)))
    is_separate = parameters["signal-mixing"] == "separate"
    others = range(len(signals) if is_separate else 0, windows.width)
    features = [standardized(windows.steps, saved).take(others, axis=2)] if others else []
    for part in [[signal] for signal in signals] if is_separate else [signals]:
        means = join([windows.mean(windows.signal(signal)) for signal in part])
        distances = (windows.steps.take(part, axis=2) - means.reshape(-1, 1, len(part))) * factors[part]
        steps = join([distances, *features], axis=2)
        changes = network_outputs(saved, parameters, steps, len(part) + len(others), len(part) * horizon)
        yield means.take(np.arange(len(part)).repeat(horizon)) + changes * scales[part].repeat(horizon)


FORECASTERS: dict[str, Callable[[Json, Json, Windows, int], Iterator[Value]]] = {
    "linear": _linear,
    "gbt": _boosted,
    "last-value": _repeating,
    "last-period": _repeating,
    **dict.fromkeys(NETWORKS, _network),
}
