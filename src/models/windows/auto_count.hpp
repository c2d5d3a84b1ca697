#pragma once

#include <algorithm>
#include <string>

#include "wearcast/models/learner.hpp"

namespace wearcast {

/// A whole number that the problem decides unless it is given.
class AutoCount {
 public:
  /// The parameter takes "auto", any words of its own, and whole numbers from 1 up to its maximum.
  void bind(const ParameterBinder& bind, Parameter parameter) {
    parameter.choices.insert(parameter.choices.begin(), "auto");
    parameter.takes_numbers = true;
    parameter.minimum = 1;
    bind(value_, parameter);
    name_ = parameter.name;
    maximum_ = parameter.maximum;
  }

  bool is(std::string_view word) const { return to_string(value_) == word; }
  /// The number, or `otherwise` for a word.
  std::size_t value_or(std::size_t otherwise) const {
    const std::string text = to_string(value_);
    if (text.front() >= 'a') return std::min(otherwise, static_cast<std::size_t>(maximum_));
    const Parameter whole{.name = name_, .default_value = std::int64_t{1}, .minimum = 1, .maximum = maximum_};
    return static_cast<std::size_t>(std::get<std::int64_t>(whole.parse(text)));
  }
  /// Replaces a word by `usual`.
  std::size_t settle(std::size_t usual) {
    const std::size_t count = value_or(usual);
    value_ = static_cast<std::int64_t>(count);
    return count;
  }
  /// Once it is settled.
  std::size_t value() const { return value_or(1); }

 private:
  ParameterValue value_ = "auto";
  std::string name_;
  double maximum_ = 1;
};

/// What "auto" stands for in a forecaster's lookback: four horizons and at least `least` rows, but no more
/// than a tenth of the data.
inline std::size_t usual_forecast_lookback(const ProblemFacts& problem, std::size_t least) {
  const std::size_t wanted = std::max(least, 4 * problem.horizon);
  return problem.rows ? std::clamp<std::size_t>(static_cast<std::size_t>(*problem.rows) / 10, 2, wanted)
                      : wanted;
}

}  // namespace wearcast
