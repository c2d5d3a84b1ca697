#pragma once

#include <cstdint>
#include <limits>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/settings.hpp"
#include "wearcast/features/components.hpp"
#include "wearcast/features/formula.hpp"
#include "wearcast/features/variable.hpp"

namespace wearcast {

/// How a learner wants categories and gaps.
enum class Encoding {
  /// For trees: a category on its own is one feature of numbered levels, and gaps may stay.
  categories,
  /// For linear models: a 0/1 feature for each level but the first, as in R, and no gaps.
  indicators,
};

/// Trees keep a category's most frequent levels and take the others as missing.
inline constexpr std::size_t kMostCategories = 255;
inline constexpr std::size_t kMostIndicatorLevels = 1000;
inline constexpr std::size_t kMostTermFeatures = 10000;
/// A linear fit holds square matrices of this size on every rank, and its time grows with the cube.
inline constexpr std::size_t kMostLinearFeatures = 2000;

/// The fitted steps of one feature; see `Feature`.
struct FeatureSteps {
  double fill = kMissing;
  double offset = 0;
  double factor = 1;
  /// Values are first clipped to these limits. Only a numeric term has any.
  double least = -std::numeric_limits<double>::infinity();
  double most = std::numeric_limits<double>::infinity();

  bool clips() const { return std::isfinite(least); }
};

struct TermPart {
  Variable variable;
  /// Whether a category's first level has a feature too, since no earlier term stands for it.
  bool first_level = false;
  /// Stands in for a missing number before it is multiplied.
  double fill = kMissing;
  /// For a computed number, the fill of each column that it reads, in the order of `collect_stored`. A text
  /// column's is missing.
  std::vector<double> cell_fills;

  /// The variable's input, with `cell_fills` applied.
  Expression filled_input() const;
  bool is_category() const { return variable.kind == Variable::Kind::category; }
  /// The number of its indicators or powers.
  std::size_t width() const;
};

/// Its features are the products of one column from each part, with the first part's changing fastest.
struct FittedTerm {
  std::vector<TermPart> parts;
  /// One for each of the term's features.
  std::vector<FeatureSteps> steps;

  Expression expression() const;
  /// Whether it has no categories. Scalers and principal components take these terms alone.
  bool is_numeric() const;
  /// Whether it is one feature of numbered levels.
  bool is_numbered(Encoding encoding) const;
  /// Throws an input error past `kMostTermFeatures`.
  std::size_t feature_count(Encoding encoding) const;
};

/// Everything between a table and a learner, as fitted on training rows.
struct FeatureMap {
  Encoding encoding = Encoding::categories;
  std::vector<FittedTerm> terms;
  std::vector<Expression> offsets;
  /// Whether each row's numeric features are then divided by their Euclidean length.
  bool normalizes = false;
  /// Principal components, if any, replace the numeric features and come first.
  Components components;
  /// Each feature's moments on the training rows, if fitting found them on its way. They are not saved.
  std::vector<Moments> training_moments;

  /// The design refers to `table`. A level unseen in training is a missing value.
  Design apply(const Table& table) const;
  /// Whether a final feature may depend on several terms.
  bool mixes_features() const { return normalizes || components.size() > 0; }
  /// Applies the normalizer and the components to the design of the terms alone, which the result refers to.
  Design mix(const Design& plain) const;
  /// The features with their names and steps, but no rows.
  std::vector<Feature> features() const;
  /// The numeric features that the components are made of, without rows.
  std::vector<Feature> numeric_features() const;
  /// The levels of a feature that has `categories`, given its position in `features`.
  const std::vector<std::string>& levels_of(std::size_t feature) const;
};

/// Counts the rows in which a variable has no value although no cell is missing.
struct Unusable {
  std::string variable;
  /// Whether the cause is an unseen level, rather than a number that is not finite.
  bool is_level = false;
  std::int64_t rows = 0;
};

/// Collective. Lists only the variables that have such rows among the masked ones.
std::vector<Unusable> count_unusable(const Communicator& comm, const FeatureMap& map, const Table& table,
                                     const RowMask& rows);

/// Collective. The columns whose gaps are filled, each with the number of masked rows that have one. The
/// `complete` ones are known to have none.
std::vector<std::pair<std::string, std::int64_t>> count_filled(const Communicator& comm,
                                                               const FeatureMap& map, const Table& table,
                                                               const RowMask& rows,
                                                               const std::set<std::string_view>& complete);

enum class Imputation { automatic, mean, median };
enum class Scaler { none, minmax, standard, robust, maxabs, normalizer };

/// The preprocessing parameters, which every model takes.
struct FeatureSettings {
  Imputation impute = Imputation::automatic;
  Scaler scaler = Scaler::none;
  /// The number of principal components or, below 1, the share of variance to keep. 0 is off.
  double pca = 0;
  /// A share of the strongest feature's trend. The pipeline applies it, since it needs the labels.
  double screening = 0;
  /// How far beyond its usual training range a numeric feature may go, in widths of that range. 0 is off.
  double clip_margin = 0;

  void bind(const ParameterBinder& bind);
};

/// Collective. Without an `intercept`, the first category has a feature for every level, as in R.
FeatureMap fit_features(const Communicator& comm, const Table& table, const Terms& terms, const RowMask& rows,
                        Encoding encoding, const FeatureSettings& settings, bool intercept = true);

}  // namespace wearcast
