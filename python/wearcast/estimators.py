"""Estimators for scikit-learn's pipelines, searches and cross-validation."""

import inspect
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import Tags, check_array, check_consistent_length, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from . import _options
from ._blocks import Array, Block, category_block, level_text, number_block, unnamed_columns
from ._data import Table, small_numbers
from ._errors import InputError
from ._model import Model, train
from ._ranks import CELLS_TO_SCORE, thread_count

if TYPE_CHECKING:
    from typing_extensions import Self

# The options from "model" on are the models' parameters. The earlier ones describe a table or a file.
_TRAIN = _options.declared("train")
_PARAMETERS = list(_TRAIN)[list(_TRAIN).index("model") + 1 :]
_KEYWORDS = ["group", "order", "missing", "not_missing", "label_bounds", "positive", *_PARAMETERS]


def _unused_name(name: str, blocks: list[Block]) -> str:
    taken = {own.lower() for block in blocks for own in block.names}
    while name in taken:
        name += "_"
    return name


def _plain_name(name: str, place: int) -> str:
    """A name that the model keeps as it is."""
    return " ".join(name.replace("`", "'").split()) or f"V{place + 1}"


class _Estimator(BaseEstimator):  # type: ignore[misc]
    def __init__(self, model: str = "gbt", *, ranks: int | None = None, **options: Any) -> None:
        _options.check_keywords(type(self).__name__, options, ["model", "ranks", *_KEYWORDS])
        self.model = model
        self.ranks = ranks
        # Only these become attributes: scikit-learn takes an `alpha` or a `max_iter` to be in use.
        self.__dict__.update(options)

    _options.list_keywords(__init__, _KEYWORDS)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The model, the ranks, and the options that have been set."""
        return {"model": self.model, "ranks": self.ranks, **self._given_options()}

    def set_params(self, **params: Any) -> "Self":
        """Sets any of the constructor's arguments."""
        self.__dict__.update({keyword: params[keyword] for keyword in params.keys() & _KEYWORDS})
        super().set_params(**params)
        return self

    def _given_options(self) -> dict[str, Any]:
        return {keyword: value for keyword, value in vars(self).items() if keyword in _KEYWORDS}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def _check_is_fitted(self) -> None:
        if "model_" not in vars(self):
            check_is_fitted(self, "model_")

    def _blocks(self, x: Any, is_fitting: bool) -> list[Block]:
        """The columns by their position, under the names that they had in `fit`."""
        if hasattr(x, "collect"):
            x = x.collect()
        elif isinstance(x, np.ma.MaskedArray):
            x = np.ma.filled(x.astype(float), np.nan)
        is_frame = hasattr(x, "columns") and hasattr(x, "dtypes")
        is_plain = type(x) is np.ndarray and x.ndim == 2 and x.dtype.kind == "f" and x.size > 0
        if not is_frame and not is_plain:
            x = check_array(x, dtype="numeric", ensure_all_finite=False, estimator=self, input_name="X")
        # scikit-learn's check of the names takes longer than the prediction of one row.
        if is_fitting or not self._has_fitted_columns(x, is_frame):
            validate_data(self, x, reset=is_fitting, skip_check_array=True)
        if is_fitting:
            self._given_names = list(getattr(self, "feature_names_in_", unnamed_columns(x.shape[1])))
            self._names = [_plain_name(label, place) for place, label in enumerate(self._given_names)]
        if not is_frame:
            return [number_block(self._names, x)]
        if not is_fitting and self._fitted_to_numbers and (numbers := small_numbers(x)) is not None:
            return [number_block(self._names, numbers)]
        blocks = (Table(x).blocks or [])[-len(self._names) :]
        return [block._replace(names=[name]) for block, name in zip(blocks, self._names, strict=True)]

    def _has_fitted_columns(self, x: Any, is_frame: bool) -> bool:
        if "feature_names_in_" not in vars(self):
            return not is_frame and x.shape[1] == len(self._names)
        return (
            is_frame
            and (x.columns.tolist() if isinstance(x, pd.DataFrame) else x.columns) == self._given_names
        )

    def _fit(self, x: Any, label: Block, task: str, params: dict[str, Any]) -> None:
        _options.check_keywords("fit", params, ["sample_weight"])
        blocks = self._blocks(x, is_fitting=True)
        self._fitted_to_numbers = all(block.levels is None and not block.clock for block in blocks)
        check_consistent_length(blocks[0].values, label.values, params.get("sample_weight"))
        if len(label.values) == 1:
            raise InputError("A model cannot be fitted to 1 sample.")
        options = {keyword: value for keyword, value in self._given_options().items() if value is not None}
        if "group" not in options:
            # Rows may come in any order, and a column named "tool" is a feature like the others.
            options["group"] = "none"
            if task == "regression":
                options.setdefault("monotone_filter", "off")
        if task == "regression":
            # As in scikit-learn, a prediction may be negative although no label was.
            options.setdefault("label_bounds", "none")
        # A dot would leave out columns that resemble the label.
        roles = _options.as_texts("train", {role: options.get(role) for role in ("group", "order")})
        taken = {name.lower() for _, text in roles for name in text.split(",")}
        features = "+".join(f"`{name}`" for name in self._names if name.lower() not in taken)
        name = _unused_name("y", blocks)
        if label.levels is not None:
            # An empty mark for the label keeps a class such as "NA".
            marks = _options.as_texts("train", {"missing": options.get("missing")})
            options["missing"] = [*(text for _, text in marks), f"{name}="]
        blocks.append(label._replace(names=[name]))
        if params.get("sample_weight") is not None:
            options["weight"] = _unused_name("weight", blocks)
            weights = column_or_1d(params["sample_weight"], dtype=np.float64)
            blocks.append(number_block([options["weight"]], weights))
        self.model_: Model = train(
            blocks,
            f"{name} ~ {features}",
            model=self.model,
            task=task,
            ranks=self.ranks,
            progress=False,
            **options,
        )
        self._has_thresholds = "threshold" in options or "thresholds" in options

    def _outputs(self, x: Any, columns: list[str]) -> Array:
        """By row and output. `columns` are their names in the result of `Model.predict`."""
        blocks = self._blocks(x, is_fitting=False)
        predictor = self.model_._row_predictor(self._names)
        if predictor is None:
            return np.asarray(self._predict_frame(blocks)[columns])
        cells = len(blocks[0].values) * self.n_features_in_
        threads = 1 if cells < CELLS_TO_SCORE else thread_count(self.ranks, cells, CELLS_TO_SCORE)
        return predictor.predict(blocks, threads)

    def _predict_frame(self, blocks: list[Block]) -> Any:
        return self.model_.predict(blocks, ranks=self.ranks, allow_unusual_inputs=True)

    def _labels(self, y: Any, dtype: Any) -> Array:
        if y is None:
            raise InputError(f"{type(self).__name__} requires y to be passed, but the target y is None.")
        labels: Array = column_or_1d(check_array(y, dtype=dtype, ensure_2d=False, input_name="y"), warn=True)
        return labels

    @property
    def feature_importances_(self) -> Array:
        """For trees, each feature's share of the gain of all splits."""
        self._check_is_fitted()
        if "importances" not in self.model_.details:
            raise AttributeError("Only trees have feature_importances_. See model_.explain.")
        shares = {term.strip("`"): share for term, share in self.model_.details["importances"].items()}
        return np.array([shares.get(name, 0.0) for name in self._names])


class Regressor(RegressorMixin, _Estimator):  # type: ignore[misc]
    """Any of wearcast's models of a number, as a regressor of scikit-learn.

        wearcast.Regressor(model="gbt", max_depth=4).fit(X, y).predict(X)

    X is an array or a frame, which may have categories and missing values. After `fit`, `model_` is the
    `Model`, which can be saved, explained and exported. An option that is None has its default.
    """

    def fit(self, X: Any, y: Any, **params: Any) -> "Self":  # noqa: N803
        """Fits the model. `sample_weight=` says how much each row counts."""
        self._fit(X, number_block([""], self._labels(y, np.float64)), "regression", params)
        return self

    def predict(self, X: Any) -> Array:  # noqa: N803
        """A prediction for each row."""
        self._check_is_fitted()
        return self._outputs(X, ["prediction"])[:, 0]


class Classifier(ClassifierMixin, _Estimator):  # type: ignore[misc]
    """Any of wearcast's models of classes, as a classifier of scikit-learn. It is used as `Regressor` is."""

    def fit(self, X: Any, y: Any, **params: Any) -> "Self":  # noqa: N803
        """Fits the model. `sample_weight=` says how much each row counts."""
        labels = self._labels(y, None)
        check_classification_targets(labels)
        codes, classes = pd.factorize(labels, sort=True)
        self.classes_ = np.asarray(classes, labels.dtype)
        if len(classes) < 2:
            raise InputError("A classifier needs two classes, and y has only 1 class.")
        label = (
            number_block([""], labels) if labels.dtype.kind in "bfiu" else category_block("", codes, classes)
        )
        self._fit(X, label, "classification", params)
        self._model_classes = [level_text(name) for name in self.model_.details["classes"]]
        names = [level_text(name).strip() for name in classes]
        if self._model_classes == ["0", "1"]:
            names = [{"false": "0", "true": "1"}.get(name.lower(), name) for name in names]
        if not set(self._model_classes) <= set(names):
            raise InputError(f"The classes {names} were read as {self._model_classes}. Number them instead.")
        self._positions = np.array([names.index(name) for name in self._model_classes])
        return self

    def predict_proba(self, X: Any) -> Array:  # noqa: N803
        """Each row's probability of each of `classes_`."""
        self._check_is_fitted()
        outputs = self._outputs(X, [f"probability_{name}" for name in self._model_classes])
        probabilities = np.zeros((len(outputs), len(self.classes_)))
        probabilities[:, self._positions] = (
            np.hstack([1 - outputs, outputs]) if outputs.shape[1] == 1 else outputs
        )
        return probabilities

    def predict(self, X: Any) -> Array:  # noqa: N803
        """Each row's likeliest class, or the one that the option `threshold` or `thresholds` gives."""
        self._check_is_fitted()
        if not self._has_thresholds:
            positions = self.predict_proba(X).argmax(axis=1)
        else:
            names = self._predict_frame(self._blocks(X, is_fitting=False))["prediction"].map(level_text)
            positions = self._positions[pd.Index(self._model_classes).get_indexer(names)]
        return np.asarray(self.classes_[positions])


for _estimator in (Regressor, Classifier):
    _estimator.__doc__ = inspect.cleandoc(_estimator.__doc__ or "") + _options.describe(
        {keyword: _TRAIN[keyword] for keyword in ["model", *_KEYWORDS]}
    )
