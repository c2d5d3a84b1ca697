"""Writes data/from_pytorch.txt: outputs and gradients on fixed weights, and weights after AdamW's updates.

Run it with PYTHONPATH=scripts/benchmark, and the PyTorch that scripts/benchmark.sh installs.
"""

from pathlib import Path

import torch
from torch_networks import Network, rate_share

HERE = Path(__file__).resolve().parent
# kind, steps, inputs, hidden size, layers and outputs
CASES = [("mlp", 4, 3, 9, 2, 2), ("lstm", 6, 3, 9, 2, 2), ("gru", 6, 3, 9, 2, 2)]
CASES += [("tcn", 6, 3, 4, 3, 2), ("tcn", 34, 3, 4, 3, 2)]
EXAMPLES = 11


def wave(count, frequency):
    """As in network_test.cpp."""
    return (torch.arange(count, dtype=torch.float64) ** 2 * frequency + 1).sin().float().double()


def affine_maps(network):
    """Views of the parameters or gradients, in wearcast's order: each matrix by input, then the biases."""

    def views(of):
        body = network.body
        for level in range(body.num_layers if network.kind in ("lstm", "gru") else 0):
            part = {
                name: of(getattr(body, f"{name}_l{level}"))
                for name in ("weight_ih", "weight_hh", "bias_ih", "bias_hh")
            }
            if network.kind == "lstm":
                yield from (part["weight_ih"].T, part["weight_hh"].T, part["bias_ih"])
            else:
                yield from (part["weight_ih"].T, part["bias_ih"], part["weight_hh"].T, part["bias_hh"])
        for module in network.layers.modules():
            if isinstance(module, torch.nn.Linear | torch.nn.Conv1d):
                weight = of(module.weight)
                yield from (weight.permute(*reversed(range(weight.dim()))), of(module.bias))

    return list(views(lambda parameter: parameter.data)), lambda: list(
        views(lambda parameter: parameter.grad)
    )


def line(name, values):
    return f"{name} {len(values)} " + " ".join(f"{value:.7g}" for value in values.tolist())


def network_lines(kind, length, inputs, hidden, layers, outputs):
    network = Network(kind, length, inputs, hidden, layers, outputs)
    for parameter in network.layers.double().parameters():
        parameter.data.zero_()
    weights, gradients = affine_maps(network)
    sizes = [view.numel() for view in weights]
    for view, values in zip(weights, (wave(sum(sizes), 0.37) / 2).split(sizes), strict=True):
        view.copy_(values.reshape(view.shape))
    result = network(wave(EXAMPLES * length * inputs, 0.11).reshape(EXAMPLES, length, inputs))
    result.backward(wave(result.numel(), 0.23).reshape(result.shape))
    yield line(f"{kind}-{length}-outputs", result.flatten())
    yield line(f"{kind}-{length}-gradients", torch.cat([view.flatten() for view in gradients()]))


def adamw_line(updates=60, count=21):
    weights = wave(count, 0.37).requires_grad_()
    optimizer = torch.optim.AdamW([weights], lr=0.02, weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.LambdaLR(optimizer, lambda update: rate_share(update, updates))
    for update in range(updates):
        weights.grad = wave(count, 0.1 + update / 64) / (1 + update % 7)
        torch.nn.utils.clip_grad_norm_([weights], 1)
        optimizer.step()
        schedule.step()
    return line("adamw", weights)


lines = [text for case in CASES for text in network_lines(*case)]
(HERE / "data" / "from_pytorch.txt").write_text("\n".join([*lines, adamw_line()]) + "\n")
