"""A formula's operators and functions, as features/formula/evaluation.cpp computes them."""

import math
from collections.abc import Callable, Mapping
from datetime import datetime, timezone
from functools import reduce

import numpy as np

from .._errors import InputError
from . import arithmetic, syntax, text
from .graph import Graph, Json, Operand, Value
from .inputs import Inputs


def _unless_gap(result: Value, *operands: Value) -> Value:
    return reduce(Value.__or__, map(Value.is_gap, operands)).choose(np.nan, result)


def _not(x: Value) -> Value:
    return _unless_gap(x.equals(0).cast(), x)


def _both(a: Value, b: Value) -> Value:
    """As in R, one operand can settle it although the other is missing."""
    return (a.equals(0) | b.equals(0)).choose(0, (a.is_gap() | b.is_gap()).choose(np.nan, 1))


def _round(x: Value, digits: Value | None = None) -> Value:
    if digits is None:
        return x.op("Round")
    scale = arithmetic.power(x.graph.constant(10), digits)
    return (x * scale).op("Round") / scale


COMPARISONS: dict[str, Callable[[Value, Operand], Value]] = {
    "==": Value.equals,
    "!=": lambda a, b: ~a.equals(b),
    "<": Value.__lt__,
    "<=": Value.__le__,
    ">": Value.__gt__,
    ">=": Value.__ge__,
}
MIRRORED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}
FOLDS: dict[str, Callable[[Value, Value], Value]] = {
    "+": Value.__add__,
    "*": Value.__mul__,
    "/": Value.__truediv__,
    "%/%": lambda a, b: (a / b).op("Floor"),
    "%%": lambda a, b: a - (a / b).op("Floor") * b,
    "^": arithmetic.power,
    "&": _both,
    "|": lambda a, b: 1 - _both(_not(a), _not(b)),
    "pmin": lambda a, b: (b.is_gap() | (b < a)).choose(b, a),
    "pmax": lambda a, b: (b.is_gap() | (b > a)).choose(b, a),
}
_OF_ONE_VALUE: dict[str, Callable[[Value], Value]] = {
    "I": lambda x: x,
    "log2": lambda x: arithmetic.log_to_base(x, x.graph.constant(2)),
    "log10": lambda x: arithmetic.log_to_base(x, x.graph.constant(10)),
    "log1p": arithmetic.log1p,
    "exp": arithmetic.exp,
    "sqrt": lambda x: x.op("Sqrt"),
    "abs": lambda x: abs(x),
    "floor": lambda x: x.op("Floor"),
    "ceiling": lambda x: x.op("Ceil"),
}


def _log(x: Value, base: Value | None = None) -> Value:
    return arithmetic.log(x) if base is None else arithmetic.log_to_base(x, base)


def _ifelse(test: Value, yes: Value, no: Value) -> Value:
    return _unless_gap(test.equals(0).choose(no, yes), test)


def _when(x: Value, test: Value) -> Value:
    return (abs(test) > 0).choose(x, np.nan)


FUNCTIONS: dict[str, Callable[..., Value]] = {
    **_OF_ONE_VALUE,
    "log": _log,
    "round": _round,
    "ifelse": _ifelse,
    "when": _when,
}


def evaluate(tree: Json, inputs: Inputs, fills: Mapping[str, float] | None = None) -> Value:
    """A column in which what is not finite is a gap. `fills` stand in for the gaps of inputs."""
    value = _Evaluator(inputs, fills or {}).compute(tree)
    return value if syntax.is_input(tree) else value.finite()


def constants_of(tree: Json) -> list[float]:
    """The value of an expression without columns, or the values of c(...) and of ranges such as 4:6."""
    values: list[float] = []
    for member in syntax.members(tree):
        if member["kind"] == "operation" and member["name"] == ":":
            first, last = map(_constant, member["arguments"])
            values += [first + step for step in range(math.floor(last - first) + 1)]
        else:
            values.append(_constant(member))
    return values


def _constant(tree: Json) -> float:
    if tree["kind"] == "number":
        return float(tree["number"])
    if tree["kind"] == "text":
        return _number_or_time(tree["name"])
    if tree["kind"] == "negation":
        return -_constant(tree["arguments"][0])
    # Running its graph spares a second evaluator. The import is slow, and seldom needed.
    from onnx.reference import ReferenceEvaluator

    graph = Graph()
    graph.output("value", _Evaluator(Inputs(graph, {}, 1), {}).apply(tree))
    with np.errstate(all="ignore"):
        (value,) = ReferenceEvaluator(graph.finish()).run(None, {})
    return float(np.asarray(value).item())


def _number_or_time(quoted: str) -> float:
    if (number := syntax.number_in(quoted)) is not None:
        return number
    try:
        time = datetime.fromisoformat(quoted.replace("Z", "+00:00"))
    except ValueError:
        raise InputError(
            f'The time "{quoted}" cannot be exported to ONNX. In the formula, write it as in '
            '"2024-01-31 08:00:00" or "2024-01-31 08:00:00+01:00".'
        ) from None
    return time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp()


def _is_constant(tree: Json) -> bool:
    return next(syntax.inputs_in(tree), None) is None


class _Evaluator:
    def __init__(self, inputs: Inputs, fills: Mapping[str, float]) -> None:
        self.inputs = inputs
        self.fills = fills

    def compute(self, tree: Json) -> Value:
        if not syntax.is_input(tree):
            return self.inputs.graph.constant(_constant(tree)) if _is_constant(tree) else self.apply(tree)
        value = self.inputs.values[tree["title"]]
        return value.filled(self.fills[tree["title"]]) if tree["title"] in self.fills else value

    def apply(self, tree: Json) -> Value:
        name, parts = "+" if tree["kind"] == "sum" else tree["name"], tree["arguments"]
        if tree["kind"] == "negation":
            return -self.compute(parts[0])
        if name in FOLDS:
            return reduce(FOLDS[name], map(self.compute, parts))
        if name in COMPARISONS:
            return self.compare(tree)
        if name in FUNCTIONS:
            return FUNCTIONS[name](**{key: self.compute(x) for key, x in syntax.arguments(tree).items()})
        if name == "!":
            return _not(self.compute(parts[0]))
        if name == "%in%":
            return self.is_member(*parts).cast()
        if name == "is.na":
            return self.is_gap(parts[0]).cast()
        raise InputError(f"{tree['title']} cannot be exported to ONNX.")

    def is_gap(self, tree: Json) -> Value:
        if self.inputs.is_text(tree):
            return text.is_gap(self.inputs.values[tree["name"]], self.inputs.gap_marks(tree["name"]))
        return _Evaluator(self.inputs, {}).compute(tree).is_gap()

    def is_member(self, wanted: Json, listed: Json) -> Value:
        if not self.inputs.is_text(wanted):
            return ~text.position_among(self.compute(wanted), sorted(set(constants_of(listed)))).is_gap()
        words = sorted({word for member in syntax.members(listed) for word in _spellings(member)})
        found = text.position_among(self.inputs.values[wanted["name"]], words)
        return ~(found.is_gap() | self.is_gap(wanted))

    def compare(self, tree: Json) -> Value:
        name, (left, right) = tree["name"], tree["arguments"]
        if not self.inputs.is_text(left) and self.inputs.is_text(right):
            name, left, right = MIRRORED.get(name, name), right, left
        if not self.inputs.is_text(left):
            a, b = self.compute(left), self.compute(right)
            return _unless_gap(COMPARISONS[name](a, b).cast(), a, b)
        texts, gaps = self.inputs.values[left["name"]], self.is_gap(left)
        if _is_constant(right):
            result = COMPARISONS[name](text.order(texts, _spellings(right)[0]), 0)
        elif self.inputs.is_text(right) and name not in MIRRORED:
            result, gaps = (
                COMPARISONS[name](texts, self.inputs.values[right["name"]]),
                gaps | self.is_gap(right),
            )
        else:
            raise InputError(
                f"{tree['title']} cannot be exported, since ONNX can compare a column of text with another "
                "column only if that is text too, and only by == and !=. Add the result to the data instead."
            )
        return gaps.choose(np.nan, result.cast())


def _spellings(constant: Json) -> list[str]:
    return (
        [constant["name"]] if constant["kind"] == "text" else list(map(syntax.spell, constants_of(constant)))
    )
