#include "linear/inference.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "wearcast/core/special.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast::linear {
namespace {

/// Adds up the squares of changes to the estimates that users see.
class Variances {
 public:
  Variances(const Columns& columns, const Estimate& estimate)
      : columns_(columns), estimate_(estimate), origins_(columns.size()), squares_(columns.size()) {
    for (std::size_t j = 1; j < columns.label(); ++j)
      origins_[j] = columns[j].factor * (columns[j].centre + feature_of(j).offset * feature_of(j).factor);
    // The model file would grow with the square of more.
    constexpr std::size_t kMostCovariedFeatures = 200;
    const std::size_t features = columns.design().features.size();
    if (estimate.scale_slope && features <= kMostCovariedFeatures) products_ = Square(features + 2);
  }

  /// `step` is a change of the coefficients.
  void add(std::span<const double> step) {
    std::vector<double> change(step.begin(), step.end());
    estimate_.to_predictor(change);
    change[0] -= dot(change, origins_);
    for (std::size_t j = 0; j < change.size(); ++j) squares_[j] += change[j] * change[j];
    if (products_.size == 0) return;
    std::vector<double> all(products_.size);
    all.front() = change.front();
    all.back() = change.back();
    for (std::size_t j = 1; j < columns_.label(); ++j)
      all[columns_.feature(j) + 1] = change[j] * columns_[j].factor * feature_of(j).factor;
    for (std::size_t j = 0; j < all.size(); ++j) add_scaled(products_.row(j), all[j], all);
  }

  std::vector<double> covariances(double factor) const {
    std::vector<double> all(products_.values.size());
    add_scaled(all, factor, products_.values);
    return all;
  }

  /// The standard errors, in the order of `Inference`.
  std::vector<double> errors(double factor) const {
    const auto error = [&](std::size_t j) {
      return estimate_.curvature.is_left_out(j) ? kMissing : std::sqrt(squares_[j] * factor);
    };
    std::vector<double> all(columns_.design().features.size() + 1, kMissing);
    all[0] = error(0);
    for (std::size_t j = 1; j < columns_.label(); ++j)
      all[columns_.feature(j) + 1] = error(j) * columns_[j].factor * feature_of(j).factor;
    if (estimate_.scale_slope) all.push_back(error(columns_.label()));
    return all;
  }

 private:
  const Feature& feature_of(std::size_t column) const {
    return columns_.design().features[columns_.feature(column)];
  }

  const Columns& columns_;
  const Estimate& estimate_;
  /// Minus each column's value where its feature is 0.
  std::vector<double> origins_;
  std::vector<double> squares_;
  Square products_;
};

/// Each row's part of the gradient, in units of their total size.
struct Scores {
  Buffer<double> slopes;
  double unit = 1;
};

Scores row_scores(const Columns& columns, const Estimate& estimate) {
  Scores scores{Buffer<double>(columns.rows().size())};
  ExactSum total;
  columns.for_each_term(
      estimate.loss, estimate.coefficients, [&](const Block& block, std::span<RowTerms> terms) {
        const RowRange rows = block.rows;
        std::copy_n(terms[0].slopes.begin(), rows.count, &scores.slopes[rows.first]);
        total.add(lane_sum(rows.count, [&](std::size_t i) { return std::abs(terms[0].slopes[i]); }));
      });
  scores.unit = columns.comm().sum(total);
  if (estimate.scale_slope) {
    scores.unit += columns.sum([&](std::size_t row) { return std::abs(estimate.scale_slope(row)); });
  }
  if (scores.unit == 0) scores.unit = 1;
  return scores;
}

/// The gradients of the `wanted` clusters, one after another and by slot.
FixedPointSums cluster_scores(const Columns& columns, const Estimate& estimate, const Scores& scores,
                              const Column& clusters, RowRange wanted) {
  RowMask rows = columns.rows();
  const auto position = [&](std::size_t row) {
    return static_cast<std::size_t>(clusters.values[row]) - wanted.first;
  };
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = rows[row] != 0 && position(row) < wanted.count;
  const std::size_t slots = columns.layout().slot_count();
  FixedPointSums sums(wanted.count * slots);
  const OptionalColumn& weights = columns.weights();
  columns.for_each_block(rows, [&](const Block& block) {
    const RowRange range = block.rows;
    const std::size_t label = block.dense.rows - 1;
    for (std::size_t i = 0, end = 1; i < range.count; i = end++) {
      const std::size_t row = range.first + i;
      if (rows[row] == 0) continue;
      while (end < range.count && rows[range.first + end] != 0 &&
             clusters.values[range.first + end] == clusters.values[row])
        ++end;
      const std::size_t first = position(row) * slots;
      const std::span<const double> slopes(&scores.slopes[row], end - i);
      for (std::size_t j = 0; j <= label; ++j) {
        double sum =
            slopes.size() == 1 ? slopes[0] * block.dense(j, i) : dot(slopes, {&block.dense(j, i), end - i});
        for (std::size_t k = row; j == label && estimate.scale_slope && k < range.first + end; ++k)
          sum += estimate.scale_slope(k) * (weights ? (*weights)[k] : 1);
        sums.add(first + j, sum / scores.unit);
      }
      for (const SparseRows& category : block.sparse) {
        for (std::size_t k = i; k < end; ++k)
          sums.add(first + block.dense.rows + category.slots[k],
                   category.values[k] * slopes[k - i] / scores.unit);
      }
    }
  });
  sums.reduce(columns.comm());
  return sums;
}

/// The sandwich needs a term to occur in several clusters. One cluster's residuals add up to 0 along a term
/// of its own, which would look like certainty.
void drop_single_cluster_terms(const Columns& columns, const Column& clusters, Inference& inference) {
  const std::vector<Feature>& features = columns.design().features;
  // For each feature, its least cluster and minus its largest.
  std::vector<double> ends(2 * features.size(), std::numeric_limits<double>::infinity());
  for (const FeatureRun& run : columns.runs()) {
    const Feature& first = features[run.first()];
    for (std::size_t row = 0; first.indicates && row < columns.rows().size(); ++row) {
      if (columns.rows()[row] == 0) continue;
      const std::size_t position = run.size() > 1                         ? run.at(row).position
                                   : first.source[row] == first.indicates ? 0
                                                                          : run.none();
      if (position >= run.size()) continue;
      const std::size_t j = run.first() + position;
      ends[2 * j] = std::min(ends[2 * j], clusters.values[row]);
      ends[2 * j + 1] = std::min(ends[2 * j + 1], -clusters.values[row]);
    }
  }
  columns.comm().min(ends);
  for (std::size_t i = 0; i <= features.size(); ++i) {
    const bool has_one_cluster = i > 0 && ends[2 * i - 2] == -ends[2 * i - 1];
    if (has_one_cluster || inference.clustered_errors[i] < 1e-6 * inference.errors[i])
      inference.clustered_errors[i] = kMissing;
  }
}

/// `steps` are the curvature's unit steps.
void add_clustered(const Columns& columns, const Estimate& estimate, const Square& steps,
                   const Column& clusters, Inference& inference) {
  const auto sizes = count_codes(columns.comm(), clusters.values, columns.rows(), clusters.levels.size());
  inference.clusters = std::ssize(sizes) - std::ranges::count(sizes, 0);
  if (inference.clusters < 2) return;
  const Scores scores = row_scores(columns, estimate);
  Variances variances(columns, estimate);
  // Very many clusters take several passes, so that memory stays bounded.
  const std::size_t size = columns.size();
  std::vector<double> by_slot(columns.layout().slot_count());
  const std::size_t per_pass = (std::size_t{1} << 22) / by_slot.size();
  for (std::size_t first = 0; first < sizes.size(); first += per_pass) {
    const RowRange wanted{first, std::min(per_pass, sizes.size() - first)};
    const FixedPointSums sums = cluster_scores(columns, estimate, scores, clusters, wanted);
    // A row for each cluster: its gradient, and later the change of the coefficients that this calls for.
    Buffer<double> memory(2 * wanted.count * size);
    const MatrixView<double> changes{memory.data(), wanted.count, size};
    const MatrixView<double> whitened{&memory[wanted.count * size], wanted.count, size};
    for (std::size_t cluster = 0; cluster < wanted.count; ++cluster) {
      for (std::size_t j = 0; j < by_slot.size(); ++j)
        by_slot[j] = sums.value(cluster * by_slot.size() + j) * scores.unit;
      columns.layout().from_slots(by_slot, {&changes(cluster, 0), size});
    }
    multiply(changes.read_only(), steps.view().transposed(), whitened);
    multiply(whitened.read_only(), steps.view(), changes);
    for (std::size_t cluster = 0; cluster < wanted.count; ++cluster)
      variances.add({&changes(cluster, 0), size});
  }
  const auto count = static_cast<double>(inference.clusters);
  inference.clustered_errors = variances.errors(estimate.adjustment * count / (count - 1));
  drop_single_cluster_terms(columns, clusters, inference);
  inference.covariances = variances.covariances(estimate.adjustment * count / (count - 1));
  if (std::ranges::count_if(inference.clustered_errors, is_missing) >
      std::ranges::count_if(inference.errors, is_missing))
    inference.covariances.clear();
}

}  // namespace

Inference infer(const Columns& columns, const Estimate& estimate) {
  Variances variances(columns, estimate);
  const Square steps = estimate.steps ? *estimate.steps : estimate.curvature.unit_steps();
  for (std::size_t j = 0; j < steps.size; ++j) variances.add(steps.row(j));
  Inference inference{.errors = variances.errors(estimate.dispersion),
                      .covariances = variances.covariances(estimate.dispersion)};
  const Examples& examples = columns.examples();
  if (examples.has_groups && examples.tools != nullptr)
    add_clustered(columns, estimate, steps, *examples.tools, inference);
  return inference;
}

double rank_of(const Columns& columns, const Whitening& whitening) {
  return static_cast<double>(columns.label() - whitening.dependent().size() -
                             (columns.has_intercept() ? 0 : 1));
}

void add_statistics(LinearFit& fit, std::initializer_list<std::pair<const char*, double>> statistics) {
  for (const auto& [name, value] : statistics) {
    if (std::isfinite(value)) fit.statistics.emplace_back(name, value);
  }
}

double gaussian_aic(const Columns& columns, double deviance) {
  const OptionalColumn& weights = columns.weights();
  const auto rows = static_cast<double>(columns.row_count());
  const auto log_weight = [&](std::size_t row) { return portable_log(weights.value()[row]); };
  const double log_weights = weights ? weighted_sum(columns.comm(), columns.rows(), {}, log_weight) : 0;
  return rows * (2 * kHalfLogTwoPi + portable_log(deviance / rows) + 1) + 2 - log_weights;
}

}  // namespace wearcast::linear
