"""The windows of rows that networks, forecasters and detectors see."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from .graph import INT64, Value, doubles, ints


@dataclass
class Windows:
    # By row, step and feature. The oldest step is first, and a short window repeats its first real one.
    steps: Value
    lookback: int
    width: int
    # A column with the number of real steps.
    lengths: Value

    def lagged(self, lags: ArrayLike) -> Value:
        """The features so many steps before the row's own. The shape of `lags` replaces the axis of steps."""
        return self.steps.take(np.maximum(self.lookback - 1 - ints(lags), 0))

    def signal(self, feature: int) -> Value:
        """One feature by row and lag, so that the newest is first."""
        return self.steps.take(feature, axis=2).take(np.arange(self.lookback)[::-1])

    def has(self, lags: ArrayLike) -> Value:
        return self.lengths.op("Greater", doubles(lags))

    def mean(self, signal: Value) -> Value:
        # Relative to the latest value, so that a constant stays exact.
        latest = signal.take([0])
        return latest + self.has(range(self.lookback)).choose(signal - latest, 0).sum() / self.lengths

    def earlier(self, lags: ArrayLike, lookback: int) -> "Windows":
        """For each row in turn, the windows that end so many steps before its own."""
        steps = self.lagged(np.add.outer(ints(lags), np.arange(lookback)[::-1]))
        lengths = (self.lengths - doubles(lags)).clip(1, lookback)
        return Windows(steps.reshape(-1, lookback, self.width), lookback, self.width, lengths.reshape(-1, 1))


def padded_windows(steps: Value, lookback: int, width: int, lengths: Value) -> Windows:
    """Replaces whatever stands before each window's first real step."""
    lengths = lengths.clip(1, lookback)
    positions = (lookback - lengths).op("Max", doubles(range(lookback))).cast(INT64)
    steps = steps.op("GatherND", positions.reshape(-1, lookback, 1), batch_dims=1)
    return Windows(steps, lookback, width, lengths)
