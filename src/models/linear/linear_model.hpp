#pragma once

#include "linear/linear_fit.hpp"

namespace wearcast::linear {

/// Predicts the linear predictor itself. Models with a link derive from it.
class LinearModel : public Model {
 public:
  /// `target` becomes `ModelDetails::coefficient_target`.
  LinearModel(LinearFit fit, const LinearSettings& settings, std::string target = {})
      : fit_(std::move(fit)), settings_(settings), target_(std::move(target)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override;
  Contributions contributions(const Design& design, const ContributionRequest& request) const override;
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
  /// In a model of lives, the scale is positive, and its log has a standard error.
  bool models_lives = false;
};

/// Reads what `LinearModel::save` wrote.
LinearFit load_fit(const Json& json, const ModelContext& context, const SavedLayout& layout = {});

}  // namespace wearcast::linear
