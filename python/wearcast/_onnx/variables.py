"""One part of a term: a number, a polynomial or a category, as in features/variable.cpp."""

import math
from itertools import count, pairwise

import numpy as np

from .._core import parse_expression
from . import syntax
from .expressions import constants_of, evaluate
from .graph import Json, Value, doubles, join
from .inputs import Inputs
from .text import level_of, position_among


class Variable:
    def __init__(self, saved: Json) -> None:
        self.saved = saved
        self.tree: Json = parse_expression(saved["term"])
        self.is_category = "levels" in saved
        self.levels: list[str] = saved.get("levels", [])
        self.degree = 1
        if syntax.is_call(self.tree, "poly"):
            self.degree = int(constants_of(syntax.arguments(self.tree)["degree"])[0])
        # The levels or powers that have a feature.
        first = 0 if saved.get("first_level") else 1
        self.choices = range(first, len(self.levels)) if self.is_category else range(self.degree)

    def name_of(self, choice: int) -> str:
        suffix = self.levels[choice] if self.is_category else str(choice + 1) if self.degree > 1 else ""
        return f"{self.tree['title']}{suffix}"

    def codes(self, inputs: Inputs) -> Value:
        """Each row's position among the levels, or a gap."""
        inner = self.tree
        while syntax.is_call(inner, "factor", "as.factor", "relevel"):
            inner = syntax.arguments(inner)["x"]
        if inputs.is_text(inner):
            return level_of(inputs.values[inner["name"]], self.levels)
        if syntax.is_call(inner, "cut", "qcut"):
            saved = self.saved["breaks"]
            breaks = [(math.inf if k else -math.inf) if x is None else x for k, x in enumerate(saved)]
            # Intervals without a training row are no levels.
            names = _interval_names(inner, breaks)
            return position_among(_intervals(inner, breaks, inputs), list(map(names.index, self.levels)))
        numbers = [float(level == "TRUE" if inner["is_logical"] else level) for level in self.levels]
        return position_among(evaluate(inner, inputs), numbers)

    def powers(self, inputs: Inputs) -> Value:
        """A column for each power. A plain number has one."""
        is_polynomial = syntax.is_call(self.tree, "poly")
        inner = syntax.arguments(self.tree)["x"] if is_polynomial else self.tree
        names = dict.fromkeys(part["title"] for part in syntax.inputs_in(inner))
        fills = dict(zip(names, self.saved.get("cell_fills", ()), strict=False))
        x = evaluate(inner, inputs, {name: fill for name, fill in fills.items() if fill is not None})
        if self.saved.get("input_fill") is not None:
            x = x.filled(self.saved["input_fill"])
        norms = self.saved.get("norms")
        if not norms:
            columns = [x]
            while len(columns) < self.degree:
                columns.append(columns[-1] * x)
            return join(columns)
        columns = [x.graph.constant(0), x.graph.constant(1 / norms[0])]
        for k, centre in enumerate(self.saved["centres"]):
            columns.append(((x - centre) * columns[-1] - columns[-2] * norms[k]) / norms[k + 1])
        return join(columns[2:])


def _intervals(call: Json, breaks: list[float], inputs: Inputs) -> Value:
    given = syntax.arguments(call)
    x = evaluate(given["x"], inputs)
    right = syntax.is_set(call, "right", True)
    passed = (x > doubles(breaks) if right else x >= doubles(breaks)).cast().sum()
    # Only breaks that the formula lists leave out the values beyond them.
    is_outside = x.is_gap()
    if "breaks" in given and len(constants_of(given["breaks"])) > 1:
        is_outside = is_outside | (x < breaks[0]) | (x > breaks[-1])
        if not syntax.is_set(call, "include.lowest", False):
            is_outside = is_outside | x.equals(breaks[0 if right else -1])
    return is_outside.choose(np.nan, (passed - 1).clip(0, len(breaks) - 2))


def _interval_names(call: Json, breaks: list[float]) -> list[str]:
    """As in features/intervals.cpp."""
    if labels := syntax.arguments(call).get("labels"):
        return [label["name" if label["kind"] == "text" else "title"] for label in labels["arguments"]]
    for digits in count(3):
        texts = [f"{value:.{digits}g}".replace("inf", "Inf") for value in breaks]
        if all(a != b for a, b in pairwise(texts)):
            break
    if math.isinf(breaks[0]) and math.isinf(breaks[-1]):
        texts[-1] = " Inf"
    right = syntax.is_set(call, "right", True)
    names = [f"({a},{b}]" if right else f"[{a},{b})" for a, b in pairwise(texts)]
    if syntax.is_set(call, "include.lowest", False):
        end = 0 if right else -1
        names[end] = f"[{names[end][1:-1]}]"
    return names
