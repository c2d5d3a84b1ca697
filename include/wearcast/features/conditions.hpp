#pragma once

// Speed, load or material may move a signal far more than wear does. The adjustment takes that effect out.

#include <memory>
#include <nlohmann/json_fwd.hpp>
#include <span>
#include <string>
#include <vector>

#include "wearcast/features/expression.hpp"
#include "wearcast/features/ordered_sample.hpp"

namespace wearcast {

inline constexpr std::size_t kMostConditions = 8;
/// Of all text columns among the conditions together.
inline constexpr std::size_t kMostConditionCategories = 200;

/// How the level and the spread of some signals depend on the operating conditions. An adjusted signal is
/// `mean + (signal - level) / relative spread`, so it keeps its unit and its mean. A row's result depends on
/// that row alone. Copies are cheap, and a default one adjusts nothing.
class ConditionAdjustment {
 public:
  static constexpr std::size_t kHighestDegree = 8;

  /// Collective. `conditions` name columns of text or numbers. No row outside the mask has any effect. A
  /// lower `degree` of the polynomials in continuous conditions makes a rough fit quicker. The result is not
  /// fitted if no row has all the conditions.
  static ConditionAdjustment fit(const Communicator& comm, const Table& table,
                                 std::span<const std::string> conditions, std::span<const Expression> signals,
                                 const RowsOfTools& rows, std::size_t degree = kHighestDegree);
  /// Throws an input error, or the JSON library's, unless it is what `to_json` gave.
  static ConditionAdjustment from_json(const nlohmann::ordered_json& json);
  nlohmann::ordered_json to_json() const;

  bool is_fitted() const { return fitted_ != nullptr; }
  std::vector<std::string> conditions() const;
  /// The texts that a condition had in training. Empty for one of numbers.
  std::span<const std::string> categories_of(const std::string& condition) const;
  /// Says how the conditions were taken, as in "material (3 categories), speed (continuous)".
  std::string description() const;

  /// False for a signal that was not fitted, or that did not depend on the conditions.
  bool adjusts(const Expression& signal) const;
  /// Each signal's values. Those that it `adjusts` are missing in the `unseen_rows`.
  std::vector<Buffer<double>> apply(const Table& table, std::span<const Expression> signals) const;
  /// The rows whose conditions have a gap, or are unlike any in training.
  RowMask unseen_rows(const Table& table) const;

 private:
  struct Fitted;
  std::shared_ptr<const Fitted> fitted_;
};

}  // namespace wearcast
