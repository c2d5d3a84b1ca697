// The two checks that are ridge regressions: of a signal on its own past, and on the other signals.
#include <cmath>

#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kLags = HealthySample::kLags;
/// For each row, of standardised signals.
constexpr double kPenalty = 1e-3;

/// The Cholesky factor of the penalised Gram matrix of `inputs`, which have a row for each example.
numeric::Square ridge_factor(numeric::MatrixView<const double> inputs, double penalty = kPenalty) {
  numeric::Square gram(inputs.columns);
  multiply(inputs.transposed(), inputs, gram.view());
  return numeric::shifted_cholesky(gram.size, [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(gram.row(row).subspan(row), values.begin());
    values[0] += penalty * static_cast<double>(inputs.rows);
  });
}

std::vector<double> solve_ridge(const numeric::Square& upper, std::span<const double> cross) {
  return numeric::solve(upper, numeric::solve_transposed(upper, cross));
}

/// The ridge regression of each column on the others.
struct MutualFits {
  /// For each column, the weights of all columns that give its error.
  std::vector<std::vector<double>> weights;
  /// The share of each column's sum of squares that is left.
  std::vector<double> unexplained;

  MutualFits(numeric::MatrixView<const double> inputs, double penalty) {
    const numeric::Square upper = ridge_factor(inputs, penalty);
    for (std::size_t k = 0; k < inputs.columns; ++k) {
      // They are a row of the inverse, over its diagonal element.
      std::vector<double> unit(inputs.columns);
      unit[k] = 1;
      std::vector<double>& own = weights.emplace_back(solve_ridge(upper, unit));
      const double diagonal = own[k];
      for (double& weight : own) weight /= diagonal;
      const double squares =
          lane_sum(inputs.rows, [&](std::size_t row) { return inputs(row, k) * inputs(row, k); });
      unexplained.push_back(squares > 0 ? 1 / (diagonal * squares) : 1);
    }
  }
};

/// Those that recur, and those whose changes over a few steps follow from the others' changes. The levels of
/// signals that drift often seem related when they are not, but their changes do not.
std::vector<std::size_t> signals_to_relate(const HealthySample& sample, std::size_t signals) {
  const std::size_t rows = sample.rows();
  const auto count = static_cast<double>(rows);
  Buffer<double> changes(rows * signals);
  for (std::size_t signal = 0; signal < signals; ++signal) {
    const auto change = [&](std::size_t row) {
      return sample.at(row, 0, signal) - sample.at(row, kLags, signal);
    };
    const double mean = lane_sum(rows, change) / count;
    const double spread = std::sqrt(
        lane_sum(rows, [&](std::size_t row) { return (change(row) - mean) * (change(row) - mean); }) / count);
    for (std::size_t row = 0; row < rows; ++row)
      changes[row * signals + signal] = spread > 1e-6 ? (change(row) - mean) / spread : 0;
  }
  // Each input explains one row's share by chance.
  const double left_by_chance = 1 - static_cast<double>(signals) / count;
  const std::vector<double> unexplained =
      rows > 2 * signals ? MutualFits({changes.data(), rows, signals}, kPenalty).unexplained
                         : std::vector(signals, 1.0);
  std::vector<std::size_t> related;
  for (std::size_t signal = 0; signal < signals; ++signal) {
    if (sample.habits(signal).recurs || unexplained[signal] < left_by_chance / 2) related.push_back(signal);
  }
  return related;
}

class CourseCheck final : public Check {
 public:
  /// The signals' constants, and then their weights for each lag.
  CourseCheck(std::vector<double> weights, SignalScaling scaling)
      : weights_(std::move(weights)), scaling_(std::move(scaling)) {}

  std::size_t reach() const override { return kLags; }
  Buffer<double> errors(const Design& design) const override {
    const std::size_t signals = scaling_.signals();
    Buffer<double> errors(design.windows.size() * signals, 0.0);
    for (std::size_t row = 0; row < design.windows.size(); ++row) {
      const RowWindow& window = design.windows[row];
      if (window.length() <= kLags) continue;
      double* error = &errors[row * signals];
      for (std::size_t signal = 0; signal < signals; ++signal)
        error[signal] = scaling_(*design.steps, window.last, signal) - weights_[signal];
      for (std::size_t lag = 1; lag <= kLags; ++lag) {
        const double* weights = &weights_[lag * signals];
        const std::size_t step = window.last - lag;
        for (std::size_t signal = 0; signal < signals; ++signal)
          error[signal] -= weights[signal] * scaling_(*design.steps, step, signal);
      }
    }
    return errors;
  }
  void save(Json& json) const override { json["weights"] = weights_; }

 private:
  std::vector<double> weights_;
  SignalScaling scaling_;
};

class RelationCheck final : public Check {
 public:
  /// The errors of the `judged` signals are the `inputs` and a constant, times the matrix of `weights`.
  RelationCheck(std::vector<std::size_t> inputs, std::vector<std::size_t> judged, std::vector<double> weights,
                SignalScaling scaling)
      : inputs_(std::move(inputs)),
        judged_(std::move(judged)),
        weights_(std::move(weights)),
        scaling_(std::move(scaling)) {}

  std::size_t reach() const override { return 0; }
  Buffer<double> errors(const Design& design) const override {
    const std::size_t rows = design.windows.size();
    Buffer<double> inputs(rows * (inputs_.size() + 1));
    double* input = inputs.data();
    for (const RowWindow& window : design.windows) {
      for (const std::size_t signal : inputs_) *input++ = scaling_(*design.steps, window.last, signal);
      *input++ = 1;
    }
    const numeric::MatrixView<const double> by_signal{weights_.data(), judged_.size(), inputs_.size() + 1};
    Buffer<double> found(rows * judged_.size());
    numeric::multiply({inputs.data(), rows, inputs_.size() + 1}, by_signal.transposed(),
                      numeric::MatrixView<double>{found.data(), rows, judged_.size()});
    Buffer<double> errors(rows * scaling_.signals(), 0.0);
    for (std::size_t row = 0; row < rows; ++row) {
      for (std::size_t k = 0; k < judged_.size(); ++k)
        errors[row * scaling_.signals() + judged_[k]] = found[row * judged_.size() + k];
    }
    return errors;
  }
  void save(Json& json) const override {
    json.update({{"inputs", inputs_}, {"judged", judged_}, {"weights", weights_}});
  }

 private:
  std::vector<std::size_t> inputs_;
  std::vector<std::size_t> judged_;
  std::vector<double> weights_;
  SignalScaling scaling_;
};

}  // namespace

std::unique_ptr<Check> fit_course_check(const HealthySample& sample, const SignalScaling& scaling) {
  std::vector<double> weights(scaling.signals() * (kLags + 1));
  Buffer<double> inputs(sample.rows() * (kLags + 1), 1.0);
  for (std::size_t signal = 0; signal < scaling.signals(); ++signal) {
    std::vector<double> cross(kLags + 1);
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      const std::span<double> own(&inputs[row * (kLags + 1)], kLags + 1);
      for (std::size_t lag = 1; lag <= kLags; ++lag) own[lag] = sample.at(row, lag, signal);
      numeric::add_scaled(cross, sample.at(row, 0, signal), own);
    }
    const std::vector<double> fitted =
        solve_ridge(ridge_factor({inputs.data(), sample.rows(), kLags + 1}), cross);
    for (std::size_t lag = 0; lag <= kLags; ++lag) weights[lag * scaling.signals() + signal] = fitted[lag];
  }
  return std::make_unique<CourseCheck>(std::move(weights), scaling);
}

std::unique_ptr<Check> load_course_check(const Json& json, const SignalScaling& scaling) {
  return std::make_unique<CourseCheck>(
      saved::list_at(json, "weights", scaling.signals() * (kLags + 1)).get<std::vector<double>>(), scaling);
}

std::unique_ptr<Check> fit_relation_check(const HealthySample& sample, const SignalScaling& scaling) {
  constexpr double kMostUnexplained = 0.25;
  const std::vector<std::size_t> signals = signals_to_relate(sample, scaling.signals());
  const std::size_t width = signals.size() + 1;
  if (signals.size() < 2) return nullptr;
  Buffer<double> inputs(sample.rows() * width, 1.0);
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    for (std::size_t k = 0; k < signals.size(); ++k) inputs[row * width + k] = sample.at(row, 0, signals[k]);
  }
  // With many signals to a row, a weak penalty would let the fit explain noise.
  const double crowding = static_cast<double>(signals.size()) / static_cast<double>(sample.rows());
  const MutualFits fits({inputs.data(), sample.rows(), width},
                        std::clamp(0.3 * crowding * crowding, kPenalty, 0.1));
  std::vector<std::size_t> judged;
  std::vector<double> weights;
  for (std::size_t k = 0; k < signals.size(); ++k) {
    if (fits.unexplained[k] > kMostUnexplained) continue;
    judged.push_back(signals[k]);
    weights.insert(weights.end(), fits.weights[k].begin(), fits.weights[k].end());
  }
  if (judged.empty()) return nullptr;
  return std::make_unique<RelationCheck>(signals, std::move(judged), std::move(weights), scaling);
}

std::unique_ptr<Check> load_relation_check(const Json& json, const SignalScaling& scaling) {
  std::vector<std::size_t> inputs = read_signals(json, "inputs", scaling);
  std::vector<std::size_t> judged = read_signals(json, "judged", scaling);
  auto weights =
      saved::list_at(json, "weights", (inputs.size() + 1) * judged.size()).get<std::vector<double>>();
  return std::make_unique<RelationCheck>(std::move(inputs), std::move(judged), std::move(weights), scaling);
}

}  // namespace wearcast::detectors
