"""The models of a number, a class or a life.

Each gives one column, which with two classes is the second's probability, or with more a column for each.
"""

import math
from collections.abc import Callable
from functools import reduce

import numpy as np

from . import links
from .features import Design
from .graph import Json, Value, doubles
from .networks import network_outputs
from .trees import ensemble_scores

TREES = ("tree", "forest", "extra-trees", "gbt")
NETWORKS = ("mlp", "lstm", "gru", "tcn")


def standardized(values: Value, saved: Json) -> Value:
    offsets: list[float] = saved["input_offsets"]
    factors: list[float] = saved["input_factors"]
    return (values - offsets) * factors


def _clipped(saved: Json, design: Design) -> Design:
    return Design(standardized(design.values, saved).clip(-4, 4), design.width) if design.width else design


def _linear(saved: Json, parameters: Json, design: Design) -> Value:
    intercepts = np.atleast_1d(doubles(saved["intercept"]))
    slopes = doubles(saved["coefficients"]).reshape(len(intercepts), design.width).T
    total: Value = design.values @ (slopes if design.width else np.zeros((1, len(intercepts)))) + intercepts
    return total if design.offsets is None else total + design.offsets


def _glm(saved: Json, parameters: Json, design: Design) -> Value:
    return links.glm_mean(_linear(saved, parameters, design), parameters)


def _logistic(saved: Json, parameters: Json, design: Design) -> Value:
    width = np.size(saved["intercept"])
    shares = links.probabilities(_linear(saved, parameters, design), width)
    return shares.take([1]) if width == 2 else shares


def _aft(saved: Json, parameters: Json, design: Design) -> Value:
    return links.median_life(_linear(saved, parameters, design), saved["scale"], parameters)


def _trees(saved: Json, parameters: Json, design: Design) -> Value:
    scores = ensemble_scores(saved, design, "classes" in saved)
    if "scales" in saved:
        return links.median_life(scores, saved["scales"][-1], parameters)
    if "classes" in saved and not saved["averaged"]:
        return links.probabilities(scores, np.size(saved["base"]))
    return scores


def _kernel(saved: Json, parameters: Json, design: Design) -> Value:
    if not design.width:
        return design.values * 0 + float(saved["intercept"] + sum(saved["coefficients"]))
    rows = _clipped(saved, design).values * saved["feature_weights"]
    landmarks = doubles(saved["landmarks"]).reshape(-1, design.width)
    products = rows @ landmarks.T
    distances = (rows * rows).sum() - 2 * products + (landmarks**2).sum(axis=1)
    similarities: Value = (distances * -parameters["kernel-gamma"]).op("Exp") + products
    return similarities.op("MatMul", doubles(saved["coefficients"])[:, None]) + float(saved["intercept"])


def _blend(saved: Json, parameters: Json, design: Design) -> Value:
    scaled = _clipped(saved, design)
    # The members' settings are fixed, in models/blend/blend.cpp.
    members = [
        LEARNERS[member["name"]](member, {"kernel-gamma": 0.25}, scaled.select(member["features"]))
        for member in saved["members"]
    ]
    return reduce(Value.__add__, members) / len(members)


def _network(saved: Json, parameters: Json, design: Design) -> Value:
    classes = len(saved.get("classes", ()))
    width = classes if classes > 2 else 1
    steps = standardized(design.values, saved).reshape(-1, int(parameters["lookback"]), design.width)
    outputs = network_outputs(saved, parameters, steps, design.width, width)
    scores: Value = outputs * saved["label_scale"] + saved["label_offset"]
    if parameters["loss"] == "aft":
        # Each network's last weight is a tenth of the log of its scale.
        last = [float(np.float32(network["weights"][-1])) for network in saved["networks"]]
        return links.median_life(scores, saved["label_scale"] * math.exp(10 * np.mean(last)), parameters)
    return links.probabilities(scores, width) if classes else scores


LEARNERS: dict[str, Callable[[Json, Json, Design], Value]] = {
    "linear": _linear,
    "glm": _glm,
    "logistic": _logistic,
    "aft": _aft,
    "kernel": _kernel,
    "blend": _blend,
    **dict.fromkeys(TREES, _trees),
    **dict.fromkeys(NETWORKS, _network),
}
