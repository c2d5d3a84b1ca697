"""From the inputs to the features that a learner sees, as in features/feature_map.cpp and term.cpp."""

from dataclasses import dataclass, field
from functools import reduce
from itertools import product

import numpy as np

from .._core import parse_expression
from . import syntax
from .expressions import evaluate
from .graph import Json, Value, doubles, join
from .inputs import Inputs
from .variables import Variable


@dataclass
class Design:
    # A column for each feature, or one of zeros if there is none.
    values: Value
    width: int
    # The number of levels of each feature that holds a category's positions.
    categories: dict[int, int] = field(default_factory=dict)
    offsets: Value | None = None

    def select(self, positions: list[int]) -> "Design":
        return Design(self.values.take(positions or [0]), len(positions))


class Term:
    def __init__(self, saved: Json, for_trees: bool) -> None:
        self.saved = saved
        self.parts = [Variable(part) for part in saved.get("parts", [saved])]
        self.width = len(saved["fill"])
        self.limits = [own or (-np.inf, np.inf) for own in saved.get("limits", [None] * self.width)]
        self.is_numbered = for_trees and len(self.parts) == 1 and self.parts[0].is_category
        self.is_numeric = not any(part.is_category or part.tree["is_logical"] for part in self.parts)

    def choices(self) -> list[tuple[int, ...]]:
        """For each feature, the level or power of each part. The first part's changes fastest."""
        return [own[::-1] for own in product(*(part.choices for part in reversed(self.parts)))]

    def names(self) -> list[str]:
        return [":".join(map(Variable.name_of, self.parts, own)) for own in self.choices()]

    def values(self, inputs: Inputs) -> Value:
        if self.is_numbered:
            return self.parts[0].codes(inputs)
        numbers, indicators = [], []
        for part, choices in zip(self.parts, zip(*self.choices(), strict=True), strict=True):
            if part.is_category:
                codes = part.codes(inputs)
                indicators.append(codes.is_gap().choose(np.nan, codes.equals(choices).cast()))
            else:
                powers = part.powers(inputs)
                numbers.append(powers.take(choices) if part.degree > 1 else powers)
        return reduce(Value.__mul__, numbers + indicators)


class FeatureMap:
    def __init__(self, document: Json, for_trees: bool) -> None:
        self.document = document
        self.terms = [Term(saved, for_trees) for saved in document["terms"]]
        self.offsets: list[Json] = [parse_expression(text) for text in document.get("offsets", ())]

    def add_inputs(self, inputs: Inputs) -> None:
        for tree in [part.tree for term in self.terms for part in term.parts] + self.offsets:
            for leaf in syntax.inputs_in(tree):
                inputs.add(leaf["title"], leaf["is_history"])

    def apply(self, inputs: Inputs) -> Design:
        terms = [term for term in self.terms if term.width > 0]
        design = self._features(terms, inputs) if terms else Design(inputs.zeros, 0)
        if self.offsets:
            design.offsets = reduce(Value.__add__, (evaluate(tree, inputs) for tree in self.offsets))
        return design

    def _features(self, terms: list[Term], inputs: Inputs) -> Design:
        fill, offset, factor = (
            doubles([step for term in terms for step in term.saved[key]])
            for key in ("fill", "offset", "factor")
        )
        values = join([term.values(inputs) for term in terms])
        least, most = doubles([own for term in terms for own in term.limits]).T
        if np.isfinite(least).any():
            values = values.clip(least, most)
        if not np.isnan(fill).all():
            values = values.filled(fill)
        if offset.any() or (factor != 1).any():
            values = (values - offset) * factor
        owners = [term for term in terms for _ in range(term.width)]
        levels = [len(term.parts[0].levels) if term.is_numbered else 0 for term in owners]
        numeric = [j for j, term in enumerate(owners) if term.is_numeric]
        others = [j for j, term in enumerate(owners) if not term.is_numeric]
        if numeric and self.document["parameters"].get("scaler") == "normalizer":
            values = _normalized(values, numeric, len(owners))
        if components := self.document.get("components"):
            scores = _component_scores(values.take(numeric), components)
            values = join([scores, values.take(others)]) if others else scores
            levels = [0] * len(components["loadings"]) + [levels[j] for j in others]
        return Design(values, len(levels), {j: count for j, count in enumerate(levels) if count})


def _normalized(values: Value, numeric: list[int], width: int) -> Value:
    """A gap adds nothing to a row's length, and a row of zeros stays as it is."""
    own = values.take(numeric).filled(0)
    squares = (own * own).running_sum().take([-1])
    is_numeric = values.graph.constant(np.isin(np.arange(width), numeric))
    return values / (is_numeric & (squares > 0)).choose(squares.op("Sqrt"), 1)


def _component_scores(values: Value, components: Json) -> Value:
    """A matrix product would round differently, which a tree's split can show."""
    centred = (values - components["means"]).columns(len(components["means"]))
    return reduce(Value.__add__, map(Value.__mul__, centred, doubles(components["loadings"]).T))
