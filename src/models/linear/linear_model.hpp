#pragma once

#include "linear/linear_fit.hpp"
#include "linear/settings.hpp"

namespace wearcast::linear {

/// Predicts the linear predictor itself. Models with a link derive from it.
class LinearModel : public Model {
 public:
  /// `target` becomes `ModelDetails::coefficient_target`.
  LinearModel(LinearFit fit, const LinearSettings& settings, std::string target = {})
      : fit_(std::move(fit)), settings_(settings), target_(std::move(target)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override;
  void save(Json& json) const override;
  bool converged() const override { return fit_.converged; }
  bool uses_feature(std::size_t position) const override;
  std::string why_constant(std::int64_t rows) const override;
  void describe(const ModelContext& context, Json& description) const override;
  ModelSummary summary(const Json& description) const override;
  ModelDetails details() const override;

 protected:
  const LinearFit& fit() const { return fit_; }

 private:
  LinearFit fit_;
  LinearSettings settings_;
  std::string target_;
};

/// What a learner expects to find in a saved fit.
struct SavedLayout {
  std::size_t predictors = 1;
  bool has_scale = false;
  /// If so, the scale is positive, and its log has a standard error.
  bool models_lives = false;
};

/// Reads what `LinearModel::save` wrote.
LinearFit load_fit(const Json& json, const ModelContext& context, const SavedLayout& layout = {});

/// What the learners of linear models share. `Settings` derives from `LinearSettings`.
template <class Settings>
class LinearLearner : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }
  void settle(const ProblemFacts& problem) override {
    if (!problem.intercept) settings_.fit_intercept = false;
  }
  LearnerTraits traits() const override { return {.intercept = settings_.fit_intercept}; }
  double cost() const override { return is_least_squares() ? 0 : 60; }
  double memory(const DataShape& shape) const override {
    // These sizes in bytes are from the learners' arrays and from measured peaks.
    const double per_row = is_least_squares() ? 4 : 16 + 8 * shape.outputs;
    return shape.rows_per_rank * per_row + 64 * shape.indicators * shape.indicators * shape.outputs;
  }

 protected:
  /// Least squares needs only a few passes, and hardly any memory for each row.
  virtual bool is_least_squares() const { return false; }

  Settings settings_;
};

}  // namespace wearcast::linear
