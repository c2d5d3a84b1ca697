#include "linear/working_set.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "linear/least_squares.hpp"

namespace wearcast::linear {
namespace {

/// The Gram matrix of this many columns takes about as long as the passes that would choose among them.
constexpr std::size_t kFewestNewColumns = 128;
/// Slopes change as the fit does, so features whose slope is this share of the threshold are taken in too.
constexpr double kNearThreshold = 0.8;

}  // namespace

WorkingSet::WorkingSet(const Columns& all, const LinearSettings& settings)
    : all_(all), positions_(all.size()) {
  std::iota(positions_.begin(), positions_.end(), 0);
  if (all.size() > 2 * kFewestNewColumns) {
    const Penalty penalty = Penalty::of(settings, all, spreads_of(all)).scaled(0, all[all.label()].factor);
    for (const double unit : penalty.units) thresholds_.push_back(penalty.lasso * unit);
    positions_ = {0, all.label()};
  }
  chosen_ = std::make_unique<Columns>(all.subset(positions_));
}

bool WorkingSet::grow(std::vector<double>& coefficients) {
  if (positions_.size() == all_.size()) return false;
  std::vector<double> whole(all_.size());
  for (std::size_t k = 0; k < positions_.size(); ++k) whole[positions_[k]] = coefficients[k];
  const std::vector<double> slopes =
      evaluate(all_.mean_loss(squared_loss, all_.total_weight()), whole).gradient;

  // Each other column's slope as a share of its threshold.
  std::vector<std::pair<double, std::size_t>> candidates;
  for (std::size_t j = 0; j < all_.size(); ++j) {
    if (std::abs(slopes[j]) > kNearThreshold * thresholds_[j] && !std::ranges::binary_search(positions_, j))
      candidates.emplace_back(std::abs(slopes[j]) / thresholds_[j], j);
  }
  std::ranges::sort(candidates, std::greater());
  if (candidates.empty() || candidates[0].first <= 1) return false;

  // With the set's size tripling, all earlier Gram matrices cost an eighth of the last.
  candidates.resize(std::min(candidates.size(), std::max(kFewestNewColumns, 2 * positions_.size())));
  for (const auto& candidate : candidates) positions_.push_back(candidate.second);
  std::ranges::sort(positions_);
  if (2 * positions_.size() > all_.size()) {
    positions_.resize(all_.size());
    std::iota(positions_.begin(), positions_.end(), 0);
  }
  chosen_ = std::make_unique<Columns>(all_.subset(positions_));
  coefficients.clear();
  for (const std::size_t j : positions_) coefficients.push_back(whole[j]);
  return true;
}

}  // namespace wearcast::linear
