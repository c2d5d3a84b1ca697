#!/usr/bin/env python3
"""Predicts weak scaling on more ranks from the scaling.json of `wearcast bench --control`.

docs/scaling.md explains the formula. Its constants come from two measurements: one full node, and several.
"""

import argparse
import json
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Measurement = dict[str, Any]


def megabytes_per_rank(measured: Measurement) -> float:
    return float(measured["bytes_sent"] / measured["ranks"] / 1e6)


@dataclass
class CostModel:
    """All in seconds."""

    node_ranks: int
    computing: float
    in_node_per_megabyte: float
    between_nodes_per_megabyte: float
    latency_per_doubling: float
    waiting_per_doubling: float

    @staticmethod
    def of(node: Measurement, several: Measurement) -> "CostModel":
        nodes = several["ranks"] / node["ranks"]
        megabytes = megabytes_per_rank(several)
        in_node = node["communicating_seconds"] / megabytes_per_rank(node)
        network = max(0, several["communicating_seconds"] - in_node * megabytes)
        # The control's barriers have the latency of the fit's collectives, and none of their bytes.
        barriers = several["control_communicating_seconds"] - node["control_communicating_seconds"]
        latency = min(max(0, barriers), network)
        return CostModel(
            node_ranks=node["ranks"],
            computing=several["computing_seconds"],
            in_node_per_megabyte=in_node,
            between_nodes_per_megabyte=(network - latency) / megabytes / (1 - 1 / nodes),
            latency_per_doubling=latency / math.log2(nodes),
            waiting_per_doubling=several["waiting_seconds"] / math.log2(several["ranks"]),
        )

    def communicating(self, ranks: int, megabytes: float) -> float:
        nodes = math.ceil(ranks / self.node_ranks)
        per_megabyte = self.in_node_per_megabyte + self.between_nodes_per_megabyte * (1 - 1 / nodes)
        return megabytes * per_megabyte + self.latency_per_doubling * math.log2(nodes)

    def waiting(self, ranks: int) -> float:
        return self.waiting_per_doubling * math.log2(ranks)


def print_table(model: CostModel, measured: dict[int, Measurement], further_ranks: list[int]) -> None:
    print(
        f"All in ms. C = {model.computing * 1e3:.1f}, A = {model.in_node_per_megabyte * 1e3:.3f}, "
        f"B = {model.between_nodes_per_megabyte * 1e3:.3f}, L = {model.latency_per_doubling * 1e3:.2f}, "
        f"W = {model.waiting_per_doubling * 1e3:.2f}. Measured figures are in brackets.\n"
    )
    print("| Ranks | Computing | Communicating | Waiting | In all | Share spent computing |")
    print("|--:|--:|--:|--:|--:|--:|")
    for ranks in sorted({*measured, *further_ranks}):
        found = measured.get(ranks)
        megabytes = megabytes_per_rank(found or measured[max(measured)])
        parts = {
            "computing_seconds": model.computing,
            "communicating_seconds": model.communicating(ranks, megabytes),
            "waiting_seconds": model.waiting(ranks),
        }
        parts["seconds"] = sum(parts.values())
        cells = [f"{parts[key] * 1e3:.0f}" + (f" ({found[key] * 1e3:.0f})" if found else "") for key in parts]
        share = f"{model.computing / parts['seconds']:.0%}"
        share += f" ({found['computing_seconds'] / found['seconds']:.0%})" if found else ""
        print(f"| {ranks} | {' | '.join(cells)} | {share} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("file", type=Path, help="scaling.json")
    parser.add_argument("--work", default="boosting", help="(default: boosting)")
    parser.add_argument("--node-ranks", type=int, default=8, help="the ranks of one node (default: 8)")
    parser.add_argument(
        "--from-ranks", type=int, default=64, help="the other measurement to use (default: 64)"
    )
    parser.add_argument("--to-ranks", type=int, nargs="+", default=[256, 1024], help="(default: 256 1024)")
    options = parser.parse_args()
    if not 1 < options.node_ranks < options.from_ranks or min(options.to_ranks) < 1:
        parser.error("--node-ranks must be above 1 and below --from-ranks, and --to-ranks above 0")
    try:
        run = json.loads(options.file.read_text())
        measured = {
            one["ranks"]: one
            for one in run["measurements"]
            if one["work"] == options.work and one.get("control_seconds") and one["ranks"] > 1
        }
    except (OSError, ValueError, KeyError, TypeError) as error:
        parser.error(f"{options.file} cannot be read as bench's scaling.json: {error}")
    for ranks in (options.node_ranks, options.from_ranks):
        if ranks not in measured:
            parser.error(
                f"{options.file} has no weak scaling of {options.work} on {ranks} ranks with --control"
            )
    if run["simulated"]:
        print("The measurements were simulated by SimGrid.")
    print_table(
        CostModel.of(measured[options.node_ranks], measured[options.from_ranks]), measured, options.to_ranks
    )


if __name__ == "__main__":
    main()
