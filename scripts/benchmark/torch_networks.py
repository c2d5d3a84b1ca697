"""wearcast's four networks in PyTorch, and their training with wearcast's settings.

The tests' expected values come from these modules too.
"""

from typing import Any

import numpy as np
import torch
from torch import nn


def block(inputs: int, channels: int, dilation: int) -> Any:
    """Bai, Kolter and Koltun's residual block, without weight normalisation and dropout."""
    branch = nn.Sequential()
    for width in (inputs, channels):
        padding = nn.ConstantPad1d((2 * dilation, 0), 0)
        branch.extend([padding, nn.Conv1d(width, channels, 3, dilation=dilation), nn.ReLU()])
    shortcut = nn.Identity() if inputs == channels else nn.Conv1d(inputs, channels, 1)
    return nn.ModuleList([branch, shortcut])


class Network:
    """Takes windows as examples x steps x inputs."""

    def __init__(self, kind: str, length: int, inputs: int, hidden: int, layers: int, outputs: int) -> None:
        self.kind = kind
        widths = [length * inputs if kind == "mlp" else inputs] + [hidden] * (layers - 1)
        if kind == "mlp":
            self.body = nn.Sequential(
                *(part for width in widths for part in (nn.Linear(width, hidden), nn.ReLU()))
            )
        elif kind == "tcn":
            self.body = nn.ModuleList(block(width, hidden, 2**level) for level, width in enumerate(widths))
        else:
            self.body = {"lstm": nn.LSTM, "gru": nn.GRU}[kind](inputs, hidden, layers, batch_first=True)
        self.head = nn.Linear(hidden, outputs)
        self.layers = nn.ModuleList([self.body, self.head])

    def __call__(self, windows: Any) -> Any:
        if self.kind == "mlp":
            return self.head(self.body(windows.flatten(1)))
        if self.kind != "tcn":
            return self.head(self.body(windows)[0][:, -1])
        values = windows.transpose(1, 2)
        for branch, shortcut in self.body:
            values = (branch(values) + shortcut(values)).relu()
        return self.head(values[:, :, -1])


def windows_of(features: Any, tools: Any, length: int) -> Any:
    """Each tool's rows stand together. A window that is too short repeats its first row."""
    rows = np.arange(len(tools))
    starts = np.maximum.accumulate(np.where(np.diff(tools, prepend=-1) != 0, rows, 0))
    places = np.maximum(starts[:, None], rows[:, None] + np.arange(1 - length, 1))
    return torch.from_numpy(features.astype(np.float32)[places])


def rate_share(update: int, updates: int) -> float:
    warm_up = min(max(updates / 20, 1), 100)
    return min((update + 1) / warm_up, (updates - update) / (updates - warm_up + 1))


def train(network: Network, windows: Any, labels: Any, epochs: int, batch_size: int) -> None:
    weights = list(network.layers.parameters())
    optimizer = torch.optim.AdamW(weights, lr=0.003, weight_decay=0.01, fused=True)
    updates = epochs * -(-len(labels) // batch_size)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda update: rate_share(update, updates))
    for _ in range(epochs):
        for batch in torch.randperm(len(labels)).split(batch_size):
            optimizer.zero_grad()
            (nn.functional.mse_loss(network(windows[batch])[:, 0], labels[batch]) / 2).backward()
            nn.utils.clip_grad_norm_(weights, 1, foreach=True)
            optimizer.step()
            schedule.step()
