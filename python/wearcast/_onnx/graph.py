"""Builds an ONNX graph from Python's operators."""

from __future__ import annotations

import hashlib
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import TensorProto, helper, numpy_helper

Json: TypeAlias = dict[str, Any]
Array: TypeAlias = NDArray[Any]
Operand: TypeAlias = "Value | float | Sequence[float] | Array"

DOUBLE, FLOAT, INT64, STRING = TensorProto.DOUBLE, TensorProto.FLOAT, TensorProto.INT64, TensorProto.STRING
ML = "ai.onnx.ml"
# Version 5 is the first whose trees give doubles.
OPSETS = {"": 21, ML: 5}


def ints(values: ArrayLike) -> Array:
    return np.asarray(values, dtype=np.int64)


def doubles(values: Any) -> Array:
    """JSON's null becomes NaN."""
    return np.asarray(values, dtype=np.float64)


def _attribute(name: str, value: Any) -> onnx.AttributeProto:
    if not isinstance(value, np.ndarray):
        return helper.make_attribute(name, value)
    if value.dtype != np.int64:
        return helper.make_attribute(name, numpy_helper.from_array(value))
    # The helper checks the type of each entry, which is slow for a forest.
    return onnx.AttributeProto(name=name, type=onnx.AttributeProto.INTS, ints=value.tolist())


class Graph:
    def __init__(self) -> None:
        self._model = helper.make_model(
            helper.make_graph([], "wearcast", [], []),
            opset_imports=[helper.make_opsetid(*opset) for opset in OPSETS.items()],
            ir_version=10,
            producer_name="wearcast",
        )
        self._graph = self._model.graph
        self._constants: dict[bytes, TensorProto] = {}
        self._inputs: set[str] = set()

    def input(self, name: str, kind: int, width: int) -> Value:
        self._inputs.add(name)
        self._graph.input.append(helper.make_tensor_value_info(name, kind, ["rows", width]))
        return Value(self, name)

    def constant(self, operand: Operand) -> Value:
        """Python's numbers become doubles, and an array keeps its type."""
        if isinstance(operand, Value):
            return operand
        array = operand if isinstance(operand, np.ndarray) else doubles(operand)
        if array.dtype == np.float64:
            # ONNX Runtime would merge a factor of a lower rank into a matrix product, as a float.
            array = np.atleast_2d(array)
        tensor = numpy_helper.from_array(array)
        key = hashlib.sha256(tensor.SerializeToString()).digest()
        tensor.name = f"/constant_{len(self._constants)}"
        name = self._constants.setdefault(key, tensor).name
        is_number = array.dtype == np.float64 and array.size == 1
        return Value(self, name, array.item() if is_number else None)

    def node(self, operator: str, operands: Sequence[Operand], results: int, **settings: Any) -> list[Value]:
        inputs = [self.constant(operand).name for operand in operands]
        names = [f"/{operator}_{len(self._graph.node)}_{k}" for k in range(results)]
        domain = settings.pop("domain", "")
        node = self._graph.node.add(op_type=operator, input=inputs, output=names, domain=domain)
        node.attribute.extend(_attribute(*setting) for setting in settings.items())
        return [Value(self, name) for name in names]

    def op(self, operator: str, *operands: Operand, **settings: Any) -> Value:
        return self.node(operator, operands, 1, **settings)[0]

    def output(self, name: str, value: Value, kind: int = DOUBLE) -> None:
        while name in self._inputs:
            name = "output_" + name
        self._graph.node.add(op_type="Identity", input=[value.name], output=[name])
        self._graph.output.append(helper.make_tensor_value_info(name, kind, ["rows", 1]))

    def finish(self) -> onnx.ModelProto:
        # ONNX Runtime warns of constants that no node uses, such as the exponent of a square.
        used = {name for node in self._graph.node for name in node.input}
        self._graph.initializer.extend(tensor for tensor in self._constants.values() if tensor.name in used)
        return self._model


class Value:
    """A tensor in a graph. Unless a function says otherwise, it holds doubles and its first axis is rows."""

    # With an array on the left of an operator, NumPy leaves the work to this class.
    __array_ufunc__ = None

    def __init__(self, graph: Graph, name: str, number: float | None = None) -> None:
        self.graph = graph
        self.name = name
        # Set for a constant that is one double.
        self.number = number

    def op(self, operator: str, *others: Operand, **settings: Any) -> Value:
        return self.graph.op(operator, self, *others, **settings)

    def _combine(self, operator: str, other: Operand) -> Value:
        left, right = self, self.graph.constant(other)
        if operator in ("Add", "Mul") and left.number is not None:
            left, right = right, left
        # ONNX Runtime would turn 1 / x * y into y / x, which rounds differently.
        if operator == "Div" and left.number == 1:
            return right.op("Reciprocal")
        # It also drops a step whose constant changes nothing once it is rounded to a float.
        if (number := right.number) is not None:
            if operator in ("Mul", "Div") and 0 < abs(number - 1) < 1e-6:
                return left.op(operator, 2 * number).op(operator, 0.5)
            if operator in ("Add", "Sub") and 0 < abs(number) < 1e-37:
                return left.op("Sum", number if operator == "Add" else -number)
        return left.op(operator, right)

    def __add__(self, other: Operand) -> Value:
        return self._combine("Add", other)

    def __sub__(self, other: Operand) -> Value:
        return self._combine("Sub", other)

    def __mul__(self, other: Operand) -> Value:
        return self._combine("Mul", other)

    def __truediv__(self, other: Operand) -> Value:
        return self._combine("Div", other)

    __radd__ = __add__
    __rmul__ = __mul__

    def __rsub__(self, other: Operand) -> Value:
        return self.graph.op("Sub", other, self)

    def __rtruediv__(self, other: float) -> Value:
        return self.graph.constant(other) / self

    def __matmul__(self, other: Operand) -> Value:
        return self.op("MatMul", other)

    def __neg__(self) -> Value:
        return self.op("Neg")

    def __abs__(self) -> Value:
        return self.op("Abs")

    def __lt__(self, other: Operand) -> Value:
        return self.op("Less", other)

    def __le__(self, other: Operand) -> Value:
        return self.op("LessOrEqual", other)

    def __gt__(self, other: Operand) -> Value:
        return self.op("Greater", other)

    def __ge__(self, other: Operand) -> Value:
        return self.op("GreaterOrEqual", other)

    def __and__(self, other: Value) -> Value:
        return self.op("And", other)

    def __or__(self, other: Value) -> Value:
        return self.op("Or", other)

    def __invert__(self) -> Value:
        return self.op("Not")

    def equals(self, other: Operand) -> Value:
        return self.op("Equal", other)

    def is_gap(self) -> Value:
        return self.op("IsNaN")

    def choose(self, if_true: Operand, if_false: Operand) -> Value:
        return self.op("Where", if_true, if_false)

    def filled(self, fill: Operand) -> Value:
        return self.is_gap().choose(fill, self)

    def finite(self) -> Value:
        """Turns infinities into gaps."""
        return self.op("IsInf").choose(np.nan, self)

    def clip(self, least: Operand, most: Operand) -> Value:
        """A gap stays one."""
        return (self < least).choose(least, (self > most).choose(most, self))

    def cast(self, kind: int = DOUBLE) -> Value:
        return self.op("Cast", to=kind)

    def reshape(self, *shape: int) -> Value:
        return self.op("Reshape", ints(shape))

    def take(self, positions: ArrayLike, axis: int = 1) -> Value:
        return self.op("Gather", ints(positions), axis=axis)

    def columns(self, count: int) -> list[Value]:
        return self.graph.node("Split", [self], count, axis=1, num_outputs=count) if count > 1 else [self]

    def sum(self, axis: int = 1, keep: bool = True) -> Value:
        return self.op("ReduceSum", ints([axis]), keepdims=int(keep))

    def running_sum(self, axis: int = 1) -> Value:
        """Unlike `sum`, it adds in wearcast's order, and so rounds alike."""
        return self.op("CumSum", ints(axis))

    def look_up(self, table: Array) -> Value:
        """For a column of positions, those rows of the table."""
        rows = table.reshape(len(table), -1)
        return self.graph.op("Gather", rows, self.cast(INT64).reshape(-1))


def join(parts: Sequence[Value], axis: int = 1) -> Value:
    return parts[0].op("Concat", *parts[1:], axis=axis) if len(parts) > 1 else parts[0]
