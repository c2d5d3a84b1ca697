"""A first look at a table."""

import json
from typing import Any

import pandas as pd

from . import _core
from ._call import Request
from ._data import Data, Path
from ._options import declared, with_options
from ._report import Report, Reported, report_of


class Exploration(Reported):
    """What `explore` found. A notebook shows it as its report.

    Attributes
    ----------
    options
        The advised study, as in `wearcast.tune(frame, **exploration.options)`. A detector of anomalies is
        fitted by `train` instead. If no label is evident, the options have no formula, and `advice` lists the
        likely ones.
    details
        All that results.json holds.
    """

    def __init__(
        self, details: dict[str, Any], summary: str, report: Report | None, options: dict[str, Any]
    ) -> None:
        self.details = details
        self.summary = summary
        self.report = report
        self.options = options

    @property
    def columns(self) -> pd.DataFrame:
        """A row of statistics for each column."""
        return pd.DataFrame.from_dict(self.details["columns"], orient="index")

    @property
    def findings(self) -> pd.DataFrame:
        """What stands out in the data."""
        return pd.DataFrame(self.details["findings"])

    @property
    def advice(self) -> pd.DataFrame:
        """Each piece of advice, with its reason."""
        return pd.DataFrame(self.details["advice"])


def _keywords(settings: list[tuple[str, str]]) -> dict[str, Any]:
    values: dict[str, list[str]] = {}
    for name, value in settings:
        values.setdefault(name.replace("-", "_"), []).append(value)
    known = declared("tune")
    return {name: own[0] if len(own) == 1 else own for name, own in values.items() if name in known}


@with_options
def explore(
    data: Data,
    formula: str | None = None,
    *,
    ranks: int | None = None,
    comm: Any = None,
    config: Path | None = None,
    progress: bool = True,
    **options: Any,
) -> Exploration:
    """Describes a table, finds what could spoil a model, and advises a first study.

    The named parameters are those of `train`.
    """
    with Request(
        "explore",
        data,
        {"formula": formula, **options},
        ranks=ranks,
        comm=comm,
        config=config,
        progress=progress,
    ) as request:
        results, summary, page, settings = _core.explore(request)
    return Exploration(json.loads(results), summary, report_of(page), _keywords(settings))
