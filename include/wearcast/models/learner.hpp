#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/observer.hpp"
#include "wearcast/core/settings.hpp"
#include "wearcast/core/warning.hpp"
#include "wearcast/dataset/label_range.hpp"
#include "wearcast/models/model.hpp"

namespace wearcast {

/// What a learner is to fit: the masked rows. There is at least one, and their labels are not missing.
struct Examples {
  const Design& design;
  /// One column, or one for each of several targets. A forecast has one for each signal, with a value or a
  /// gap for each of the design's steps. A detector has one, with 1 at each healthy step and else 0.
  std::vector<std::span<const double>> labels;
  const RowMask& rows;
  /// Positive on those rows.
  OptionalColumn weights;
  /// If positive, the labels are classes numbered from 0.
  std::size_t classes = 0;
  /// For models of lives: 1 where the failure was seen at the label's time, and 0 where the tool was still
  /// working.
  const RowMask* failed = nullptr;
  /// For those too: the age at which a tool was first watched, and the last at which a failed one was seen
  /// working. Both may have gaps.
  OptionalColumn entry_ages;
  OptionalColumn failed_after;
  /// A text column that names the tool of each labelled row. It is null in examples that have no tools.
  const Column* tools = nullptr;
  /// Whether group columns name those tools. Otherwise each file is taken for one, or all rows are.
  bool has_groups = false;
  /// Whether screening may have left out features that a parameter names.
  bool is_screened = false;
  /// The order column, for a family that `uses_order`. Without one, rows are in the order of the input.
  OptionalColumn order;
  /// Each feature's moments on `rows`, or nothing if they are not known.
  std::span<const Moments> feature_moments;

  /// The steps to forecast, or 0. The signals are the first features, and each masked row has a target.
  std::size_t horizon = 0;

  /// For a forecast: a signal so many steps after a row. It is missing where that is not to be learned.
  double target(std::size_t row, std::size_t signal, std::size_t steps) const {
    const RowWindow& window = design.windows[row];
    return window.last + steps < window.end ? labels[signal][window.last + steps] : kMissing;
  }
  /// For learners of one target.
  std::span<const double> label() const { return labels.front(); }
};

/// Saves a fit as it goes, so that it can be resumed. The learner counts its work in steps of its own choice:
/// a round of boosting for five classes is five steps. `train` offers one only to a family that
/// `saves_progress`.
class FitCheckpoint {
 public:
  using Reader = std::function<void(std::string_view& bytes, std::size_t steps)>;
  using Writer = std::function<void(std::string& bytes, std::size_t first)>;

  virtual ~FitCheckpoint() = default;

  /// Call it once, at the start of a fit. For each saved record in turn, `read` is to take that off the front
  /// of `bytes`, which brings the fit to so many `steps`.
  virtual void resume(const Reader& read) = 0;
  /// Call it before the observer, with the `steps` done. If there are new ones, `write` is to append a record
  /// of those from `first` on.
  virtual void record(std::size_t steps, const Writer& write) = 0;
  /// In place of `record`, for a learner whose record holds its whole state. It replaces the one before.
  virtual void record_state(std::size_t steps, const Writer& write) = 0;
};

struct FitOptions {
  /// Whether to work out what predictions do not need, such as standard errors and the out-of-bag error.
  bool summarize = false;
  Observer observer = keep_going;
  /// Null if nothing is saved.
  FitCheckpoint* checkpoint = nullptr;
  /// With early stopping, the rows to watch, and for a detector those to set its threshold by. They have
  /// labels, and are not among the examples' rows.
  const RowMask* held_out = nullptr;
  WarningHandler warn = ignore_warning;
  /// Collective, for a learner that `releases_features`. It tells that the features before a position will
  /// not be read again, nor the tools or the order, so that their memory can be freed.
  std::function<void(std::size_t position)> release = [](std::size_t /*position*/) {};
};

/// What a learner's "auto" values may depend on.
struct ProblemFacts {
  /// 0 in regression.
  std::size_t classes = 0;
  /// Whether the label is a life, and censored rows are to count as lower bounds of it.
  bool has_censored_lives = false;
  /// The labelled rows. They are not known for a saved model, whose parameters are settled already.
  std::optional<std::int64_t> rows;
  /// Whether the formula has an intercept.
  bool intercept = true;
  /// The steps to forecast, or 0.
  std::size_t horizon = 0;
};

struct EarlyStopping {
  /// The share of the training tools to hold out, and the seed that chooses them.
  double fraction = 0;
  std::uint32_t seed = 0;
};

/// What the rest of the library must know of a learner with its present parameters.
struct LearnerTraits {
  LabelRange label_range;
  /// Whether it takes the label for a life, which may be censored. For others, such labels are estimated.
  bool models_lives = false;
  /// If not, an estimated label is a random draw of the life rather than its mean.
  bool predicts_mean = true;
  /// Set if it minimises the pinball loss of this quantile.
  std::optional<double> quantile;
  /// Whether regression may take two classes as 0 and 1.
  bool takes_classes_as_numbers = false;
  /// Whether it fits an intercept. If not, the first categorical term gets an indicator for its first level
  /// too.
  bool intercept = true;
  /// The most rounds that it fits, or 0 if it runs until it converges.
  std::size_t rounds = 0;
  /// Whether the first rounds show how large the later ones will be, as in a forest.
  bool rounds_are_alike = false;
  std::optional<EarlyStopping> early_stopping;
  /// Whether it makes its own copy of the features, and then calls `FitOptions::release`. `train` then cannot
  /// ask its model for a `range_warning`.
  bool releases_features = false;
  /// The rows of a tool that it sees at once. With more than 1, and in any forecast, its designs have
  /// windows.
  std::size_t lookback = 1;
  /// Follows the family's name in messages, as in "with the huber loss".
  std::string variant;
};

/// What an estimate of memory is to assume of the fitted model.
struct ModelSize {
  /// Of each tree. By default, the most that the parameters allow.
  std::optional<double> leaves;
  /// Whether the rank also turns the model into text.
  bool is_saved = true;
};

/// The size of a fit, for estimates of memory.
struct DataShape {
  double rows = 0;
  double rows_per_rank = 0;
  /// With one feature for each category, and with one for each of its levels.
  double features = 0;
  double indicators = 0;
  double outputs = 1;
  /// Those of a forecast.
  double signals = 0;
  bool weighted = false;
  ModelSize model;
};

/// A way to fit models, with values for its parameters. A new kind needs only `bind`, `fit` and `load`.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Declares its parameters; see `ParameterBinder`.
  virtual void bind(const ParameterBinder& bind) = 0;
  /// Replaces each "auto" that the problem decides. Throws an input error if it cannot solve the problem.
  virtual void settle(const ProblemFacts& /*problem*/) {}

  /// Collective, and called after `settle`. The result must not depend on the number of ranks. Throws an
  /// input error on all of them if there is no model to be had.
  virtual std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                                     const FitOptions& options) const = 0;
  /// Reads what `Model::save` wrote. Throws an input error, or the JSON library's, at anything that
  /// predictions could not rely on.
  virtual std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const = 0;

  // These three may also be called before `settle`.
  virtual LearnerTraits traits() const { return {}; }
  /// Roughly how long a fit takes, in passes over the rows. Preparing the features is counted elsewhere.
  virtual double cost() const { return 0; }
  /// The most bytes that a fit holds on one rank, beside the table.
  virtual double memory(const DataShape& /*shape*/) const { return 0; }
};

}  // namespace wearcast
