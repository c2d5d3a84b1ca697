"""The graph's inputs: the columns and history terms that a model reads."""

from functools import cached_property

import numpy as np

from .graph import DOUBLE, STRING, Graph, Json, Value, doubles
from .syntax import number_in


class Inputs:
    """Gives each input as one column. With windows, that has a row for each step of each window."""

    def __init__(self, graph: Graph, document: Json, lookback: int) -> None:
        self.graph = graph
        self.lookback = lookback
        self.history_terms: list[str] = []
        self.values: dict[str, Value] = {}
        self._texts = set(document.get("text_columns", ()))
        self._marks: list[str] = document.get("missing", [])

    def add(self, name: str, is_history: bool = False) -> Value:
        if name in self.values:
            return self.values[name]
        value = self.graph.input(name, STRING if name in self._texts else DOUBLE, self.lookback)
        if self.lookback > 1:
            value = value.reshape(-1, 1)
        if is_history:
            self.history_terms.append(name)
        elif name not in self._texts:
            for number in self._marked_numbers(name):
                value = value.equals(number).choose(np.nan, value)
        self.values[name] = value
        return value

    def is_text(self, tree: Json) -> bool:
        return tree["kind"] == "column" and tree["name"] in self._texts

    def gap_marks(self, column: str) -> list[str]:
        """The entries of the option `missing` that are for all columns, or for this one."""
        marks = []
        for entry in self._marks:
            name, _, mark = ("", "", entry) if entry.startswith("=") else entry.rpartition("=")
            is_alike = name not in self.values and name.strip().lower() == column.lower()
            if name in ("", column) or is_alike:
                marks.append(mark)
        return marks

    def _marked_numbers(self, column: str) -> list[float]:
        numbers = [number for number in map(number_in, self.gap_marks(column)) if number is not None]
        # A mark also counts as a file of single precision holds it.
        with np.errstate(over="ignore"):
            return list(dict.fromkeys([*numbers, *doubles(numbers).astype(np.float32).tolist()]))

    @cached_property
    def zeros(self) -> Value:
        """A column with the inputs' rows."""
        first = next(iter(self.values.values()))
        return first.op("Shape").op("ConstantOfShape", value=doubles([0]))
