"""Predict the wear and remaining life of CNC tools from sensor data.

    study = wearcast.tune(frame, "wear ~ .", group="cutter")
    study.best.predict(new_cuts)

The functions take the options of the program's commands, with _ in place of -.
"""

from typing import TYPE_CHECKING

# In a conda environment this loads its C++ runtime. An extension that the system's compiler built would load
# the system's, which is too old for SciPy.
import pandas  # noqa: F401

from ._core import version as __version__
from ._errors import Error, InputError, RejectedRecordError, WearcastWarning
from ._evaluation import Evaluation
from ._exploration import Exploration, explore
from ._extraction import extract
from ._model import Model, load, train
from ._report import Report
from ._scorer import Scorer
from ._study import Study, tune

if TYPE_CHECKING:
    from .estimators import Classifier as Classifier
    from .estimators import Regressor as Regressor

__all__ = [
    "Error",
    "Evaluation",
    "Exploration",
    "InputError",
    "Model",
    "RejectedRecordError",
    "Report",
    "Scorer",
    "Study",
    "WearcastWarning",
    "__version__",
    "explore",
    "extract",
    "load",
    "train",
    "tune",
]


def __getattr__(name: str) -> object:
    # Only the estimators need scikit-learn.
    if name in ("Classifier", "Regressor"):
        from . import estimators

        return getattr(estimators, name)
    raise AttributeError(f"module 'wearcast' has no attribute {name!r}")
