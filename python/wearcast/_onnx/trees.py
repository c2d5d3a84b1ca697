"""Trees, forests and boosting, with the operator TreeEnsemble.

ONNX Runtime copies a subtree for each level of a split on categories, so such a model may never load. Here
each set of levels becomes a feature of its own instead, which is 0 for those levels and 1 for the others.
"""

from collections.abc import Iterator
from functools import reduce

import numpy as np

from .features import Design
from .graph import ML, Array, Json, Value, doubles, ints, join

# Trees are divided into groups with about this many further features or outputs, to bound a row's memory.
GROUP_WIDTH = 256


class _Tree:
    def __init__(self, saved: Json, design: Design) -> None:
        self.feature = ints(saved["feature"])
        self.value = doubles(saved["value"])
        self.missing_left = ints(saved["missing_left"])
        is_leaf = self.feature < 0
        # A row for each leaf.
        self.outputs = doubles(saved.get("shares", self.value[is_leaf])).reshape(is_leaf.sum(), -1)
        nodes = np.flatnonzero(np.isin(self.feature, list(design.categories)))
        # By node: a feature, and what goes left. A gap counts as a level after the last.
        self.sets: dict[int, tuple[int, tuple[int, ...]]] = {}
        for node, levels in zip(nodes.tolist(), saved.get("left_categories", ()), strict=True):
            feature = saved["feature"][node]
            gap = [design.categories[feature]] * saved["missing_left"][node]
            self.sets[node] = (feature, (*levels, *gap))
        if len(self.feature) == 1:
            # The operator needs a split.
            self.feature, self.value, self.missing_left = ints([0, -1, -1]), np.zeros(3), ints([0, 0, 0])
            self.outputs = self.outputs.repeat(2, axis=0)


def ensemble_scores(saved: Json, design: Design, has_classes: bool = False) -> Value:
    """A column for each entry of `base`."""
    trees = [_Tree(tree, design) for tree in saved["trees"]]
    base = np.atleast_1d(doubles(saved["base"]))
    if saved["averaged"] and has_classes:
        parts = _outputs_by_tree(trees, design)
    else:
        parts = (
            _run(trees, group, design, [t % len(base) for t in group], len(base), as_positions=False)
            for group in _groups(trees, 0)
        )
    total = reduce(Value.__add__, parts)
    scores: Value = (total / len(trees) if saved["averaged"] else total) + base
    return scores


def _outputs_by_tree(trees: list[_Tree], design: Design) -> Iterator[Value]:
    """A leaf of the operator has only one output. Also, votes that tie must be added in wearcast's order."""
    for group in _groups(trees, 1):
        leaves = _run(trees, group, design, list(range(len(group))), len(group), as_positions=True)
        for t, leaf in zip(group, leaves.columns(len(group)), strict=True):
            yield leaf.look_up(trees[t].outputs)


def _groups(trees: list[_Tree], outputs_per_tree: int) -> Iterator[range]:
    first = 0
    sets: set[object] = set()
    for end, tree in enumerate(trees, 1):
        sets.update(tree.sets.values())
        if len(sets) + outputs_per_tree * (end - first) >= GROUP_WIDTH or end == len(trees):
            yield range(first, end)
            first, sets = end, set()


def _with_sets(trees: list[_Tree], design: Design) -> Value:
    """Adds a feature for each set of levels, and lets the trees' splits on categories use those."""
    sets = sorted({own for tree in trees for own in tree.sets.values()})
    columns = [design.values]
    for feature, levels in design.categories.items():
        lefts = [left for own, left in sets if own == feature]
        goes_right = np.ones((levels + 1, len(lefts)), dtype=np.uint8)
        for k, left in enumerate(lefts):
            goes_right[list(left), k] = 0
        if lefts:
            columns.append(design.values.take([feature]).filled(levels).look_up(goes_right).cast())
    positions = {own: design.width + k for k, own in enumerate(sets)}
    for tree in trees:
        for node, own in tree.sets.items():
            tree.feature[node], tree.value[node] = positions[own], 0.5
    return join(columns)


def _run(
    trees: list[_Tree], group: range, design: Design, targets: list[int], width: int, as_positions: bool
) -> Value:
    """Each tree of the group adds its leaf's output, or that leaf's position, to its target's column."""
    trees = trees[group.start : group.stop]
    values = _with_sets(trees, design)
    # ONNX Runtime takes a root for a leaf if its children have the same number, even where one is a split and
    # the other a leaf. Two unused leaves keep those numbers apart.
    weights: list[Array] = [np.zeros(2)]
    roots, numbers, is_leaf = [], [], []
    splits, leaves = 0, 2
    for tree in trees:
        own = tree.feature < 0
        roots.append(splits)
        # Level by level, the nodes after the root are each split's left and right child in turn.
        numbers.append(np.where(own, leaves + np.cumsum(own), splits + np.cumsum(~own))[1:] - 1)
        is_leaf.append(own[1:])
        weights.append(doubles(range(len(tree.outputs))) if as_positions else tree.outputs[:, 0])
        splits, leaves = splits + len(tree.outputs) - 1, leaves + len(tree.outputs)
    children, child_is_leaf = ints(np.concatenate(numbers)), ints(np.concatenate(is_leaf))
    features = np.concatenate([tree.feature for tree in trees])
    is_split = features >= 0
    return values.op(
        "TreeEnsemble",
        domain=ML,
        n_targets=width,
        tree_roots=ints(roots),
        # Values up to the threshold take the true branch, which is the left one.
        nodes_modes=np.zeros(splits, dtype=np.uint8),
        nodes_featureids=features[is_split],
        nodes_splits=np.concatenate([tree.value for tree in trees])[is_split],
        nodes_missing_value_tracks_true=np.concatenate([tree.missing_left for tree in trees])[is_split],
        nodes_truenodeids=children[0::2],
        nodes_trueleafs=child_is_leaf[0::2],
        nodes_falsenodeids=children[1::2],
        nodes_falseleafs=child_is_leaf[1::2],
        leaf_weights=np.concatenate(weights),
        leaf_targetids=np.repeat(ints([0, *targets]), [len(own) for own in weights]),
    )
