#include <algorithm>
#include <cmath>
#include <deque>
#include <limits>

#include "wearcast/numeric/minimize.hpp"

namespace wearcast::numeric {
namespace {

/// The gradient need not fall at every step. Only this many steps without a fall are a sign of rounding.
constexpr int kPatience = 3;

/// The recent steps and the changes they made to the gradient, which stand in for the inverse Hessian.
class History {
 public:
  bool empty() const { return pairs_.empty(); }
  void clear() { pairs_.clear(); }

  void record(const Evaluation& from, const Evaluation& to) {
    Pair pair{difference(to.point, from.point), difference(to.gradient, from.gradient)};
    pair.curvature = dot(pair.step, pair.change);
    if (!(pair.curvature > 0)) return;
    if (pairs_.size() == kLength) pairs_.pop_front();
    pairs_.push_back(std::move(pair));
  }

  /// Nocedal's two-loop recursion.
  std::vector<double> direction(std::span<const double> gradient) const {
    std::vector<double> result(gradient.size());
    add_scaled(result, -1, gradient);
    if (empty()) return result;
    std::vector<double> weights(pairs_.size());
    for (std::size_t i = pairs_.size(); i-- > 0;) {
      weights[i] = dot(pairs_[i].step, result) / pairs_[i].curvature;
      add_scaled(result, -weights[i], pairs_[i].change);
    }
    const Pair& latest = pairs_.back();
    const double scale = latest.curvature / dot(latest.change, latest.change);
    for (double& element : result) element *= scale;
    for (std::size_t i = 0; i < pairs_.size(); ++i) {
      add_scaled(result, weights[i] - dot(pairs_[i].change, result) / pairs_[i].curvature, pairs_[i].step);
    }
    return result;
  }

 private:
  /// Longer than is usual, because a pass over the data costs far more than the recursion.
  static constexpr std::size_t kLength = 50;

  struct Pair {
    std::vector<double> step;
    std::vector<double> change;
    double curvature = 0;
  };

  std::deque<Pair> pairs_;
};

}  // namespace

bool Evaluation::is_finite() const {
  return std::isfinite(value) && std::ranges::all_of(gradient, [](double x) { return std::isfinite(x); });
}

Evaluation evaluate(const Objective& objective, std::vector<double> point) {
  Evaluation result{.point = std::move(point)};
  result.gradient.resize(result.point.size());
  result.value = objective(result.point, result.gradient);
  return result;
}

Minimum minimize(const Objective& objective, Evaluation start, const StoppingRule& rule,
                 const Observer& observer) {
  Evaluation at = std::move(start);
  std::int64_t iterations = 0;
  const auto finish = [&](Status status) { return Minimum{std::move(at), status, iterations}; };
  if (!at.is_finite()) return finish(Status::not_finite);

  History history;
  bool may_continue = true;
  double smallest = std::numeric_limits<double>::infinity();
  int steps_without_gain = 0;
  while (true) {
    const double gradient = largest_magnitude(at.gradient);
    const bool within_noise = gradient <= rule.noise;
    steps_without_gain = gradient < smallest ? 0 : steps_without_gain + 1;
    smallest = std::min(smallest, gradient);
    if (gradient <= rule.tolerance || (within_noise && steps_without_gain >= kPatience)) {
      return finish(Status::converged);
    }
    if (!may_continue) return finish(Status::stopped);
    if (iterations >= rule.max_iterations) return finish(Status::iteration_limit);

    std::optional<Evaluation> next = search_line(objective, at, history.direction(at.gradient));
    if (next) {
      history.record(at, *next);
      at = std::move(*next);
      may_continue = observer(++iterations, rule.max_iterations);
    } else if (within_noise || history.empty()) {
      return finish(within_noise ? Status::converged : Status::stalled);
    } else {
      history.clear();
    }
  }
}

}  // namespace wearcast::numeric
