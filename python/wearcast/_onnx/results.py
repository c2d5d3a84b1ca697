"""The graph's outputs, which are the columns of predict (pipeline/result_columns.cpp)."""

import math

import numpy as np

from .._core import parse_expression
from .._errors import InputError
from . import syntax
from .features import FeatureMap
from .graph import STRING, Json, Value, doubles, join
from .inputs import Inputs

# The end of the name of the column that holds a pivoted signal's reports.
REPORTS_SUFFIX = " (reports)"


def add_number(document: Json, inputs: Inputs, unclipped: Value) -> None:
    prediction = unclipped.finite().clip(*_bounds(document.get("label_bounds", {})))
    prediction.graph.output("prediction", prediction)
    if "interval" in document:
        _add_interval(document, inputs, prediction)


def _bounds(saved: Json) -> tuple[float, float]:
    least, most = saved.get("least"), saved.get("most")
    return -math.inf if least is None else least, math.inf if most is None else most


def _interpolate(xs: list[float], ys: list[float], x: Value) -> Value:
    """It is constant beyond the ends."""
    after = (x >= xs).cast().sum()
    # For each number of points passed, the point before and the one after.
    points = doubles([xs, ys]).T
    table = np.hstack([np.vstack([points[:1], points]), np.vstack([points, points[-1:]])])
    x_low, y_low, x_high, y_high = after.look_up(table).columns(4)
    return y_low + x_low.equals(x_high).choose(0, (x - x_low) / (x_high - x_low)) * (y_high - y_low)


def _add_interval(document: Json, inputs: Inputs, prediction: Value) -> None:
    interval = document["interval"]
    least, most = _bounds(interval)
    lower = prediction - _interpolate(interval["predictions"], interval["below"], prediction)
    upper = prediction + _interpolate(interval["predictions"], interval["above"], prediction)
    if cap := interval.get("cap"):
        start = prediction.graph.constant(cap["least_prediction"])
        if cap["ages"] and "latest_start" in document:
            age = inputs.add(document["order"]).reshape(-1, inputs.lookback).take([-1])
            start = age.is_gap().choose(start, _interpolate(cap["ages"], cap["by_age"], age))
        upper = (prediction >= start).choose(most, upper)
    prediction.graph.output("lower", lower.clip(least, most).clip(-math.inf, prediction).finite())
    prediction.graph.output("upper", upper.clip(least, most).clip(prediction, math.inf).finite())


def add_classes(document: Json, probabilities: Value) -> None:
    classes: list[str] = document["classes"]
    parameters = document["parameters"]
    probabilities = probabilities.finite()
    has_list = parameters["thresholds"] != "none"
    thresholds = _thresholds(parameters["thresholds"], classes) if has_list else [1.0] * len(classes)
    if len(classes) == 2:
        least = thresholds[1] / sum(thresholds) if has_list else parameters["threshold"]
        chosen = (probabilities > least).cast()
        probabilities = join([1 - probabilities, probabilities])
    else:
        chosen = (probabilities / thresholds).op("ArgMax", axis=1).cast()
    columns = probabilities.columns(len(classes))
    chosen = columns[0].is_gap().choose(len(classes), chosen)
    numbers = [syntax.number_in(name) for name in classes]
    if classes == [None if number is None else syntax.spell(number) for number in numbers]:
        chosen.graph.output("prediction", chosen.look_up(doubles([*numbers, None])))
    else:
        chosen.graph.output("prediction", chosen.look_up(np.array([*classes, ""], dtype=object)), STRING)
    for name, column in zip(classes, columns, strict=True):
        chosen.graph.output(f"probability_{name}", column)


def _thresholds(typed: str, classes: list[str]) -> list[float]:
    """From a number for each class, or CLASS=NUMBER for some. Of two classes, one number is the second's."""
    pieces = typed.replace(";", ",").split(",")
    values = [1.0] * len(classes)
    for position, piece in enumerate(pieces, len(classes) - len(pieces)):
        name, is_named, number = piece.strip().rpartition("=")
        values[_find_class(classes, name) if is_named else position] = float(number)
    return values


def _find_class(classes: list[str], name: str) -> int:
    word = name.strip().lower()
    folded = [own.lower() for own in classes]
    for names, wanted in ((classes, name), (folded, word), (classes, {"true": "1", "false": "0"}.get(word))):
        if wanted in names:
            return names.index(wanted)
    raise InputError(f'For the export to ONNX, thresholds must spell "{name}" as the classes do: {classes}.')


def add_forecasts(document: Json, forecasts: Value) -> None:
    steps = range(1, document["horizon"] + 1)
    names = [f"{signal}_{step}" for signal in document["signals"] for step in steps]
    results = {"prediction": forecasts}
    if interval := document.get("forecast_interval"):
        results |= {"lower": forecasts - interval["below"], "upper": forecasts + interval["above"]}
    for prefix, values in results.items():
        for name, column in zip(names, values.finite().columns(len(names)), strict=True):
            forecasts.graph.output(f"{prefix}_{name}", column)


def add_alarms(document: Json, features: FeatureMap, score: Value, cause: Value) -> None:
    threshold = document["threshold"]
    signals = _watched_signals(features)
    alarm = score > threshold
    # A signal that was constant has no scale, so its scores would be arbitrary.
    score.graph.output("score", score.clip(0, max(1000, 2 * threshold)))
    score.graph.output("alarm", alarm.cast())
    names = np.array([*signals, ""], dtype=object)
    score.graph.output("cause", alarm.choose(cause.cast(), len(signals)).look_up(names), STRING)


def _watched_signals(features: FeatureMap) -> list[str]:
    """As in pipeline/anomalies.cpp."""
    signals, taken = [], set()
    for term in features.terms:
        for name in term.names():
            while name in taken:
                name += "'"
            taken.add(name)
            signals.append(_as_written(term.parts[0].tree, name) if len(term.parts) == 1 else name)
    return signals


def _as_written(term: Json, name: str) -> str:
    """Undoes what training changed in a detector's term."""
    column = term["arguments"][0] if term["is_history"] and term["arguments"] else {}
    if column.get("kind") != "column":
        return name
    if term["name"] == "ffill":
        return str(column["name"])
    signal = column["name"].removesuffix(REPORTS_SUFFIX)
    if signal == column["name"]:
        return name
    # The parser knows whether the shorter name still needs its backquotes.
    return str(parse_expression(name.replace(REPORTS_SUFFIX, "", 1))["title"])
