#pragma once

#include <map>
#include <string>

#include "wearcast/dataset/display_names.hpp"
#include "wearcast/dataset/problem.hpp"

namespace wearcast::report {

/// Something that an axis or a figure measures.
struct Quantity {
  std::string name;
  /// Empty if it is not known.
  std::string unit;

  /// "flank wear (mm)" or, with a prefix, "predicted flank wear (mm)".
  std::string axis(std::string_view prefix = "") const;
  /// "0.25 mm"
  std::string amount(const std::string& number) const;
  /// "per mm", "per cycle", or "per unit of" and the name.
  std::string per_unit() const;
};

/// Puts a problem's columns and formula terms into words, with their units.
class Quantities {
 public:
  Quantities(const Problem& problem, DisplayNames given);

  /// A unit in brackets at the end of its name, as in "Torque [Nm]", is taken out of the name.
  Quantity column(const std::string& name) const;
  /// "remaining life" for `remaining(cycle)`, and "force, mean of 10 rows" for `roll_mean(force, 10)`.
  Quantity of(const Expression& expression) const;
  /// A column, or a term of the formula as a model names it.
  Quantity feature(const std::string& name) const;
  /// For lists, in which "Force [N]" and "Force [%]" must differ: a column's title, or else its whole name.
  std::string listed(const std::string& name) const;
  /// Without any cap, which a page states once.
  const Quantity& label() const { return label_; }

 private:
  Quantity of_call(const Expression& call) const;
  Quantity of_operation(const Expression& operation) const;
  /// The unit of a difference between two values of the column.
  std::string unit_of_durations(const Expression& time) const;

  DisplayNames given_;
  std::vector<std::string> time_columns_;
  std::map<std::string, Expression> terms_;
  Quantity label_;
};

}  // namespace wearcast::report
