"""From a learner's scores to means, probabilities and lives."""

import math

import numpy as np

from . import arithmetic
from .graph import Json, Value

LINK_POWERS = {"identity": 1.0, "log": 0.0, "inverse": -1.0, "sqrt": 0.5}


def probabilities(log_odds: Value, width: int) -> Value:
    """From a score for each class, or from one for the second of two."""
    return log_odds.op("Softmax", axis=1) if width > 1 else 1 / (1 + (-log_odds).op("Exp"))


def median_life(location: Value, scale: float, parameters: Json) -> Value:
    median_error = math.log(math.log(2)) if parameters["distribution"] == "weibull" else 0
    return (location + scale * median_error).op("Exp")


def glm_mean(predictor: Value, parameters: Json) -> Value:
    link = parameters["link"]
    if link == "logit":
        return probabilities(predictor, 1)
    if link == "probit":
        return _normal_probability(predictor)
    if link == "cloglog":
        # This is 1 - exp(-exp(predictor)), without the cancellation near 0.
        half = (predictor.op("Exp") * 0.5).op("Tanh")
        return 2 * half / (1 + half)
    power = float(parameters["link-power"]) if parameters["family"] == "tweedie" else LINK_POWERS[link]
    return arithmetic.power(predictor, predictor.graph.constant(1 / power)) if power else predictor.op("Exp")


def _normal_probability(z: Value) -> Value:
    """ONNX Runtime has Erf only for floats. This is the midpoint rule of core/special.hpp for erfc."""
    x = abs(z) * math.sqrt(0.5)
    squares = (0.25 + 0.5 * np.arange(13)) ** 2
    weighted = (1 / (x * x + squares)) @ np.exp(-squares)[:, None]
    pole = (x < 2 * math.pi).choose(1 / (1 + (x * (4 * math.pi)).op("Exp")), 0)
    tail = (-x * x).op("Exp") * x * weighted * (0.5 / math.pi) + pole
    return (z < 0).choose(tail, 1 - tail)
