#include "built_in.hpp"
#include "linear/linear_model.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/models/trends.hpp"

namespace wearcast {
namespace linear {
namespace {

/// Validation cannot show what a linear model does with a reading far beyond those of the validated tools.
constexpr const char* kClippedFeatures = "clip-margin=1";

template <class Settings, auto fit_with, class FittedModel>
class LinearLearner : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }
  void settle(const ProblemFacts& problem) override {
    if (!problem.intercept) settings_.fit_intercept = false;
  }
  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    Settings own = settings_;
    own.signs = monotone_directions(comm, examples, own.monotone);
    for (int& sign : own.signs) sign *= has_falling_link() ? -1 : 1;
    return std::make_unique<FittedModel>(fit_with(comm, examples, own, options), settings_);
  }
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return std::make_unique<FittedModel>(load_fit(json, context, saved_layout(context.classes.size())),
                                         settings_);
  }
  LearnerTraits traits() const override { return {.intercept = settings_.fit_intercept}; }
  double cost() const override { return is_least_squares() ? 0 : 60; }
  double memory(const DataShape& shape) const override {
    // These sizes in bytes are from the learners' arrays and from measured peaks.
    const double per_row = is_least_squares() ? 4 : 16 + 8 * shape.outputs;
    return shape.rows_per_rank * per_row + 64 * shape.indicators * shape.indicators * shape.outputs;
  }

 protected:
  virtual SavedLayout saved_layout(std::size_t /*classes*/) const { return {}; }
  virtual bool is_least_squares() const { return false; }
  virtual bool has_falling_link() const { return false; }

  Settings settings_;
};

void check_binomial_classes(std::size_t classes) {
  if (classes <= 2) return;
  throw input_error(
      "The binomial family takes two classes, and the label has {}. Use [[model logistic]], with [[family "
      "multinomial]].",
      classes);
}

class GaussianLearner final : public LinearLearner<GaussianSettings, fit_gaussian, LinearModel> {
  SavedLayout saved_layout(std::size_t /*classes*/) const override {
    return {.has_scale = !is_least_squares()};
  }
  bool is_least_squares() const override { return settings_.loss == GaussianSettings::Loss::squared; }
};

/// Predicts the mean, which is missing where the link has none.
class GlmModel final : public LinearModel {
 public:
  GlmModel(LinearFit fit, const GlmSettings& settings)
      : LinearModel(std::move(fit), settings, "linear predictor"), shape_(settings.shape()) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    Predictions means = LinearModel::predict(design, wanted);
    for (double& value : means[0]) value = shape_.mean(value);
    return means;
  }

  OutputScale contribution_scale() const override {
    if (!shape_.binomial && shape_.link_power == 1) return {};
    return {"linear predictor", [shape = shape_](double mean) { return shape.link(mean); },
            shape_.link_power < 0};
  }

  std::string range_warning(const Communicator& comm, const std::function<Design()>& design,
                            const RowMask& rows) const override {
    if (!shape_.needs_positive_predictor()) return {};
    const Buffer<double> predictors = fit().predictors[0].values(design());
    std::int64_t count = 0;
    for (std::size_t row = 0; row < rows.size(); ++row) count += predictors[row] <= 0 ? rows[row] : 0;
    count = comm.sum(count);
    if (count == 0) return {};
    return message(
        "Warning: in {} the linear predictor is not positive, where this link has no meaningful mean. Use "
        "[[link log]] to avoid this.",
        counted(count, "row"));
  }

 private:
  GlmShape shape_;
};

class GlmLearner final : public LinearLearner<GlmSettings, fit_glm, GlmModel> {
 public:
  void settle(const ProblemFacts& problem) override {
    LinearLearner::settle(problem);
    settings_.settle(problem.classes > 0);
    if (settings_.family->is_binomial) check_binomial_classes(problem.classes);
  }
  LearnerTraits traits() const override {
    LearnerTraits traits = LinearLearner::traits();
    if (settings_.family == nullptr) return traits;
    traits.label_range = settings_.label_range();
    traits.takes_classes_as_numbers = settings_.family->is_binomial;
    return traits;
  }

 private:
  bool has_falling_link() const override { return settings_.shape().link_power < 0; }
};

class LogisticModel final : public LinearModel {
 public:
  LogisticModel(LinearFit fit, const LogisticSettings& settings)
      : LinearModel(std::move(fit), settings, "log odds") {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    Predictions scores = LinearModel::predict(design, wanted);
    softmax(scores);
    if (scores.size() == 2) scores.erase(scores.begin());
    return scores;
  }
  OutputScale contribution_scale() const override { return OutputScale::log_odds(); }
};

class LogisticLearner final : public LinearLearner<LogisticSettings, fit_logistic, LogisticModel> {
 public:
  void settle(const ProblemFacts& problem) override {
    LinearLearner::settle(problem);
    if (settings_.family == Kind::automatic && problem.classes > 0)
      settings_.family = problem.classes > 2 ? Kind::multinomial : Kind::binomial;
    if (settings_.family == Kind::binomial) check_binomial_classes(problem.classes);
    if (settings_.family == Kind::multinomial && settings_.monotone != "none")
      throw input_error("[[monotone]] needs two classes, and [[family binomial]].");
  }
  LearnerTraits traits() const override {
    LearnerTraits traits = LinearLearner::traits();
    traits.takes_classes_as_numbers = settings_.family == Kind::binomial;
    return traits;
  }

 private:
  using Kind = LogisticSettings::Kind;

  SavedLayout saved_layout(std::size_t classes) const override {
    return {.predictors = settings_.family == Kind::multinomial ? classes : 1};
  }
};

/// Predicts the median life.
class AftModel final : public LinearModel {
 public:
  AftModel(LinearFit fitted, const AftSettings& settings)
      : LinearModel(std::move(fitted), settings, "log life"),
        errors_{settings.distribution, fit().scale.value_or(0)} {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    Predictions lives = LinearModel::predict(design, wanted);
    const double shift = errors_.scale * quantile_of(errors_.distribution, 0.5);
    for (double& log_life : lives[0]) log_life += shift;
    exp_in_place(lives[0]);
    return lives;
  }
  Contributions contributions(const Design& design, const ContributionRequest& request) const override {
    Contributions found = LinearModel::contributions(design, request);
    for (double& base : found.base) base += errors_.scale * quantile_of(errors_.distribution, 0.5);
    return found;
  }
  OutputScale contribution_scale() const override { return OutputScale::log_life(); }
  std::optional<LifeErrors> life_errors() const override { return errors_; }

  /// By the delta method, as R's predict.survreg.
  std::optional<Buffer<double>> log_life_errors(const Design& design, double z) const override {
    const std::optional<Inference>& inference = fit().inference;
    if (!inference || inference->covariances.empty()) return std::nullopt;
    const std::size_t size = design.features.size() + 2;
    std::vector<double> slopes(size, 1);
    slopes.back() = errors_.scale * z;
    Buffer<double> errors(design.share.rows);
    for (std::size_t row = 0; row < errors.size(); ++row) {
      for (std::size_t j = 0; j < design.features.size(); ++j) {
        const Feature& feature = design.features[j];
        slopes[j + 1] = feature.at(row) / feature.factor + feature.offset;
      }
      const auto term = [&](std::size_t j) {
        return slopes[j] * dot(slopes, {&inference->covariances[j * size], size});
      };
      errors[row] = std::sqrt(std::max(0.0, lane_sum(size, term)));
    }
    return errors;
  }

 private:
  LifeErrors errors_;
};

class AftLearner final : public LinearLearner<AftSettings, fit_aft, AftModel> {
  SavedLayout saved_layout(std::size_t /*classes*/) const override {
    return {.has_scale = true, .models_lives = true};
  }
  LearnerTraits traits() const override {
    LearnerTraits traits = LinearLearner::traits();
    traits.label_range = {.least = 0, .reason = "aft models a time, which cannot be negative"};
    traits.models_lives = true;
    return traits;
  }
};

}  // namespace
}  // namespace linear

Family linear_family() {
  return {.name = "linear",
          .summary = "linear regression",
          .make = make_learner<linear::GaussianLearner>,
          .default_grid = {"reg-param=0,0.01,0.1,1,10,100", linear::kClippedFeatures},
          .encoding = Encoding::indicators,
          .only_task = Task::regression};
}

Family glm_family() {
  return {.name = "glm",
          .summary = "a generalised linear model, which predicts the mean",
          .make = make_learner<linear::GlmLearner>,
          .default_grid = {"reg-param=0,0.001,0.01,0.1,1", linear::kClippedFeatures},
          .encoding = Encoding::indicators,
          .usual_task = Task::regression,
          .is_default = false};
}

Family logistic_family() {
  return {.name = "logistic",
          .summary = "logistic regression of two or more classes",
          .make = make_learner<linear::LogisticLearner>,
          .default_grid = {"reg-param=0.0001,0.001,0.01,0.1,1"},
          .encoding = Encoding::indicators,
          .only_task = Task::classification};
}

Family aft_family() {
  return {.name = "aft",
          .summary = "an accelerated failure time model, which predicts the median life",
          .make = make_learner<linear::AftLearner>,
          .default_grid = {"reg-param=0,0.01,0.1,1", linear::kClippedFeatures},
          .encoding = Encoding::indicators,
          .only_task = Task::regression,
          .takes_partly_seen_lives = true};
}

LifeModel fit_linear_lives(const Examples& sample) {
  linear::AftSettings settings;
  settings.reg_param = 0.01;
  const linear::LinearFit fit = fit_aft(Communicator::self(), sample, settings, {});
  return [predictor = fit.predictors[0], scale = fit.scale.value_or(1)](const Design& design) {
    return WeibullLives{predictor.values(design), scale};
  };
}

}  // namespace wearcast
