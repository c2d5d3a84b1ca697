"""A fitted model, and the two ways to get one."""

import functools
import json
import os
from typing import Any

from . import _core
from ._call import Request
from ._data import Data, Frame, Path
from ._evaluation import Evaluation
from ._options import with_options
from ._report import Report, Reported, report_of
from ._scorer import Scorer


class Model(Reported):
    """Features and a fitted learner. `train`, `tune` and `load` give one, and it can be pickled.

    Its methods take `data`, `ranks`, `comm` and `progress` as `train` does.
    """

    def __init__(self, pipeline: _core.Pipeline | str, report: Report | None = None) -> None:
        """From the library's model, or the text of a model file."""
        self._pipeline = _core.parse(pipeline) if isinstance(pipeline, str) else pipeline
        self.report = report
        self._predictor: _core.RowPredictor | None = None

    def __reduce__(self) -> tuple[Any, ...]:
        # The text has a version, so later releases can read the pickle.
        return Model, (self._pipeline.text(), self.report)

    @functools.cached_property
    def details(self) -> dict[str, Any]:
        """All that `inspect --json` prints: `model`, `parameters`, `coefficients`, `importances` and more."""
        details: dict[str, Any] = json.loads(self._pipeline.describe())
        return details

    def _row_predictor(self, names: list[str]) -> _core.RowPredictor | None:
        """None if a prediction depends on the tool's earlier rows. `names` must be the same in every call."""
        if self._predictor is None:
            self._predictor = _core.row_predictor(self._pipeline, names)
        return self._predictor

    def __repr__(self) -> str:
        return self._pipeline.summary().strip("\n")

    def _request(self, function: str, data: Data, options: dict[str, Any], **others: Any) -> Request:
        return Request(function, data, options, columns=self._pipeline.needed_columns(), **others)

    @with_options
    def predict(
        self, data: Data, *, ranks: int | None = None, comm: Any = None, progress: bool = True, **options: Any
    ) -> Frame:
        """A frame of each row's tool and time, its `prediction`, any interval or probabilities, and `flags`.

        It keeps the index of a pandas frame, and is a frame of Polars if the data is one.
        """
        with self._request("predict", data, options, ranks=ranks, comm=comm, progress=progress) as request:
            return request.table.result(self._pipeline.predict(request))

    @with_options
    def explain(
        self, data: Data, *, ranks: int | None = None, comm: Any = None, progress: bool = True, **options: Any
    ) -> Frame:
        """A frame of how much each input column moved each row's prediction."""
        with self._request("explain", data, options, ranks=ranks, comm=comm, progress=progress) as request:
            return request.table.result(self._pipeline.explain(request))

    @with_options
    def evaluate(
        self,
        data: Data,
        *,
        ranks: int | None = None,
        comm: Any = None,
        report: bool = True,
        progress: bool = True,
        **options: Any,
    ) -> Evaluation:
        """The scores of the predictions for labelled data. A notebook shows them as a report."""
        with self._request("evaluate", data, options, ranks=ranks, comm=comm, progress=progress) as request:
            scores, summary, page = self._pipeline.evaluate(request, report)
        return Evaluation(json.loads(scores), summary, report_of(page))

    @with_options
    def scorer(self, *, history: "Data | None" = None, **options: Any) -> Scorer:
        """A scorer for live records. `history` has the earlier rows of the tools that are in use."""
        request = self._request("scorer", [] if history is None else history, options, ranks=1)
        return Scorer(self._pipeline, request, history is not None)

    def save(self, path: Path) -> None:
        """Writes the model file that the program and `load` read. It appears whole or not at all."""
        self._pipeline.save(os.fsencode(path))

    def to_onnx(self, path: Path) -> None:
        """Writes the features and the learner as an ONNX graph. It needs the package onnx.

        The graph has an input for each column or history term, and its first output is the prediction.
        """
        import onnx

        from ._onnx import export

        onnx.save(export(json.loads(self._pipeline.text())), os.fspath(path), format="protobuf")


def load(path: Path) -> Model:
    """Reads a model file, or the best model in the folder of a run."""
    return Model(_core.load(os.fsencode(path)))


@with_options
def train(
    data: Data,
    formula: str | None = None,
    *,
    ranks: int | None = None,
    comm: Any = None,
    config: Path | None = None,
    report: bool = False,
    progress: bool = True,
    **options: Any,
) -> Model:
    """Fits one model to all rows.

        model = wearcast.train(frame, "wear ~ .", model="gbt", group="cutter", max_depth=4)

    Parameters
    ----------
    data
        A pandas or Polars frame, a NumPy array with the columns V1, V2, ..., or paths of files or folders.
    formula
        LABEL ~ FEATURES, as in R. A dot stands for all columns that have no other role.
    ranks
        The cores to use. By default, all that the data can keep busy. The result does not depend on it.
    comm
        An mpi4py communicator. Every rank then makes this call, with its own rows or with the same paths.
    config
        A configuration file of the program. Arguments override its settings.
    report
        Whether to draw the report.
    progress
        Whether work of over two seconds shows its progress on standard error.
    """
    options = {"formula": formula, **options}
    with Request("train", data, options, ranks=ranks, comm=comm, config=config, progress=progress) as request:
        pipeline, page = _core.train(request, report)
    return Model(pipeline, report_of(page))
