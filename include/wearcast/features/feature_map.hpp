#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/parameters.hpp"
#include "wearcast/features/design.hpp"
#include "wearcast/features/expression.hpp"

namespace wearcast {

/// How a learner wants text and gaps.
enum class Encoding {
  /// For trees: text is one feature of numbered categories, and gaps stay.
  categories,
  /// For linear models: a 0/1 feature for each level but the first, as in R, and the training mean for gaps.
  indicators,
};

/// Trees keep a text column's most frequent levels and take the others as missing.
inline constexpr std::size_t kMostCategories = 255;
inline constexpr std::size_t kMostIndicatorLevels = 1000;

/// The fitted steps of one feature; see `Feature`.
struct FeatureSteps {
  double fill = kMissing;
  double offset = 0;
  double factor = 1;
};

struct FittedTerm {
  Expression expression;
  bool is_text = false;
  /// The training rows' levels, in byte order.
  std::vector<std::string> levels;
  /// One for each of the term's features.
  std::vector<FeatureSteps> steps;

  std::size_t feature_count(Encoding encoding) const;
};

/// Everything between a table and a learner, as fitted on training rows.
struct FeatureMap {
  Encoding encoding = Encoding::categories;
  std::vector<FittedTerm> terms;

  /// The design refers to `table`. A level unseen in training is a missing value.
  Design apply(const Table& table) const;
  /// The features with their names and steps, but no rows.
  std::vector<Feature> features() const;
  /// For each term, the masked rows of all ranks whose text is none of its levels.
  std::vector<std::int64_t> count_unseen(const Communicator& comm, const Table& table,
                                         const RowMask& rows) const;
};

/// `scaler`.
const std::vector<Parameter>& feature_parameters();

FeatureMap fit_features(const Communicator& comm, const Table& table, std::span<const Expression> terms,
                        const RowMask& rows, Encoding encoding, const Parameters& parameters);

}  // namespace wearcast
