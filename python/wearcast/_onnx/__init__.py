"""The export of a model to ONNX. docs/onnx.md describes the graph's inputs and outputs."""

import json
import warnings

import onnx

from .._core import version
from .._errors import InputError, WearcastWarning
from . import results
from .detectors import detect, detector_lookback
from .features import Design, FeatureMap
from .forecasters import FORECASTERS, forecast, forecaster_lookback
from .graph import DOUBLE, Graph, Json
from .inputs import Inputs
from .learners import LEARNERS, NETWORKS, TREES
from .windows import Windows, padded_windows

__all__ = ["export"]

# The input with the number of real rows in each window.
WINDOW_ROWS = "window_rows"


def export(document: Json) -> onnx.ModelProto:
    """Turns a parsed model.json into an ONNX model, and warns of what its user must do."""
    kind, task = document["model"], document["task"]
    has_label = task not in ("forecast", "anomaly")
    is_known = kind in LEARNERS if has_label else kind in FORECASTERS
    if not is_known and (kind, task) != ("checks", "anomaly"):
        raise InputError(f'The model "{kind}" cannot be exported to ONNX. Only the built-in models can.')
    parameters = document["parameters"] | {"model": kind}
    graph = Graph()
    inputs = Inputs(graph, document, _lookback(document, parameters))
    features = FeatureMap(document, for_trees=has_label and kind in TREES)
    features.add_inputs(inputs)
    if not inputs.values:
        raise InputError("The model reads no column, so an ONNX graph of it would have no input.")

    design = features.apply(inputs)
    if task == "forecast":
        forecasts = forecast(document, parameters, _windows(inputs, design), document["horizon"])
        results.add_forecasts(document, forecasts)
    elif task == "anomaly":
        results.add_alarms(document, features, *detect(document, parameters, _windows(inputs, design)))
    elif "classes" in document:
        results.add_classes(document, LEARNERS[kind](document, parameters, design))
    else:
        results.add_number(document, inputs, LEARNERS[kind](document, parameters, design))

    notes = _notes(document, inputs, has_label)
    for note in notes:
        warnings.warn(note, WearcastWarning, stacklevel=3)
    return _described(graph.finish(), document, inputs, notes)


def _lookback(document: Json, parameters: Json) -> int:
    if document["task"] == "forecast":
        return forecaster_lookback(document, parameters)
    if document["task"] == "anomaly":
        return detector_lookback(document, parameters)
    return int(parameters["lookback"]) if document["model"] in NETWORKS else 1


def _windows(inputs: Inputs, design: Design) -> Windows:
    steps = design.values.reshape(-1, inputs.lookback, design.width)
    if inputs.lookback == 1:
        return Windows(steps, 1, design.width, inputs.zeros + 1)
    if WINDOW_ROWS in inputs.values:
        raise InputError(f'The ONNX graph needs the name "{WINDOW_ROWS}" itself. Rename that column.')
    return padded_windows(steps, inputs.lookback, design.width, inputs.graph.input(WINDOW_ROWS, DOUBLE, 1))


def _notes(document: Json, inputs: Inputs, has_label: bool) -> list[str]:
    notes = []
    if terms := inputs.history_terms:
        listed = ", ".join(terms[:5]) + (f" and {len(terms) - 5} more" if len(terms) > 5 else "")
        notes.append(
            f"The ONNX graph takes history terms as inputs, since they need a tool's earlier rows: {listed}. "
            "With history_terms=True, predict and the scorer give them under the same names."
        )
    if inputs.lookback > 1:
        steps = (
            f"steps of {document['resample']:g} in {document['order']}" if "resample" in document else "rows"
        )
        short = (
            "repeat its first" if has_label else f'put them last, and give their number as "{WINDOW_ROWS}"'
        )
        notes.append(
            f"The ONNX graph takes windows: each input has the shape [rows, {inputs.lookback}], and holds a "
            f"tool's last {inputs.lookback} {steps}, oldest first. If a tool has fewer, {short}."
        )
    if document.get("monotone_filter"):
        notes.append(
            "The ONNX graph leaves out the monotone filter, which needs a tool's earlier predictions. It "
            'gives what predict does with monotone_filter="off".'
        )
    return notes


def _described(model: onnx.ModelProto, document: Json, inputs: Inputs, notes: list[str]) -> onnx.ModelProto:
    model.producer_version = version
    model.doc_string = "\n".join([f"A wearcast {document['model']} model of {document['formula']}", *notes])
    facts = {key: document[key] for key in ("model", "task", "formula")} | {
        "history_terms": json.dumps(inputs.history_terms),
        "lookback": str(inputs.lookback),
        "left_out": json.dumps(["monotone_filter"] if document.get("monotone_filter") else []),
    }
    onnx.helper.set_model_props(model, facts)
    return model
