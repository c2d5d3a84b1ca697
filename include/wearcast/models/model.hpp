#pragma once

#include <functional>
#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/distributions.hpp"
#include "wearcast/features/feature_map.hpp"
#include "wearcast/models/contributions.hpp"
#include "wearcast/models/model_details.hpp"

namespace wearcast {

using Json = nlohmann::ordered_json;

/// What the features and the outputs of a model stand for.
struct ModelContext {
  const FeatureMap& features;
  /// Empty in regression.
  std::span<const std::string> classes;
  /// The tools or files that early stopping held out.
  std::span<const std::string> held_out;
  /// What a forecast predicts or a detector watches, and how many steps ahead a forecast goes.
  std::vector<std::string> signals;
  std::size_t horizon = 0;
};

/// The distribution of the errors of a log life.
struct LifeErrors {
  Distribution distribution;
  double scale;
};

/// What a `Learner` has fitted. A new kind needs only `predict` and `save`.
class Model {
 public:
  using Predictor = std::function<Predictions(const Design&)>;
  using StageVisitor = std::function<void(Predictions)>;

  virtual ~Model() = default;

  /// Gives `outputs_for(classes)` columns, with a value for each row of the design. For classes these are
  /// probabilities, and with two classes only the second's. A forecast has a column for each signal and
  /// step, and a detector one each for the score, the alarm and its cause. Given `wanted`, the other rows may
  /// be skipped.
  virtual Predictions predict(const Design& design, const RowMask* wanted) const = 0;
  /// Adds its own keys to the object of a model file, for `Learner::load` to read.
  virtual void save(Json& json) const = 0;

  /// Predicts one design after another, which lets a model prepare just once. `layout` has their features,
  /// and no rows. The function refers to the model.
  virtual Predictor predictor(const Design& layout) const;
  /// Calls `visit` once for each of the ascending limits on its rounds, with the predictions that the fit
  /// would have given with that limit. A family with a `rounds_parameter` must override it.
  virtual void predict_stages(const Design& design, const RowMask* wanted,
                              std::span<const std::size_t> limits, const StageVisitor& visit) const;
  /// Whether each round corrects those before it, as in boosting. Reports then draw the loss by round.
  virtual bool improves_by_round() const { return false; }
  /// A copy with its first round alone, or null. Reports are drawn from it, since it is quick to read back.
  virtual std::unique_ptr<Model> first_round() const { return nullptr; }

  /// By default they are sampled from its predictions. No row's may depend on the other rows.
  virtual Contributions contributions(const Design& design, const ContributionRequest& request) const;
  virtual OutputScale contribution_scale() const { return {}; }

  virtual bool converged() const { return true; }
  virtual bool uses_feature(std::size_t /*position*/) const { return true; }
  /// A sentence on why it uses none of its features, after a fit on so many rows.
  virtual std::string why_constant(std::int64_t /*rows*/) const {
    return "No feature varies with the label.";
  }
  /// For a model of lives, whose predictions are medians.
  virtual std::optional<LifeErrors> life_errors() const { return std::nullopt; }
  /// For such a model, if it knows them: the standard error of each row's fitted log life at this point of
  /// the errors' distribution.
  virtual std::optional<Buffer<double>> log_life_errors(const Design& /*design*/, double /*z*/) const {
    return std::nullopt;
  }
  /// Collective. A sentence on the masked rows whose prediction has no meaning, or nothing. Few models have
  /// such rows, so the design is made only on request.
  virtual std::string range_warning(const Communicator& /*comm*/, const std::function<Design()>& /*design*/,
                                    const RowMask& /*rows*/) const {
    return {};
  }

  /// Adds its own keys to the description in `results.json`, with numbers in the data's own units.
  virtual void describe(const ModelContext& /*context*/, Json& /*description*/) const {}
  /// Tables for a terminal, made from the description with both the library's keys and the model's.
  virtual ModelSummary summary(const Json& /*description*/) const { return {}; }
  virtual ModelDetails details() const { return {}; }
  virtual std::size_t tree_count() const { return 0; }
  /// For a position below `tree_count`.
  virtual TreeView tree(std::size_t /*position*/, const ModelContext& /*context*/) const { return {}; }
};

/// An object with a value for each name. It takes linear time, so the names must differ.
Json json_by_name(std::span<const std::string> names, std::span<const double> values);

std::vector<std::string> names_of(std::span<const Feature> features);

}  // namespace wearcast
