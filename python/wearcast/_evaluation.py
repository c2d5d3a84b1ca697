"""A model's scores on labelled data."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from ._report import Report, Reported


class Evaluation(Reported, Mapping[str, Any]):
    """The scores by name, as `evaluate --json` prints them: `evaluation["rmse"]`."""

    def __init__(self, scores: dict[str, Any], summary: str, report: Report | None) -> None:
        self._scores = scores
        self.summary = summary
        self.report = report

    @property
    def scores(self) -> pd.DataFrame:
        """The scores that are single numbers, as one row."""
        return pd.DataFrame([single_numbers(self._scores)])

    @property
    def by_tool(self) -> pd.DataFrame:
        """A row of scores for each tool."""
        return pd.DataFrame(self._scores.get("by_tool", []))

    def __getitem__(self, name: str) -> Any:
        return self._scores[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._scores)

    def __len__(self) -> int:
        return len(self._scores)


def single_numbers(scores: Mapping[str, Any] | None, prefix: str = "") -> dict[str, float]:
    return {prefix + name: value for name, value in (scores or {}).items() if isinstance(value, int | float)}
