"""The layers of mlp, lstm, gru and tcn, in floats as in models/networks."""

from functools import reduce

import numpy as np

from .graph import FLOAT, INT64, Array, Json, Value, ints

# Standardised inputs are cut off at this size.
LARGEST_INPUT = 30


class _Weights:
    """Hands out a network's affine maps in the order in which they are saved."""

    def __init__(self, saved: Json) -> None:
        self._rest = np.asarray(saved["weights"], dtype=np.float32)

    def take(self, inputs: int, outputs: int) -> tuple[Array, Array]:
        own, self._rest = np.split(self._rest, [(inputs + 1) * outputs])
        return own[:-outputs].reshape(inputs, outputs), own[-outputs:]


def network_outputs(saved: Json, parameters: Json, steps: Value, width: int, outputs: int) -> Value:
    """The mean of the networks' outputs. `steps` are standardised, and by row, step and input."""
    lookback, segment = int(parameters["lookback"]), int(parameters.get("segment", 1))
    length = -(-lookback // segment)
    steps = steps.clip(-LARGEST_INPUT, LARGEST_INPUT).cast(FLOAT)
    if segment > 1:
        steps = steps.take(np.maximum(np.arange(lookback - length * segment, lookback), 0))
        steps = steps.reshape(-1, length, width * segment)
    # Without rows, ONNX Runtime's LSTM and GRU end the process. So an empty batch gets a row for a while.
    rows = steps.op("Shape", end=1)
    steps = steps.op("Pad", rows.equals(ints([0])).cast(INT64) * ints([0, 0, 0, 1, 0, 0]))
    hidden, layers = int(parameters["hidden-size"]), int(parameters["layers"])
    hidden_layers = {"mlp": _mlp, "lstm": _lstm, "gru": _gru, "tcn": _tcn}[parameters["model"]]
    results = []
    for weights in map(_Weights, saved["networks"]):
        last = hidden_layers(steps, weights, length, [width * segment] + [hidden] * (layers - 1), hidden)
        results.append(last.op("Gemm", *weights.take(hidden, outputs)).cast())
    return reduce(Value.__add__, results).op("Slice", ints([0]), rows) / len(results)


# Each of these takes the width of each layer's input, and gives the last layer's last step.


def _mlp(x: Value, weights: _Weights, length: int, widths: list[int], hidden: int) -> Value:
    x = x.reshape(-1, length * widths[0])
    for width in [length * widths[0], *widths[1:]]:
        x = x.op("Gemm", *weights.take(width, hidden)).op("Relu")
    return x


def _gates(values: Array, order: list[int]) -> Array:
    """From PyTorch's order of gates to that of ONNX, which also wants a row for each output."""
    gates = np.split(values.T, len(order))
    return np.concatenate([gates[k] for k in order])[None]


def _lstm(x: Value, weights: _Weights, length: int, widths: list[int], hidden: int) -> Value:
    x = x.op("Transpose", perm=[1, 0, 2])
    for width in widths:
        matrix, biases = (_gates(part, [0, 3, 1, 2]) for part in weights.take(width + hidden, 4 * hidden))
        biases = np.hstack([biases, np.zeros_like(biases)])
        x = x.op("LSTM", matrix[..., :width], matrix[..., width:], biases, hidden_size=hidden)
        x = x.op("Squeeze", ints([1]))
    return x.take(length - 1, axis=0)


def _gru(x: Value, weights: _Weights, length: int, widths: list[int], hidden: int) -> Value:
    x = x.op("Transpose", perm=[1, 0, 2])
    for width in widths:
        of_input, of_state = (
            [_gates(part, [1, 0, 2]) for part in weights.take(inputs, 3 * hidden)]
            for inputs in (width, hidden)
        )
        biases = np.hstack([of_input[1], of_state[1]])
        x = x.op("GRU", of_input[0], of_state[0], biases, hidden_size=hidden, linear_before_reset=1)
        x = x.op("Squeeze", ints([1]))
    return x.take(length - 1, axis=0)


def _tcn(x: Value, weights: _Weights, length: int, widths: list[int], hidden: int) -> Value:
    def convolve(values: Value, width: int, taps: int) -> Value:
        matrix, biases = weights.take(taps * width, hidden)
        return values.op("Conv", matrix.reshape(taps, width, hidden).T, biases, pads=[taps - 1, 0])

    x = x.op("Transpose", perm=[0, 2, 1])
    for width in widths:
        branch = convolve(convolve(x, width, 3).op("Relu"), hidden, 3).op("Relu")
        x = (branch + (x if width == hidden else convolve(x, width, 1))).op("Relu")
        # Keeping every second step, up to the last, doubles the next block's dilation.
        kept = range((length - 1) % 2, length, 2)
        x, length = x.take(kept, axis=2), len(kept)
    return x.take(length - 1, axis=2)
