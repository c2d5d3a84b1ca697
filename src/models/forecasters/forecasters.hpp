#pragma once

#include "wearcast/models/registry.hpp"
#include "windows/auto_count.hpp"

namespace wearcast::forecasters {

Family linear_forecaster();
Family boosted_forecaster();
Family last_value_forecaster();
Family last_period_forecaster();

/// The lookback of the linear and the boosted forecaster.
class Lookback {
 public:
  void bind(const ParameterBinder& bind) {
    count_.bind(
        bind,
        {.name = "lookback",
         .help =
             "the number of past rows that a forecast is made from. With auto, it is four times the horizon "
             "and at least 96, but at most a tenth of the data. With short, it is an eighth of that",
         .maximum = 2000,
         .choices = {"short"}});
  }
  void settle(const ProblemFacts& problem) {
    const std::size_t usual = usual_forecast_lookback(problem, 96);
    count_.settle(count_.is("short") ? std::max<std::size_t>(2, usual / 8) : usual);
  }
  std::size_t rows() const { return count_.value_or(96); }

 private:
  AutoCount count_;
};

/// Collective. By signal, the steps after which it repeats itself most closely, or 1 if it has no period of
/// under `lookback` steps.
std::vector<std::size_t> find_periods(const Communicator& comm, const Examples& examples,
                                      std::size_t lookback);

/// How many steps before its row a window was last at the phase of `steps_ahead`.
inline std::size_t steps_to_same_phase(std::size_t period, std::size_t steps_ahead) {
  return period - 1 - (steps_ahead - 1) % period;
}

/// Reads the key "periods". Throws an input error for one that is out of range.
std::vector<std::size_t> read_periods(const Json& json, std::size_t signals, std::size_t lookback);

}  // namespace wearcast::forecasters
