"""Comparing models."""

import json
from typing import Any

import pandas as pd

from . import _core
from ._call import Request
from ._data import Data, Frame, Path
from ._evaluation import single_numbers
from ._model import Model
from ._options import with_options
from ._report import Report, Reported, report_of


def _row(model: str, result: dict[str, Any]) -> dict[str, Any]:
    scores = single_numbers(result.get("cv"), "cv_") | single_numbers(result.get("test"), "test_")
    parameters = {name.replace("-", "_"): value for name, value in result.get("parameters", {}).items()}
    return {"model": model, **scores, "status": result.get("status", "ok"), "parameters": parameters}


class Study(Reported):
    """What `tune` found. A notebook shows it as its report.

    Attributes
    ----------
    best
        The winning model, fitted to all rows.
    models
        Each kind's best model, by its name.
    predictions
        A frame of each row's fold, label and out-of-fold predictions. For forecasts, it is None unless
        there is `save_predictions=True`.
    details
        All that results.json holds.
    """

    def __init__(
        self,
        details: dict[str, Any],
        summary: str,
        report: Report | None,
        models: dict[str, Model],
        predictions: Frame,
    ) -> None:
        self.details = details
        self.summary = summary
        self.report = report
        self.models = models
        self.best = models[details["best"]]
        self.predictions = predictions

    @property
    def results(self) -> pd.DataFrame:
        """A row of scores for each kind's best model, from the best to the worst, and for the baseline."""
        results = {**self.details["models"], "baseline": self.details["baseline"]}
        return pd.DataFrame([_row(name, results[name]) for name in {**self.models, **results}])

    @property
    def candidates(self) -> pd.DataFrame:
        """A row of validation scores for every model and setting that was tried."""
        models = self.details["models"].items()
        return pd.DataFrame([_row(name, own) for name, result in models for own in result["candidates"]])


@with_options
def tune(
    data: Data,
    formula: str | None = None,
    *,
    ranks: int | None = None,
    comm: Any = None,
    config: Path | None = None,
    report: bool = True,
    progress: bool = True,
    **options: Any,
) -> Study:
    """Compares models and their parameters on held-out tools, and fits the best to all rows.

        study = wearcast.tune(frame, "wear ~ .", group="cutter", grid={"max_depth": [2, 4]})

    The named parameters are those of `train`.
    """
    options = {"formula": formula, **options}
    with Request("tune", data, options, ranks=ranks, comm=comm, config=config, progress=progress) as request:
        results, summary, page, texts, columns = _core.tune(request, report)
    predictions = request.table.result(columns) if columns else None
    models = {name: Model(text) for name, text in texts}
    return Study(json.loads(results), summary, report_of(page), models, predictions)
