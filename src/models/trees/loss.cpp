#include "trees/loss.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/portable_math.hpp"

namespace wearcast {
namespace {

/// The weighted mean of `loss_of(label - prediction)`.
template <class LossOf>
HeldOutError mean_of_errors(const LossContext& held_out, LossOf loss_of) {
  return [&comm = held_out.comm, rows = KeptRows(held_out.comm, held_out.examples),
          loss_of](const Predictions& totals) {
    return rows.mean(comm, [&](std::size_t row) { return loss_of(rows.labels[row] - totals[0][row]); });
  };
}

HeldOutError held_out_rmse(const LossContext& held_out) {
  return [mean_square = mean_of_errors(held_out, [](double error) { return error * error; })](
             const Predictions& totals) { return std::sqrt(mean_square(totals)); };
}

HeldOutError held_out_mae(const LossContext& held_out) {
  return mean_of_errors(held_out, [](double error) { return std::abs(error); });
}

HeldOutError held_out_pinball(const LossContext& held_out) {
  const double alpha = held_out.settings.alpha;
  return mean_of_errors(held_out, [=](double error) { return error * (error > 0 ? alpha : alpha - 1); });
}

HeldOutError held_out_log_loss(const LossContext& held_out) {
  return [&comm = held_out.comm, rows = KeptRows(held_out.comm, held_out.examples)](Predictions chances) {
    softmax(chances);
    return rows.mean(comm, [&](std::size_t row) {
      const auto label = static_cast<std::size_t>(rows.labels[row]);
      const double chance = chances.size() > 1 ? chances[label][row]
                            : label == 1       ? chances[0][row]
                                               : 1 - chances[0][row];
      return -portable_log(std::max(chance, 1e-15));
    });
  };
}

constexpr auto kLossKinds = std::to_array<LossKind>(
    {{.name = "squared", .make = squared_loss, .metric = {"rmse", held_out_rmse}, .is_compact = true},
     {.name = "absolute", .make = absolute_loss, .metric = {"mae", held_out_mae}, .predicts_mean = false},
     // Huber's loss changes with each round, so its values could not be compared.
     {.name = "huber", .make = huber_loss, .metric = {"mae", held_out_mae}},
     {.name = "quantile",
      .make = quantile_loss,
      .metric = {"pinball", held_out_pinball},
      .predicts_mean = false,
      .predicts_quantile = true},
     {.name = "logistic",
      .task = Task::classification,
      .make = logistic_loss,
      .metric = {"log_loss", held_out_log_loss}},
     {.name = "aft",
      .make = aft_loss,
      .metric = {"minus the log-likelihood", held_out_aft_loss},
      .models_lives = true}});

}  // namespace

std::span<const LossKind> loss_kinds() { return kLossKinds; }

Predictions LossContext::totals() const {
  Predictions all;
  for (const double base : ensemble.bases) all.emplace_back(examples.rows.size(), base);
  add_outputs(ensemble.trees, examples.design, all, &examples.rows);
  for (Buffer<double>& column : all)
    column.resize(keep_masked<double>(column, examples.rows.data(), column.data()));
  return all;
}

}  // namespace wearcast
