"""The exp, log and power of formulas, step by step as in core/portable_math.hpp and core/special.cpp.

A runtime's own functions differ in the last bit, which can put a value on the other side of a tree's split.
"""

import math
from functools import reduce

from .graph import Value

LN2_HIGH = float.fromhex("0x1.62e42feep-1")
LN2_LOW = float.fromhex("0x1.a39ef35793c76p-33")
LOG2_E = float.fromhex("0x1.71547652b82fep0")
ROOT_HALF = float.fromhex("0x1.6a09e667f3bcdp-1")
# Whole exponents up to this are multiplied out.
LARGEST_SQUARED = 64


def _times_power_of_two(x: Value, exponent: Value) -> Value:
    # Two steps reach subnormal numbers and infinity.
    half = (exponent * 0.5).op("Round")
    return x * x.graph.op("Pow", 2.0, half) * x.graph.op("Pow", 2.0, exponent - half)


def _series(x: Value, square: Value, coefficients: list[float]) -> Value:
    """A polynomial in pairs of terms, from the highest."""
    total = coefficients[-2] + x * coefficients[-1]
    for k in range(len(coefficients) - 4, -1, -2):
        total = total * square + (coefficients[k] + x * coefficients[k + 1])
    return total


def exp(x: Value) -> Value:
    x = x.clip(-746, 710)
    k = (x * LOG2_E).op("Round")
    rest = (x - k * LN2_HIGH) - k * LN2_LOW
    square = rest * rest
    tail = _series(rest, square, [1 / math.factorial(n) for n in range(2, 14)])
    return _times_power_of_two(1 + (rest + tail * square), k)


def log(x: Value) -> Value:
    # ONNX cannot read a number's exponent, so it is estimated and then corrected.
    rough = x.op("Log")
    k = (rough * LOG2_E).op("Round")
    fraction = _times_power_of_two(x, -k)
    k = k + (fraction >= 2 * ROOT_HALF).cast() - (fraction < ROOT_HALF).cast()
    f = _times_power_of_two(x, -k) - 1
    s = f / (2 + f)
    z = s * s
    series = _series(z, z * z, [2 / n for n in range(3, 23, 2)])
    result = k * LN2_HIGH + (f - (s * (f - series * z) - k * LN2_LOW))
    return ((x > 0) & (x < math.inf)).choose(result, rough)


def log1p(x: Value) -> Value:
    total = 1 + x
    plain = log(total)
    return ((total > 0) & (total < 2)).choose(plain + (x - (total - 1)) / total, plain)


def log_to_base(x: Value, base: Value) -> Value:
    """It is exactly whole for a power of the base."""
    ratio = log(x) / log(base)
    whole = ratio.op("Round")
    return power(base, whole).equals(x).choose(whole, ratio)


def power(base: Value, exponent: Value) -> Value:
    # The usual constants take few nodes.
    if exponent.number == 0.5:
        return base.op("Sqrt")
    if exponent.number and exponent.number.is_integer() and abs(exponent.number) <= LARGEST_SQUARED:
        product = _whole_power(base, int(abs(exponent.number)))
        return 1 / product if exponent.number < 0 else product
    size = abs(exponent)
    product, square, rest = base.graph.constant(1), base, size
    for _ in range(LARGEST_SQUARED.bit_length()):
        half = (rest * 0.5).op("Floor")
        product = (rest > 2 * half).choose(product * square, product)
        square, rest = square * square, half
    is_whole = exponent.equals(exponent.op("Floor"))
    is_odd = size > 2 * (size * 0.5).op("Floor")
    other = exp(exponent * log(is_whole.choose(abs(base), base)))
    other = (is_whole & is_odd & (base < 0)).choose(-other, other)
    other = exponent.equals(0.5).choose(base.op("Sqrt"), other)
    return (is_whole & (size <= LARGEST_SQUARED)).choose((exponent < 0).choose(1 / product, product), other)


def _whole_power(base: Value, exponent: int) -> Value:
    squares = [base]
    while 2 ** len(squares) <= exponent:
        squares.append(squares[-1] * squares[-1])
    return reduce(Value.__mul__, (square for bit, square in enumerate(squares) if exponent >> bit & 1))
