#include <algorithm>
#include <cmath>
#include <compare>

#include "wearcast/numeric/minimize.hpp"

namespace wearcast::numeric {
namespace {

/// A quadratic with the lasso penalty, and a point that moves towards its minimum.
class LassoModel {
 public:
  LassoModel(const Square& hessian, std::span<const double> weights, std::span<const int> signs,
             const Evaluation& at)
      : hessian_(hessian), weights_(weights), signs_(signs), point_(at.point), gradient_(at.gradient) {}

  /// Coordinate descent finds out which elements are 0, but is slow on correlated ones. So a linear system
  /// gives the others.
  std::vector<double> solve() && {
    constexpr int kMostRounds = 100;
    for (int round = 0; round < kMostRounds; ++round) {
      descend_coordinates();
      solve_for_nonzeros();
      if (zeros_are_optimal()) break;
    }
    return std::move(point_);
  }

 private:
  bool has_wrong_sign(std::size_t j, double value) const { return !signs_.empty() && signs_[j] * value < 0; }
  /// Whether the element can stay at 0 while its slope is not 0.
  bool can_stick(std::size_t j) const { return weights_[j] > 0 || (!signs_.empty() && signs_[j] != 0); }

  void move(std::size_t j, double value) {
    if (value == point_[j]) return;
    add_scaled(gradient_, value - point_[j], hessian_.row(j));
    point_[j] = value;
  }

  /// Sweeps until the signs have settled.
  void descend_coordinates() {
    constexpr int kMostSweeps = 500;
    // The linear system costs about as much as one sweep for every 100 elements.
    const std::size_t patience = 2 + point_.size() / 200;
    std::size_t quiet_sweeps = 0;
    for (int sweep = 0; sweep < kMostSweeps && quiet_sweeps < patience; ++sweep) {
      ++quiet_sweeps;
      for (std::size_t j = 0; j < point_.size(); ++j) {
        const double unshrunk = point_[j] * hessian_(j, j) - gradient_[j];
        const double value =
            has_wrong_sign(j, unshrunk)
                ? 0
                : std::copysign(std::max(0.0, std::abs(unshrunk) - weights_[j]), unshrunk) / hessian_(j, j);
        if (can_stick(j) && (value <=> 0.0) != (point_[j] <=> 0.0)) quiet_sweeps = 0;
        move(j, value + 0.0);
      }
    }
  }

  bool is_held(std::size_t j) const { return point_[j] == 0 && can_stick(j); }

  /// Goes to the minimum under the present signs. An element that reaches 0 on the way stays there.
  void solve_for_nonzeros() {
    std::vector<std::size_t> free;
    std::vector<double> scales;
    for (std::size_t j = 0; j < point_.size(); ++j) {
      if (is_held(j)) continue;
      free.push_back(j);
      scales.push_back(1 / std::sqrt(hessian_(j, j)));
    }
    Square upper = shifted_cholesky(free.size(), [&](std::size_t i, std::span<double> row) {
      for (std::size_t k = i; k < free.size(); ++k)
        row[k - i] = hessian_(free[i], free[k]) * scales[i] * scales[k];
    });
    while (const std::optional<std::size_t> zero = step_nonzeros(free, scales, upper))
      remove_variable(upper, *zero);
  }

  /// `upper` is the factor of the `free` elements' Hessian, times their `scales`. Returns the position among
  /// them of an element that cut the step short by reaching 0.
  std::optional<std::size_t> step_nonzeros(std::span<const std::size_t> free, std::span<const double> scales,
                                           const Square& upper) {
    std::vector<double> step(free.size());
    for (std::size_t i = 0; i < free.size(); ++i) {
      const std::size_t j = free[i];
      if (!is_held(j)) step[i] = -(gradient_[j] + std::copysign(weights_[j], point_[j])) * scales[i];
    }
    step = numeric::solve(upper, solve_transposed(upper, step));

    double share = 1;
    std::optional<std::size_t> first_zero;
    for (std::size_t i = 0; i < free.size(); ++i) {
      const std::size_t j = free[i];
      step[i] *= is_held(j) ? 0 : scales[i];
      if (!can_stick(j) || !(step[i] / point_[j] * share < -1)) continue;
      share = -point_[j] / step[i];
      first_zero = i;
    }
    for (std::size_t i = 0; i < free.size(); ++i)
      move(free[i], i == first_zero ? 0 : point_[free[i]] + share * step[i]);
    return first_zero;
  }

  bool zeros_are_optimal() const {
    for (std::size_t j = 0; j < point_.size(); ++j) {
      if (is_held(j) && !has_wrong_sign(j, -gradient_[j]) &&
          std::abs(gradient_[j]) > weights_[j] * (1 + 1e-9))
        return false;
    }
    return true;
  }

  const Square& hessian_;
  std::span<const double> weights_;
  std::span<const int> signs_;
  std::vector<double> point_;
  std::vector<double> gradient_;
};

double added_penalty(std::span<const double> weights, std::span<const double> from,
                     std::span<const double> to) {
  double total = 0;
  for (std::size_t j = 0; j < weights.size(); ++j)
    total += weights[j] * (std::abs(to[j]) - std::abs(from[j]));
  return total;
}

/// Halves the step until the penalised objective falls. Where values differ only by rounding, slopes decide.
std::optional<Evaluation> backtrack(const Objective& objective, std::span<const double> weights,
                                    const Evaluation& from, std::vector<double> target, double length) {
  constexpr int kMostHalvings = 60;
  const std::vector<double> step = difference(target, from.point);
  double share = 1;
  for (int halving = 0; halving < kMostHalvings; ++halving) {
    Evaluation found = evaluate(objective, target);
    const double change = found.value - from.value + added_penalty(weights, from.point, target);
    const bool is_rounding = std::abs(change) <= kValueNoise * (1 + std::abs(from.value));
    const bool falls = is_rounding
                           ? dot(difference(found.gradient, from.gradient), step) <= 1.9 * length * length
                           : change <= -1e-4 * share * length * length;
    if (found.is_finite() && falls) return found;
    target = from.point;
    add_scaled(target, share /= 2, step);
  }
  return std::nullopt;
}

void update_bfgs(Square& hessian, const Evaluation& from, const Evaluation& to) {
  const std::vector<double> step = difference(to.point, from.point);
  const std::vector<double> change = difference(to.gradient, from.gradient);
  const std::vector<double> expected = multiply(hessian, step);
  const double found = dot(step, change);
  const double assumed = dot(step, expected);
  if (!(found > 1e-4 * assumed && assumed > 0)) return;
  for (std::size_t i = 0; i < hessian.size; ++i) {
    add_scaled(hessian.row(i), change[i] / found, change);
    add_scaled(hessian.row(i), -expected[i] / assumed, expected);
  }
}

}  // namespace

Minimum minimize_with_lasso(const Objective& objective, std::span<const double> weights, Square hessian,
                            std::vector<double> start, const StoppingRule& rule, const Observer& observer,
                            std::span<const int> signs) {
  for (std::size_t j = 0; j < signs.size(); ++j) start[j] = signs[j] * start[j] < 0 ? 0 : start[j];
  Minimum minimum{evaluate(objective, std::move(start)), Status::not_finite};
  Evaluation& at = minimum.at;
  if (!at.is_finite()) return minimum;
  const auto finish = [&](Status status) { return Minimum{std::move(at), status, minimum.iterations}; };
  for (bool may_continue = true;; may_continue = observer(++minimum.iterations, rule.max_iterations)) {
    std::vector<double> target = LassoModel(hessian, weights, signs, at).solve();
    const std::vector<double> step = difference(target, at.point);
    const double length = std::sqrt(std::abs(dot(step, multiply(hessian, step))));
    if (length <= std::max(rule.tolerance, rule.noise)) {
      at.point = std::move(target);
      return finish(Status::converged);
    }
    if (!may_continue) return finish(Status::stopped);
    if (minimum.iterations >= rule.max_iterations) return finish(Status::iteration_limit);
    std::optional<Evaluation> next = backtrack(objective, weights, at, std::move(target), length);
    if (!next) return finish(Status::stalled);
    update_bfgs(hessian, at, *next);
    at = std::move(*next);
  }
}

}  // namespace wearcast::numeric
