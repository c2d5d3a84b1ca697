#pragma once

#include "networks/network.hpp"
#include "windows/auto_count.hpp"

namespace wearcast::networks {

enum class NetworkLoss : std::uint8_t { automatic, squared, absolute, logistic, aft };
enum class SignalMixing : std::uint8_t { automatic, together, separate };

/// The model file holds every weight as text, and every rank holds several copies of them.
inline constexpr double kMostWeights = 2e7;
/// Of the values that one group of examples leaves in the layers.
inline constexpr double kMostActivations = 5e8;

struct NetworkSettings {
  NetworkSettings(NetworkKind own_kind, bool is_forecaster);

  void bind(const ParameterBinder& bind);
  void settle(const ProblemFacts& problem);

  /// These three also work before `settle`, with what "auto" usually stands for.
  std::size_t lookback_rows() const;
  std::size_t epoch_count() const;
  /// For windows with `step_width` inputs in each row.
  Architecture architecture(std::size_t step_width, std::size_t outputs) const;
  /// The rows that a window is padded to, which are whole segments.
  std::size_t padded_rows() const { return architecture(1, 1).length * segment.value(); }

  NetworkKind kind;
  bool forecasts;

  AutoCount lookback;
  AutoCount segment;
  std::int64_t hidden_size;
  AutoCount layers;
  SignalMixing signals = SignalMixing::automatic;

  NetworkLoss loss = NetworkLoss::automatic;
  Distribution distribution = Distribution::extreme;
  AutoCount epochs;
  AutoCount batch_size;
  double step_size = 0.003;
  double weight_decay = 0.01;
  double max_gradient_norm = 1;
  std::int64_t early_stopping_rounds = 10;
  double validation_fraction = 0.15;
  std::int64_t seed = 1;
  std::int64_t seeds = 1;
};

/// Bounds on the size of a network, which take no memory to find.
double estimated_weights(const Architecture& architecture);
double estimated_activations(const Architecture& architecture);
/// Throws an input error past either limit.
void check_size(const Architecture& architecture, std::int64_t seeds);

}  // namespace wearcast::networks
