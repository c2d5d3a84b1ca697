#include "conditions/regression.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>

#include "wearcast/numeric/dense.hpp"

namespace wearcast::adjusting {
namespace {

using numeric::Square;
using Weights = std::vector<double>;

constexpr std::size_t kFolds = 5;
/// The fold of the rows that are never held out.
constexpr std::size_t kAlwaysFitted = kFolds;
constexpr std::size_t kStretchRows = 16;
/// What the means of stretches count, beside the differences within them.
constexpr double kWeightOfMeans = 0.01;
/// A further stage must cut the held-out squared error by this share.
constexpr double kLeastGain = 0.002;

/// A few neighbouring rows of one tool, which have about the same wear.
struct Stretch {
  RowRange rows;
  std::size_t fold;
};

/// Each fold holds whole tools.
std::vector<Stretch> stretches_of(std::span<const double> tools) {
  std::vector<Stretch> stretches;
  std::size_t tool = 0;
  for (std::size_t row = 0; row < tools.size(); ++row) {
    const bool starts_tool = row > 0 && tools[row] != tools[row - 1];
    tool += starts_tool ? 1 : 0;
    if (row == 0 || starts_tool || stretches.back().rows.count == kStretchRows)
      stretches.push_back({{row, 0}, tool % kFolds});
    ++stretches.back().rows.count;
  }
  return stretches;
}

/// A level that only one fold has cannot be predicted from the others, and its errors would hide all else.
void keep_rare_levels_in(std::span<const Point> points, std::vector<Stretch>& stretches) {
  std::map<std::pair<std::size_t, std::size_t>, unsigned> folds_with;
  const auto for_each_level = [&](const Stretch& stretch, auto visit) {
    for (const Point& point : points.subspan(stretch.rows.first, stretch.rows.count)) {
      for (std::size_t factor = 0; factor < kMostConditions; ++factor)
        visit(folds_with[{factor, point.levels[factor]}]);
    }
  };
  for (const Stretch& stretch : stretches)
    for_each_level(stretch, [&](unsigned& folds) { folds |= 1U << stretch.fold; });
  for (Stretch& stretch : stretches) {
    for_each_level(stretch, [&](unsigned folds) {
      if (std::has_single_bit(folds)) stretch.fold = kAlwaysFitted;
    });
  }
}

/// Folds hold whole tools, unless those are too few, or have levels of their own so that little could be held
/// out. The stretches then take turns.
std::vector<Stretch> make_folds(const Observations& observations) {
  std::vector<Stretch> stretches = stretches_of(observations.tools);
  const bool has_enough_tools = std::ranges::count(stretches, kFolds - 1, &Stretch::fold) > 0;
  keep_rare_levels_in(observations.points, stretches);
  if (has_enough_tools &&
      2 * std::ranges::count(stretches, kAlwaysFitted, &Stretch::fold) <= std::ssize(stretches))
    return stretches;
  for (std::size_t i = 0; i < stretches.size(); ++i) stretches[i].fold = i % kFolds;
  keep_rare_levels_in(observations.points, stretches);
  return stretches;
}

/// The sums of products of some vectors' elements.
class ProductSums {
 public:
  explicit ProductSums(std::size_t width) : sums_(width) {}

  void add(std::span<const double> vector) {
    constexpr std::size_t kBatch = 256;
    waiting_.insert(waiting_.end(), vector.begin(), vector.end());
    if (waiting_.size() == kBatch * sums_.size) add_waiting();
  }

  Square finish() {
    if (!waiting_.empty()) add_waiting();
    for (std::size_t i = 0; i < sums_.size; ++i) {
      for (std::size_t j = 0; j < i; ++j) sums_(i, j) = sums_(j, i);
    }
    return std::move(sums_);
  }

 private:
  void add_waiting() {
    const numeric::MatrixView<const double> rows{waiting_.data(), waiting_.size() / sums_.size, sums_.size};
    numeric::multiply(rows.transposed(), rows, sums_.view(), numeric::Update::add, numeric::Part::upper);
    waiting_.clear();
  }

  Square sums_;
  std::vector<double> waiting_;
};

/// Every fit below needs only the sums of products of the functions and the targets, in that order.
class Regression {
 public:
  Regression(const Basis& basis, const Observations& observations,
             std::span<const std::vector<double>> targets, std::size_t degree)
      : targets_(targets.size()), rounding_(1e-12 * static_cast<double>(observations.points.size())) {
    for (const Basis::Stage& stage : basis.stages()) {
      if (stage.degree > degree) break;
      ends_.push_back(stage.end);
      penalties_.resize(stage.end, penalty_of(stage));
    }
    const std::vector<Stretch> stretches = make_folds(observations);
    for (std::size_t fold = 0; fold <= kAlwaysFitted; ++fold)
      sum_fold(basis, observations.points, targets, stretches, fold);
  }

  /// Wear and the differences between tools change little within a stretch. A fit to the differences within
  /// stretches is therefore right even if worn tools are run more gently. But it fails if the conditions
  /// change slowly and are measured with noise, which shows in errors far above those of the plain fit.
  std::vector<Weights> best() const {
    std::vector<Weights> weights = fit(kWeightOfMeans);
    const std::vector<Weights> plain = fit(1);
    const Square all = sum_of(of_rows_);
    for (std::size_t target = 0; target < targets_; ++target) {
      if (squared_error(all, target, weights[target]) >
          2 * squared_error(all, target, plain[target]) + rounding_)
        weights[target] = plain[target];
    }
    return weights;
  }

 private:
  /// A ridge penalty, in rows. It settles functions that repeat others, and keeps the polynomial of a rare
  /// level near the shared one.
  static double penalty_of(const Basis::Stage& stage) {
    if (stage.kind == Basis::Stage::Kind::knots) return 1e-4;
    return stage.kind == Basis::Stage::Kind::by_level && stage.degree > 0 ? 1e-2 : 1e-8;
  }

  static Square sum_of(std::span<const Square> folds) {
    Square sum(folds[0].size);
    for (const Square& fold : folds) numeric::add_scaled(sum.values, 1, fold.values);
    return sum;
  }

  std::size_t functions() const { return ends_.back(); }

  void sum_fold(const Basis& basis, std::span<const Point> points,
                std::span<const std::vector<double>> targets, std::span<const Stretch> stretches,
                std::size_t fold) {
    const std::size_t width = functions() + targets_;
    ProductSums of_rows(width);
    ProductSums of_means(width);
    std::vector<Basis::Value> values;
    std::vector<double> own;
    std::vector<double> scaled_mean;
    for (const auto& [rows, own_fold] : stretches) {
      if (own_fold != fold) continue;
      scaled_mean.assign(width, 0);
      for (std::size_t row = rows.first; row < rows.first + rows.count; ++row) {
        basis.evaluate(points[row], functions(), values);
        own.assign(functions(), 0);
        for (const auto& [position, value] : values) own[position] = value;
        for (const std::vector<double>& target : targets) own.push_back(target[row]);
        of_rows.add(own);
        numeric::add_scaled(scaled_mean, 1 / std::sqrt(static_cast<double>(rows.count)), own);
      }
      of_means.add(scaled_mean);
    }
    of_rows_.push_back(of_rows.finish());
    of_means_.push_back(of_means.finish());
  }

  double squared_error(const Square& sums, std::size_t target, std::span<const double> weights) const {
    const std::size_t own = functions() + target;
    double error = sums(own, own);
    for (std::size_t i = 0; i < weights.size(); ++i)
      error += weights[i] * (numeric::dot(sums.row(i).first(weights.size()), weights) - 2 * sums(own, i));
    return error;
  }

  /// Calls `visit(target, stage, weights)` for the stages that `is_wanted(target, stage)`. One factorisation
  /// serves them all, since the Cholesky factor of the first functions is a corner of the whole one.
  template <class IsWanted, class Visit>
  void solve(const Square& sums, IsWanted is_wanted, Visit visit) const {
    const Square upper =
        numeric::shifted_cholesky(functions(), [&](std::size_t row, std::span<double> values) {
          std::ranges::copy(sums.row(row).subspan(row, values.size()), values.begin());
          values[0] += penalties_[row];
        });
    for (std::size_t target = 0; target < targets_; ++target) {
      Weights halfway = numeric::solve_transposed(upper, sums.row(functions() + target).first(functions()));
      for (std::size_t stage = ends_.size(); stage-- > 0;) {
        std::ranges::fill(std::span(halfway).subspan(ends_[stage]), 0);
        if (!is_wanted(target, stage)) continue;
        Weights weights = numeric::solve(upper, halfway);
        weights.resize(ends_[stage]);
        visit(target, stage, weights);
      }
    }
  }

  /// Cross-validation chooses each target's last stage.
  std::vector<Weights> fit(double weight_of_means) const {
    std::vector<Square> folds = of_rows_;
    for (std::size_t fold = 0; fold < folds.size(); ++fold)
      numeric::add_scaled(folds[fold].values, weight_of_means - 1, of_means_[fold].values);
    const Square all = sum_of(folds);
    std::vector errors(targets_, std::vector<double>(ends_.size()));
    for (const Square& held_out : std::span(folds).first(kFolds)) {
      Square others = all;
      numeric::add_scaled(others.values, -1, held_out.values);
      solve(
          others, [](std::size_t /*target*/, std::size_t /*stage*/) { return true; },
          [&](std::size_t target, std::size_t stage, const Weights& weights) {
            errors[target][stage] += squared_error(held_out, target, weights);
          });
    }
    std::vector<Weights> chosen(targets_);
    solve(
        all, [&](std::size_t target, std::size_t stage) { return stage == best_stage(errors[target]); },
        [&](std::size_t target, std::size_t /*stage*/, const Weights& weights) { chosen[target] = weights; });
    return chosen;
  }

  std::size_t best_stage(std::span<const double> errors) const {
    std::size_t best = 0;
    for (std::size_t stage = 1; stage < errors.size(); ++stage) {
      if (errors[stage] < (1 - kLeastGain) * errors[best] - rounding_) best = stage;
    }
    return best;
  }

  std::size_t targets_;
  /// Squared errors that differ by less are equal, for targets of about unit size.
  double rounding_;
  /// By stage, the number of functions so far.
  std::vector<std::size_t> ends_;
  std::vector<double> penalties_;
  // By fold: the sums over the rows, and the part of them that is due to the means of stretches.
  std::vector<Square> of_rows_;
  std::vector<Square> of_means_;
};

}  // namespace

std::vector<std::vector<double>> regress(const Basis& basis, const Observations& observations,
                                         std::span<const std::vector<double>> targets, std::size_t degree) {
  return Regression(basis, observations, targets, degree).best();
}

}  // namespace wearcast::adjusting
