#pragma once

// From one fitted term to its features.

#include <map>

#include "wearcast/features/feature_map.hpp"

namespace wearcast {

/// The term's features with R's names and their steps, but no rows.
std::vector<Feature> features_of(const FittedTerm& term, Encoding encoding);

/// Gives features their rows. What several terms share is computed once.
class TermColumns {
 public:
  /// Columns that the table does not have go to `computed`.
  TermColumns(const Table& table, ComputedColumns& computed) : table_(table), computed_(computed) {}

  void attach(const FittedTerm& term, std::span<Feature> features);

 private:
  using Columns = std::vector<std::span<const double>>;

  const Columns& columns_of(const TermPart& part);
  std::span<const double> joined_codes(const FittedTerm& term);
  std::span<const double> product_of(const Columns& columns);

  const Table& table_;
  ComputedColumns& computed_;
  /// Keyed by the printed variable, and by whether its gaps stay.
  std::map<std::pair<std::string, bool>, Columns> known_;
};

}  // namespace wearcast
