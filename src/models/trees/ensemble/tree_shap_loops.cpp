// The walk through a tree for a tile of rows. Vectors run across rows, so their width changes no bit.
#include "trees/ensemble/tree_shap.hpp"

#include <algorithm>

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "trees/ensemble/tree_shap_loops.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::trees::HWY_NAMESPACE {
namespace {

namespace hn = hwy::HWY_NAMESPACE;

class ShapWalk {
 public:
  ShapWalk(const ShapTree& tree, const ShapTile& tile, Buffer<double>& scratch)
      : tree_(tree), tile_(tile), level_size_((2 * tree.points + 3) * kShapTileRows) {
    if (scratch.size() < (tree.depth + 1) * level_size_) scratch.assign((tree.depth + 1) * level_size_, 0.0);
    levels_ = scratch.data();
    std::fill_n(levels_, level_size_, 1.0);
  }

  /// Adds the contributions of all splits from this one down, and leaves their sums at its depth.
  void visit_split(std::size_t position, std::size_t depth) {
    const Node& node = tree_.tree.nodes[position];
    const auto feature = static_cast<std::size_t>(node.feature);
    find_sides(node, tile_.values[feature] + tile_.rows.first, goes_left(depth));
    std::fill_n(sums(depth), tree_.points * kShapTileRows, 0.0);
    std::fill_n(found(depth), kShapTileRows, 0.0);
    for (const std::size_t child : {node.left, node.left + 1}) {
      const bool is_leaf = tree_.tree.nodes[child].is_leaf();
      descend(child, depth, child == node.left ? 1 : 0);
      if (!is_leaf) visit_split(child, depth + 1);
      ascend(child, depth, is_leaf ? products(depth + 1) : sums(depth + 1),
             is_leaf ? tree_.edges[child].leaf_value : 1);
    }
    double* total = tile_.contributions[feature] + tile_.rows.first;
    const double* own = found(depth);
    for (std::size_t i = 0; i < tile_.rows.count; ++i) total[i] += own[i];
  }

 private:
  // Each depth has these arrays of rows. The first two have one for each point of the quadrature.
  double* products(std::size_t depth) const { return levels_ + depth * level_size_; }
  /// Of the leaves below, each one's value times its product.
  double* sums(std::size_t depth) const { return products(depth) + tree_.points * kShapTileRows; }
  /// 1 if the row passes all splits on the edge's feature so far.
  double* passes(std::size_t depth) const { return sums(depth) + tree_.points * kShapTileRows; }
  double* goes_left(std::size_t depth) const { return passes(depth) + kShapTileRows; }
  double* found(std::size_t depth) const { return goes_left(depth) + kShapTileRows; }

  void find_sides(const Node& node, const double* HWY_RESTRICT values, double* HWY_RESTRICT sides) const {
    const double of_gap = node.missing_left ? 1 : 0;
    const double threshold = node.value;
    const std::size_t rows = tile_.rows.count;
    if (node.categories < 0) {
      for (std::size_t i = 0; i < rows; ++i)
        sides[i] = values[i] <= threshold ? 1 : values[i] > threshold ? 0 : of_gap;
      return;
    }
    const CategorySet& left = tree_.tree.left_categories[static_cast<std::size_t>(node.categories)];
    for (std::size_t i = 0; i < rows; ++i)
      sides[i] = is_missing(values[i]) ? of_gap : left[static_cast<std::size_t>(values[i])] ? 1 : 0;
  }

  template <class Mask>
  static HWY_INLINE auto choose(const ShapTree::ByOutcome& values, Mask passed, Mask passes) {
    const hn::ScalableTag<double> tag;
    return hn::IfThenElse(passes, hn::Set(tag, values[2]),
                          hn::IfThenElse(passed, hn::Set(tag, values[1]), hn::Set(tag, values[0])));
  }

  void descend(std::size_t child, std::size_t depth, double side) const {
    const hn::ScalableTag<double> tag;
    const double* earlier = passes(tree_.edges[child].earlier_depth);
    const double* sides = goes_left(depth);
    const double* above = products(depth);
    double* below = products(depth + 1);
    double* own = passes(depth + 1);
    const std::span<const ShapTree::ByOutcome> ratios(&tree_.ratios[child * tree_.points], tree_.points);
    for (std::size_t i = 0, rows = tile_.rows.count; i < rows; i += hn::Lanes(tag)) {
      const auto one = hn::Set(tag, 1.0);
      const auto passed = hn::Eq(hn::LoadU(tag, earlier + i), one);
      const auto passes_now = hn::And(passed, hn::Eq(hn::LoadU(tag, sides + i), hn::Set(tag, side)));
      hn::StoreU(hn::IfThenElseZero(passes_now, one), tag, own + i);
      for (std::size_t q = 0, at = i; q < ratios.size(); ++q, at += kShapTileRows)
        hn::StoreU(hn::Mul(hn::LoadU(tag, above + at), choose(ratios[q], passed, passes_now)), tag,
                   below + at);
    }
  }

  /// The child's sums are `below` times `factor`.
  void ascend(std::size_t child, std::size_t depth, const double* below, double factor) const {
    const hn::ScalableTag<double> tag;
    const double* earlier = passes(tree_.edges[child].earlier_depth);
    const double* own = passes(depth + 1);
    double* above = sums(depth);
    double* totals = found(depth);
    const std::span<const ShapTree::ByOutcome> weights(&tree_.weights[child * tree_.points], tree_.points);
    for (std::size_t i = 0, rows = tile_.rows.count; i < rows; i += hn::Lanes(tag)) {
      const auto passed = hn::Eq(hn::LoadU(tag, earlier + i), hn::Set(tag, 1.0));
      const auto passes_now = hn::Eq(hn::LoadU(tag, own + i), hn::Set(tag, 1.0));
      auto total = hn::LoadU(tag, totals + i);
      for (std::size_t q = 0, at = i; q < weights.size(); ++q, at += kShapTileRows) {
        const auto sum = hn::Mul(hn::LoadU(tag, below + at), hn::Set(tag, factor));
        hn::StoreU(hn::Add(hn::LoadU(tag, above + at), sum), tag, above + at);
        total = hn::Add(total, hn::Mul(sum, choose(weights[q], passed, passes_now)));
      }
      hn::StoreU(total, tag, totals + i);
    }
  }

  const ShapTree& tree_;
  const ShapTile& tile_;
  std::size_t level_size_;
  double* levels_ = nullptr;
};

void walk_tree(const ShapTree& tree, const ShapTile& tile, Buffer<double>& scratch) {
  if (tree.depth > 0) ShapWalk(tree, tile, scratch).visit_split(0, 0);
}

}  // namespace
}  // namespace wearcast::trees::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast::trees {

HWY_EXPORT(walk_tree);

void add_contributions(const ShapTree& tree, const ShapTile& tile, Buffer<double>& scratch) {
  HWY_DYNAMIC_DISPATCH(walk_tree)(tree, tile, scratch);
}

}  // namespace wearcast::trees
#endif
