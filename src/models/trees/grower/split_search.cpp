#include "trees/grower/split_search.hpp"

#include <algorithm>
#include <bit>
#include <limits>
#include <utility>

#include "trees/grower/dense_loops.hpp"
#include "trees/grower/gain_bound.hpp"

namespace wearcast::trees {

void SplitSearch::list_filled_bins(const Histogram& histogram, const Feature& feature, std::size_t output) {
  const std::int64_t* counts = histogram.counts(feature.position);
  const std::size_t bins = feature.bins->count();
  std::size_t count = 0;
  for (std::size_t first = 0; first < bins; first += 64) {
    // Bits first, since a load would have to wait for every store to a place that depends on an earlier load.
    std::uint64_t bits = 0;
    for (std::size_t bin = std::min(first + 64, bins); bin-- > first;)
      bits = 2 * bits + (counts[cell_of(bin)] != 0 ? 1 : 0);
    for (; bits != 0; bits &= bits - 1)
      filled_[count++] = static_cast<std::uint8_t>(first + static_cast<std::size_t>(std::countr_zero(bits)));
  }
  filled_count_ = count;
  if (!feature.bins->categorical) return;

  const std::span filled(filled_.data(), count);
  std::array<double, 256> outputs{};
  RowTotals cell;
  for (const std::uint8_t bin : filled) {
    histogram.read(feature.position, bin, cell);
    outputs[bin] = criterion_.output(cell, output);
  }
  std::ranges::stable_sort(filled, {}, [&](std::uint8_t bin) { return outputs[bin]; });
}

void SplitSearch::add_up_left_sides(const Histogram& histogram, std::size_t position, bool missing_left) {
  const auto add_up = [&](const std::int64_t* cells, auto store) {
    std::int64_t sum = missing_left ? cells[kMissingBin] : 0;
    for (std::size_t i = 0, count = filled_count_; i < count; ++i)
      store(i, sum += cells[cell_of(filled_[i])]);
  };
  left_sums_.resize(histogram.channels * LeftSides::kStride);
  for (std::size_t channel = 0; channel < histogram.channels; ++channel) {
    double* sums = &left_sums_[channel * LeftSides::kStride];
    if (histogram.packed) {
      add_up(histogram.sums(channel, position),
             [&](std::size_t i, std::int64_t word) { left_words_[i] = word; });
      dense_loops().unpack_to_doubles(left_words_.data(), filled_count_, sums, left_rows_.data());
    } else {
      add_up(histogram.sums(channel, position),
             [&](std::size_t i, std::int64_t sum) { sums[i] = static_cast<double>(sum); });
    }
  }
  if (histogram.packed) return;
  add_up(histogram.counts(position),
         [&](std::size_t i, std::int64_t rows) { left_rows_[i] = static_cast<double>(rows); });
}

BinSplit SplitSearch::describe(const Feature& feature, std::size_t last, bool missing_left) const {
  if (!feature.bins->categorical) {
    // Halfway through the bins that this node's rows leave empty, which new rows may fill.
    const int last_left =
        last + 1 < filled_count_ ? (filled_[last] + filled_[last + 1] - 1) / 2 : kMissingBin - 1;
    return BinSplit::up_to(feature.index, last_left, missing_left);
  }
  // Categories that this node has not seen go with the missing values.
  BinSplit split{.feature = feature.index};
  for (std::size_t bin = 0; bin < feature.bins->count(); ++bin) split.left[bin] = missing_left;
  for (std::size_t i = 0; i < filled_count_; ++i) split.left[filled_[i]] = i <= last;
  split.left[kMissingBin] = missing_left;
  return split;
}

SplitChoice SplitSearch::best_of(const Node& node, std::span<const Feature> features) {
  // With fewer bins, the exact search is as fast as the bound.
  constexpr std::size_t kFewBins = 16;
  bounds_.assign(features.size(), std::numeric_limits<double>::infinity());
  SplitChoice best;
  if (const auto form = criterion_.gain_form(); form && node.histogram.packed && !settings_.has_random_cuts) {
    const GainBound bound(*form, targets_, node.total, settings_.fewest_leaf_rows);
    std::optional<std::size_t> likeliest;
    for (std::size_t i = 0; i < features.size(); ++i) {
      if (features[i].bins->categorical || features[i].bins->count() < kFewBins) continue;
      bounds_[i] = bound.of(node.histogram, features[i].position);
      if (!likeliest || bounds_[i] > bounds_[*likeliest]) likeliest = i;
    }
    if (likeliest && std::exchange(bounds_[*likeliest], 0) > 0) improve(node, features[*likeliest], best);
  }
  for (std::size_t i = 0; i < features.size(); ++i) {
    if (bounds_[i] > 0 && bounds_[i] >= best.gain) improve(node, features[i], best);
  }
  return best;
}

void SplitSearch::improve(const Node& node, const Feature& feature, SplitChoice& best) {
  for (std::size_t output = 0; output < (feature.bins->categorical ? criterion_.outputs() : 1); ++output) {
    list_filled_bins(node.histogram, feature, output);
    try_cuts(node, feature, best);
  }
}

void SplitSearch::try_cuts(const Node& node, const Feature& feature, SplitChoice& best) {
  const auto& [histogram, total, path, bounds] = node;
  const bool has_missing = histogram.counts(feature.position)[kMissingBin] != 0;
  const auto rows = static_cast<double>(total.rows);
  const auto fewest_rows = static_cast<double>(settings_.fewest_leaf_rows);

  for (const bool missing_left : {false, true}) {
    if (missing_left && !has_missing) break;
    add_up_left_sides(histogram, feature.position, missing_left);
    std::size_t first = 0;
    std::size_t end = filled_count_;
    while (first < end && left_rows_[first] < fewest_rows) ++first;
    while (first < end && rows - left_rows_[end - 1] < fewest_rows) --end;
    if (first == end) continue;

    std::optional<int> drawn;
    if (settings_.has_random_cuts && !feature.bins->categorical && first + 1 < filled_count_) {
      drawn = draw_cut(node, feature, first, std::min(end, filled_count_ - 1));
      while (filled_[first + 1] <= drawn) ++first;
      end = first + 1;
    }
    criterion_.gains({end - first, &left_rows_[first], &left_sums_[first]}, total, &gains_[first]);
    if (settings_.rules.any()) apply_rules(node, feature, first, end);
    const std::span gains(&gains_[first], end - first);
    const double top = largest_distance(gains);
    if (!SplitChoice{.gain = top, .turn = feature.turn}.beats(best)) continue;
    const std::size_t last = first + static_cast<std::size_t>(std::ranges::find(gains, top) - gains.begin());
    // With no missing value to learn from, one met later joins the larger side.
    const bool sends_missing_left = has_missing ? missing_left : 2 * left_rows_[last] >= rows;
    best = {top,
            drawn ? BinSplit::up_to(feature.index, *drawn, sends_missing_left)
                  : describe(feature, last, sends_missing_left),
            feature.position, feature.turn};
  }
}

int SplitSearch::draw_cut(const Node& node, const Feature& feature, std::size_t first,
                          std::size_t end) const {
  const Random random(settings_.seed, Purpose::random_cuts);
  const auto bins = static_cast<std::uint64_t>(filled_[end] - filled_[first]);
  return filled_[first] +
         static_cast<int>(random.below(bins, std::uint64_t{tree_} << 32 | node.path, feature.index));
}

/// The rules can only lower a gain, so the bounds on gains still hold.
void SplitSearch::apply_rules(const Node& node, const Feature& feature, std::size_t first, std::size_t end) {
  const LeafRules& rules = settings_.rules;
  const auto output_and_loss = [&](const RowTotals& side) {
    const double best = criterion_.output(side, 0);
    const double weight = criterion_.weight(side);
    return std::pair(rules.output(best, weight, node.bounds), rules.added_loss(best, weight, node.bounds));
  };
  const double before = output_and_loss(node.total).second;
  const double unit = criterion_.gain_unit();
  RowTotals left = node.total;
  RowTotals right = node.total;
  for (std::size_t i = first; i < end; ++i) {
    if (gains_[i] == 0) continue;
    left.rows = static_cast<std::int64_t>(left_rows_[i]);
    right.rows = node.total.rows - left.rows;
    for (std::size_t channel = 0; channel < left.sums.size(); ++channel) {
      left.sums[channel] = static_cast<std::int64_t>(left_sums_[channel * LeftSides::kStride + i]);
      right.sums[channel] = node.total.sums[channel] - left.sums[channel];
    }
    const auto [on_left, left_loss] = output_and_loss(left);
    const auto [on_right, right_loss] = output_and_loss(right);
    const bool is_allowed = on_left != on_right && rules.direction(feature.index) * (on_right - on_left) >= 0;
    gains_[i] =
        is_allowed ? std::max(0.0, gains_[i] - std::max(0.0, left_loss + right_loss - before) / unit) : 0;
  }
}

}  // namespace wearcast::trees
