// A machine that repeats a cycle is only ever in some of the states that its signals' ranges allow. A state
// is the recurring signals now and a few steps earlier, so that it includes the direction in which they move.
#include <cmath>
#include <numbers>

#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kStepsBack = 3;
constexpr std::size_t kMostStates = 1024;

class StateCheck final : public Check {
 public:
  StateCheck(std::vector<std::size_t> signals, std::vector<double> states, SignalScaling scaling)
      : signals_(std::move(signals)), states_(std::move(states)), scaling_(std::move(scaling)) {
    for (std::size_t first = 0; first < states_.size(); first += width()) {
      const std::span<const double> state(&states_[first], width());
      half_squares_.push_back(numeric::dot(state, state) / 2);
    }
  }

  std::size_t reach() const override { return kStepsBack; }

  Buffer<double> errors(const Design& design) const override {
    // Few enough for their products to stay in the cache.
    constexpr std::size_t kRowsAtOnce = 48;
    const std::size_t count = half_squares_.size();
    const numeric::MatrixView<const double> states{states_.data(), count, width()};
    Buffer<double> errors(design.windows.size() * scaling_.signals(), 0.0);
    Buffer<double> own(kRowsAtOnce * width());
    Buffer<double> products(kRowsAtOnce * count);
    for (std::size_t first = 0; first < design.windows.size(); first += kRowsAtOnce) {
      const std::size_t rows = std::min(kRowsAtOnce, design.windows.size() - first);
      for (std::size_t i = 0; i < rows; ++i) write_state(design, first + i, &own[i * width()]);
      multiply({own.data(), rows, width()}, states.transposed(),
               numeric::MatrixView<double>{products.data(), rows, count});
      for (std::size_t i = 0; i < rows; ++i) {
        const std::size_t nearest = nearest_state(&products[i * count]);
        for (std::size_t k = 0; k < signals_.size(); ++k)
          errors[(first + i) * scaling_.signals() + signals_[k]] =
              std::abs(own[i * width() + k] - states(nearest, k));
      }
    }
    return errors;
  }

  void save(Json& json) const override { json.update({{"signals", signals_}, {"states", states_}}); }

 private:
  std::size_t width() const { return 2 * signals_.size(); }

  void write_state(const Design& design, std::size_t row, double* state) const {
    for (const std::size_t lag : {std::size_t{0}, kStepsBack}) {
      for (const std::size_t signal : signals_)
        *state++ = scaling_(*design.steps, design.windows[row].before(lag), signal);
    }
  }

  std::size_t nearest_state(const double* products) const {
    std::size_t nearest = 0;
    double least = half_squares_[0] - products[0];
    for (std::size_t state = 1; state < half_squares_.size(); ++state) {
      if (half_squares_[state] - products[state] >= least) continue;
      least = half_squares_[state] - products[state];
      nearest = state;
    }
    return nearest;
  }

  std::vector<std::size_t> signals_;
  std::vector<double> states_;
  SignalScaling scaling_;
  std::vector<double> half_squares_;
};

/// Half are evenly spread rows, which cover the common states closely. Each of the others is the row farthest
/// from all before it, which covers the rare ones.
std::vector<double> choose_states(std::span<const double> all, std::size_t width) {
  const std::size_t rows = all.size() / width;
  if (rows <= kMostStates) return {all.begin(), all.end()};
  std::vector<double> states;
  std::vector<double> distances(rows, std::numeric_limits<double>::infinity());
  for (std::size_t chosen = 0; chosen < kMostStates; ++chosen) {
    // Multiples of the golden ratio cannot keep step with a cycle.
    const double place = std::fmod(static_cast<double>(chosen) * std::numbers::phi, 1);
    const auto row = chosen < kMostStates / 2
                         ? static_cast<std::size_t>(place * static_cast<double>(rows))
                         : static_cast<std::size_t>(std::ranges::max_element(distances) - distances.begin());
    const std::span<const double> state = all.subspan(row * width, width);
    states.insert(states.end(), state.begin(), state.end());
    for (std::size_t other = 0; other < rows; ++other) {
      double squares = 0;
      for (std::size_t k = 0; k < width && squares < distances[other]; ++k)
        squares += (all[other * width + k] - state[k]) * (all[other * width + k] - state[k]);
      distances[other] = std::min(distances[other], squares);
    }
  }
  return states;
}

}  // namespace

std::unique_ptr<Check> fit_state_check(const HealthySample& sample, std::size_t rows,
                                       const SignalScaling& scaling) {
  const std::vector<std::size_t> signals = sample.recurring_signals();
  if (signals.empty()) return nullptr;
  std::vector<double> all;
  for (std::size_t row = 0; row < rows; ++row) {
    for (const std::size_t lag : {std::size_t{0}, kStepsBack}) {
      for (const std::size_t signal : signals) all.push_back(sample.at(row, lag, signal));
    }
  }
  return std::make_unique<StateCheck>(signals, choose_states(all, 2 * signals.size()), scaling);
}

std::unique_ptr<Check> load_state_check(const Json& json, const SignalScaling& scaling) {
  std::vector<std::size_t> signals = read_signals(json, "signals", scaling);
  auto states = saved::list_at(json, "states").get<std::vector<double>>();
  saved::require(!states.empty() && states.size() % (2 * signals.size()) == 0, "its states are not whole");
  return std::make_unique<StateCheck>(std::move(signals), std::move(states), scaling);
}

}  // namespace wearcast::detectors
