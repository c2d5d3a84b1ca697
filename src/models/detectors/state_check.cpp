// A machine that repeats a cycle is only ever in some of the states that its signals' ranges allow. A state
// is the recurring signals now and a few steps earlier, so that it includes the direction in which they move.
#include <array>
#include <cmath>
#include <numbers>

#include "detectors/check.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/numeric/matrix_product.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kStepsBack = 3;
constexpr std::size_t kMostStates = 1024;

/// Turns standardised signals into the coordinates of a state.
struct StateSpace {
  std::vector<std::size_t> signals;
  /// A noisy signal gets a low weight, or its noise would decide which state is nearest.
  std::vector<double> weights;
  /// Of the healthy sample.
  SignalRanges seen;
  /// A longer sample might have reached these. Values up to them are moved to the edge of `seen`.
  SignalRanges plausible;

  std::size_t width() const { return 2 * signals.size(); }

  /// `value(lag, signal)` is standardised.
  void write_state(const auto& value, float* state) const {
    for (const std::size_t lag : {std::size_t{0}, kStepsBack}) {
      for (std::size_t k = 0; k < signals.size(); ++k) {
        const double own = value(lag, signals[k]);
        *state++ = static_cast<float>(weights[k] * (own - seen.excess(k, own) + plausible.excess(k, own)));
      }
    }
  }
};

/// Finds the nearest of some states, through a matrix product.
class StateSearch {
 public:
  StateSearch(std::span<const float> states, std::size_t width) : width_(width) {
    for (std::size_t first = 0; first < states.size(); first += width) {
      float squares = 0;
      for (const float value : states.subspan(first, width)) {
        terms_.push_back(-value);
        squares += value * value;
      }
      terms_.push_back(squares / 2);
    }
  }

  /// The position of the state that is nearest to each of the `points`.
  std::vector<std::int32_t> nearest(std::span<const float> points) const {
    // Few enough for their products to stay in the cache.
    constexpr std::size_t kPointsAtOnce = 64;
    const std::size_t states = terms_.size() / (width_ + 1);
    std::vector<std::int32_t> found(points.size() / width_);
    Buffer<float> columns((width_ + 1) * kPointsAtOnce);
    // Half the squared distance, less a term that is the same for all states.
    Buffer<float> distances(states * kPointsAtOnce);
    for (std::size_t first = 0; first < found.size(); first += kPointsAtOnce) {
      const std::size_t count = std::min(kPointsAtOnce, found.size() - first);
      for (std::size_t i = 0; i < count; ++i) {
        for (std::size_t k = 0; k < width_; ++k) columns[k * count + i] = points[(first + i) * width_ + k];
        columns[width_ * count + i] = 1;
      }
      numeric::multiply({terms_.data(), states, width_ + 1}, {columns.data(), width_ + 1, count},
                        numeric::MatrixView<float>{distances.data(), states, count});
      std::array<float, kPointsAtOnce> least{};
      std::array<std::int32_t, kPointsAtOnce> best{};
      std::copy_n(distances.begin(), count, least.begin());
      for (std::size_t state = 1; state < states; ++state) {
        const float* own = &distances[state * count];
        // Without a branch, so that it is vectorised.
        for (std::size_t i = 0; i < count; ++i) {
          const std::int32_t if_nearer = -static_cast<std::int32_t>(own[i] < least[i]);
          best[i] ^= (best[i] ^ static_cast<std::int32_t>(state)) & if_nearer;
          least[i] = own[i] < least[i] ? own[i] : least[i];
        }
      }
      std::copy_n(best.begin(), count, &found[first]);
    }
    return found;
  }

 private:
  std::size_t width_;
  /// For each state, its negative and half its square.
  std::vector<float> terms_;
};

class StateCheck final : public Check {
 public:
  StateCheck(StateSpace space, std::vector<float> states, SignalScaling scaling)
      : space_(std::move(space)), states_(std::move(states)), scaling_(std::move(scaling)) {}

  std::size_t reach() const override { return kStepsBack; }

  Buffer<double> errors(const Design& design) const override {
    const std::size_t rows = design.windows.size();
    const std::size_t width = space_.width();
    Buffer<float> points(rows * width);
    for (std::size_t row = 0; row < rows; ++row) {
      const auto value = [&](std::size_t lag, std::size_t signal) {
        return scaling_(*design.steps, design.windows[row].before(lag), signal);
      };
      space_.write_state(value, &points[row * width]);
    }
    const std::vector<std::int32_t> nearest = search_.nearest(points);
    Buffer<double> errors(rows * scaling_.signals(), 0.0);
    for (std::size_t row = 0; row < rows; ++row) {
      if (design.windows[row].length() <= kStepsBack) continue;
      const float* state = &states_[static_cast<std::size_t>(nearest[row]) * width];
      for (std::size_t k = 0; k < space_.signals.size(); ++k) {
        errors[row * scaling_.signals() + space_.signals[k]] =
            static_cast<double>(points[row * width + k] - state[k]) / space_.weights[k];
      }
    }
    return errors;
  }

  void save(Json& json) const override {
    json.update({{"signals", space_.signals}, {"weights", space_.weights}, {"states", states_}});
    space_.seen.save(json["seen"] = Json::object());
    space_.plausible.save(json["plausible"] = Json::object());
  }

 private:
  StateSpace space_;
  std::vector<float> states_;
  SignalScaling scaling_;
  StateSearch search_{states_, space_.width()};
};

/// Half are evenly spread rows, which cover the common states closely. Each of the others is the row farthest
/// from all before it, which covers the rare ones.
std::vector<float> choose_states(std::span<const float> all, std::size_t width) {
  constexpr std::size_t kMostCandidates = 2048;
  const std::size_t rows = all.size() / width;
  if (rows <= kMostStates) return {all.begin(), all.end()};
  std::vector<float> states;
  const auto choose = [&](std::size_t row) {
    std::ranges::copy(all.subspan(row * width, width), std::back_inserter(states));
  };
  const auto squared_distance = [&](std::size_t row, std::size_t state) {
    float squares = 0;
    for (std::size_t k = 0; k < width; ++k) {
      const float difference = all[row * width + k] - states[state * width + k];
      squares += difference * difference;
    }
    return squares;
  };
  // Multiples of the golden ratio cannot keep step with a cycle.
  for (std::size_t chosen = 0; chosen < kMostStates / 2; ++chosen) {
    choose(static_cast<std::size_t>(std::fmod(static_cast<double>(chosen) * std::numbers::phi, 1) *
                                    static_cast<double>(rows)));
  }

  struct Candidate {
    std::size_t row;
    float distance;
  };
  const std::vector<std::int32_t> nearest = StateSearch(states, width).nearest(all);
  std::vector<Candidate> candidates(rows);
  for (std::size_t row = 0; row < rows; ++row)
    candidates[row] = {row, squared_distance(row, static_cast<std::size_t>(nearest[row]))};
  std::ranges::stable_sort(candidates, std::greater(), &Candidate::distance);
  candidates.resize(std::min(rows, kMostCandidates));
  for (std::size_t chosen = kMostStates / 2; chosen < kMostStates; ++chosen) {
    choose(std::ranges::max_element(candidates, {}, &Candidate::distance)->row);
    for (auto& [row, distance] : candidates) distance = std::min(distance, squared_distance(row, chosen));
  }
  return states;
}

}  // namespace

std::unique_ptr<Check> fit_state_check(const HealthySample& sample, std::span<const std::size_t> signals,
                                       std::span<const double> noise, const SignalScaling& scaling) {
  // The error of a smooth signal's forecast is far below its distance to the next state.
  constexpr double kLeastNoise = 0.1;
  const std::size_t rows = sample.rows();
  StateSpace space{.signals = {signals.begin(), signals.end()}};
  std::vector<double> values(rows);
  for (const std::size_t signal : signals) {
    space.weights.push_back(1 / std::max(noise[signal], kLeastNoise));
    for (std::size_t row = 0; row < rows; ++row) values[row] = sample.at(row, 0, signal);
    sort_values(values);
    space.seen.least.push_back(values.front());
    space.seen.most.push_back(values.back());
    // A cycle dwells at its ends, which are then well known. A signal that seldom goes there may go further,
    // so it gets twice the width of its outer tenth.
    space.plausible.least.push_back(values.front() - 2 * (values[rows / 10] - values.front()));
    space.plausible.most.push_back(values.back() + 2 * (values.back() - values[rows - 1 - rows / 10]));
  }
  std::vector<float> all(rows * space.width());
  for (std::size_t row = 0; row < rows; ++row) {
    space.write_state([&](std::size_t lag, std::size_t signal) { return sample.at(row, lag, signal); },
                      &all[row * space.width()]);
  }
  std::vector<float> states = choose_states(all, space.width());
  return std::make_unique<StateCheck>(std::move(space), std::move(states), scaling);
}

std::unique_ptr<Check> load_state_check(const Json& json, const SignalScaling& scaling) {
  StateSpace space{.signals = read_signals(json, "signals", scaling)};
  const std::size_t count = space.signals.size();
  saved::list_at(json, "weights", count).get_to(space.weights);
  space.seen = SignalRanges::load(json.at("seen"), count);
  space.plausible = SignalRanges::load(json.at("plausible"), count);
  auto states = saved::list_at(json, "states").get<std::vector<float>>();
  saved::require(!states.empty() && states.size() % space.width() == 0, "its states are not whole");
  return std::make_unique<StateCheck>(std::move(space), std::move(states), scaling);
}

}  // namespace wearcast::detectors
