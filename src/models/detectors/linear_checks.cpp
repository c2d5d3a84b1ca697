// The two checks that are ridge regressions: of a signal on its own past, and on the other signals.
#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kLags = HealthySample::kLags;
/// For each row, of standardised signals.
constexpr double kPenalty = 1e-3;

/// The Cholesky factor of the penalised Gram matrix of `inputs`, which have a row for each example.
numeric::Square ridge_factor(numeric::MatrixView<const double> inputs) {
  numeric::Square gram(inputs.columns);
  multiply(inputs.transposed(), inputs, gram.view());
  return numeric::shifted_cholesky(gram.size, [&](std::size_t row, std::span<double> values) {
    std::ranges::copy(gram.row(row).subspan(row), values.begin());
    values[0] += kPenalty * static_cast<double>(inputs.rows);
  });
}

std::vector<double> solve_ridge(const numeric::Square& upper, std::span<const double> cross) {
  return numeric::solve(upper, numeric::solve_transposed(upper, cross));
}

class CourseCheck final : public Check {
 public:
  /// For each signal, a constant and then a weight for each lag.
  CourseCheck(std::vector<double> weights, SignalScaling scaling)
      : weights_(std::move(weights)), scaling_(std::move(scaling)) {}

  std::size_t reach() const override { return kLags; }
  Buffer<double> errors(const Design& design) const override {
    const std::size_t signals = scaling_.signals();
    Buffer<double> errors(design.windows.size() * signals);
    double* error = errors.data();
    for (const RowWindow& window : design.windows) {
      for (std::size_t signal = 0; signal < signals; ++signal, ++error) {
        const double* weights = &weights_[signal * (kLags + 1)];
        *error = scaling_(*design.steps, window.last, signal) - weights[0];
        for (std::size_t lag = 1; lag <= kLags; ++lag)
          *error -= weights[lag] * scaling_(*design.steps, window.before(lag), signal);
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
    Buffer<double> inputs;
    for (const RowWindow& window : design.windows) {
      for (const std::size_t signal : inputs_) inputs.push_back(scaling_(*design.steps, window.last, signal));
      inputs.push_back(1);
    }
    const numeric::MatrixView<const double> by_signal{weights_.data(), judged_.size(), inputs_.size() + 1};
    Buffer<double> found(rows * judged_.size());
    numeric::multiply({inputs.data(), rows, inputs_.size() + 1}, by_signal.transposed(),
                      numeric::MatrixView<double>{found.data(), rows, judged_.size()});
    Buffer<double> errors(rows * scaling_.signals(), 0.0);
    for (std::size_t i = 0; i < found.size(); ++i)
      errors[i / judged_.size() * scaling_.signals() + judged_[i % judged_.size()]] = found[i];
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
  std::vector<double> weights;
  Buffer<double> inputs(sample.rows() * (kLags + 1), 1.0);
  for (std::size_t signal = 0; signal < scaling.signals(); ++signal) {
    std::vector<double> cross(kLags + 1);
    for (std::size_t row = 0; row < sample.rows(); ++row) {
      const std::span<double> own(&inputs[row * (kLags + 1)], kLags + 1);
      for (std::size_t lag = 1; lag <= kLags; ++lag) own[lag] = sample.at(row, lag, signal);
      numeric::add_scaled(cross, sample.at(row, 0, signal), own);
    }
    std::ranges::copy(solve_ridge(ridge_factor({inputs.data(), sample.rows(), kLags + 1}), cross),
                      std::back_inserter(weights));
  }
  return std::make_unique<CourseCheck>(std::move(weights), scaling);
}

std::unique_ptr<Check> load_course_check(const Json& json, const SignalScaling& scaling) {
  return std::make_unique<CourseCheck>(
      saved::list_at(json, "weights", scaling.signals() * (kLags + 1)).get<std::vector<double>>(), scaling);
}

std::unique_ptr<Check> fit_relation_check(const HealthySample& sample, const SignalScaling& scaling) {
  // With fewer rows, the fit would explain noise.
  constexpr std::size_t kRowsPerSignal = 10;
  constexpr double kMostUnexplained = 0.25;
  const std::vector<std::size_t> signals = sample.recurring_signals();
  const std::size_t width = signals.size() + 1;
  if (signals.size() < 2 || sample.rows() < kRowsPerSignal * signals.size()) return nullptr;
  Buffer<double> inputs(sample.rows() * width, 1.0);
  for (std::size_t row = 0; row < sample.rows(); ++row) {
    for (std::size_t k = 0; k < signals.size(); ++k) inputs[row * width + k] = sample.at(row, 0, signals[k]);
  }
  const numeric::Square upper = ridge_factor({inputs.data(), sample.rows(), width});
  std::vector<std::size_t> judged;
  std::vector<double> weights;
  for (std::size_t k = 0; k < signals.size(); ++k) {
    // A row of the inverse, over its diagonal element, gives the error of that signal's regression on the
    // others.
    std::vector<double> unit(width);
    unit[k] = 1;
    const std::vector<double> of_inverse = solve_ridge(upper, unit);
    const double squares = lane_sum(
        sample.rows(), [&](std::size_t row) { return inputs[row * width + k] * inputs[row * width + k]; });
    if (1 / of_inverse[k] > kMostUnexplained * squares) continue;
    judged.push_back(signals[k]);
    for (const double value : of_inverse) weights.push_back(value / of_inverse[k]);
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
