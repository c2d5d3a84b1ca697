#include "networks/settings.hpp"

#include <bit>

#include "wearcast/core/error.hpp"

namespace wearcast::networks {
namespace {

constexpr std::size_t kUsualLookback = 30;
constexpr std::size_t kUsualEpochs = 50;
constexpr std::size_t kUsualBatch = 256;

std::size_t rounded_up(std::size_t count, std::size_t divisor) { return (count + divisor - 1) / divisor; }

/// The fewest blocks that see a whole window. With n of them, that is 4 * 2^n - 3 steps.
std::size_t blocks_to_cover(std::size_t length) {
  return std::max<std::size_t>(1, std::bit_width((length + 2) / 4));
}

void bind_shape(const ParameterBinder& bind, NetworkSettings& settings) {
  const bool is_mlp = settings.kind == NetworkKind::mlp;
  settings.lookback.bind(
      bind,
      {.name = "lookback",
       .help = settings.forecasts ? "the number of past rows that a forecast is made from. With auto, it is "
                                    "four times the horizon and at least 24, but at most a tenth of the data"
                                  : fmt::format("the number of a tool's latest rows, including the current "
                                                "one, that the network takes as input. With auto, it is {}",
                                                is_mlp ? 1 : kUsualLookback),
       .maximum = 10000});
  if (!is_mlp) {
    settings.segment.bind(bind,
                          {.name = "segment",
                           .help = "the number of rows that the network processes as one step. With auto, it "
                                   "is 1 up to a lookback of 64, and otherwise a sixteenth of the lookback",
                           .maximum = 10000});
  }
  bind(settings.hidden_size, {.name = "hidden-size",
                              .help = "the units or channels of each hidden layer",
                              .minimum = 1,
                              .maximum = 4096});
  settings.layers.bind(
      bind,
      {.name = "layers",
       .help = settings.kind == NetworkKind::tcn
                   ? "the number of residual blocks. With auto, there are enough to cover the whole lookback"
                   : fmt::format("the number of hidden layers. With auto, it is {}", is_mlp ? 2 : 1),
       .maximum = 16});
  if (!settings.forecasts) return;
  bind(settings.signals, {.name = "signal-mixing",
                          .help = "whether the network takes all signals together, or forecasts each from "
                                  "its own past. With auto, they are separate for a horizon above 12",
                          .choices = {"auto", "together", "separate"}});
}

void bind_loss(const ParameterBinder& bind, NetworkSettings& settings) {
  if (settings.forecasts) {
    return bind(settings.loss, {.name = "loss",
                                .help = "what the fit minimises. With auto, it is squared",
                                .choices = {"auto", "squared", "absolute"}});
  }
  using enum Task;
  bind(settings.loss,
       {.name = "loss",
        .help = "what the fit minimises. With auto, it is logistic for classes, aft with censored rows, "
                "and else squared",
        .choices = {"auto", "squared", "absolute", "logistic", "aft"},
        .tasks = {{"squared", regression},
                  {"absolute", regression},
                  {"logistic", classification},
                  {"aft", regression}}});
  Parameter lives = distribution_parameter();
  lives.needs = {{"loss", {"aft"}}};
  bind(settings.distribution, std::move(lives));
}

}  // namespace

NetworkSettings::NetworkSettings(NetworkKind own_kind, bool is_forecaster)
    : kind(own_kind), forecasts(is_forecaster), hidden_size(own_kind == NetworkKind::tcn ? 32 : 64) {}

void NetworkSettings::bind(const ParameterBinder& bind) {
  bind_shape(bind, *this);
  bind_loss(bind, *this);
  epochs.bind(bind, {.name = "epochs",
                     .help = "the number of passes over the training rows. With auto, it is from 10 to 200, "
                             "and gives about 4,000 batches",
                     .maximum = 100000});
  batch_size.bind(bind, {.name = "batch-size",
                         .help = "the number of rows in each update of the weights. With auto, it is 256, or "
                                 "less for under 8,192 rows",
                         .maximum = 65536});
  bind(
      step_size,
      {.name = "step-size",
       .help =
           "the peak learning rate of the AdamW optimiser. The rate first rises to this, and then falls to 0",
       .maximum = 1,
       .excludes_minimum = true});
  bind(weight_decay, {.name = "weight-decay",
                      .help = "AdamW shrinks the weights by this times the learning rate in each update",
                      .maximum = 1});
  bind(max_gradient_norm, {.name = "max-gradient-norm",
                           .help = "gradient clipping: a gradient with a larger norm is scaled down to this",
                           .excludes_minimum = true});
  bind(early_stopping_rounds,
       {.name = "early-stopping-rounds",
        .help = "stop after this many epochs without a lower loss on held-out tools, and keep the best "
                "epoch. 0 is off"});
  bind(validation_fraction, {.name = "validation-fraction",
                             .help = "the share of the training tools that early stopping holds out",
                             .maximum = 0.9,
                             .excludes_minimum = true,
                             .needs = {{"early-stopping-rounds"}}});
  bind(seed, seed_parameter());
  bind(seeds,
       {.name = "seeds",
        .help = "the number of networks to train, each with another seed. The model averages their outputs",
        .minimum = 1,
        .maximum = 100});
}

void NetworkSettings::settle(const ProblemFacts& problem) {
  const std::size_t window =
      lookback.settle(forecasts ? usual_forecast_lookback(problem, 24) : lookback_rows());
  if (kind != NetworkKind::mlp && segment.settle(window <= 64 ? 1 : rounded_up(window, 16)) > window)
    throw input_error("[[segment]] cannot be longer than [[lookback]], which is {}.", window);
  layers.settle(architecture(1, 1).layers);
  if (forecasts && signals == SignalMixing::automatic)
    signals = problem.horizon > 12 ? SignalMixing::separate : SignalMixing::together;
  if (loss == NetworkLoss::automatic) {
    loss = problem.classes > 0          ? NetworkLoss::logistic
           : problem.has_censored_lives ? NetworkLoss::aft
                                        : NetworkLoss::squared;
  }
  const auto rows = static_cast<std::size_t>(std::max<std::int64_t>(1, problem.rows.value_or(1)));
  const std::size_t batch = batch_size.settle(std::clamp(std::bit_floor(rows / 32), kGroupSize, kUsualBatch));
  epochs.settle(std::clamp<std::size_t>(4000 * batch / rows, 10, 200));
}

std::size_t NetworkSettings::lookback_rows() const {
  return lookback.value_or(kind == NetworkKind::mlp && !forecasts ? 1 : kUsualLookback);
}

std::size_t NetworkSettings::epoch_count() const { return epochs.value_or(kUsualEpochs); }

Architecture NetworkSettings::architecture(std::size_t step_width, std::size_t outputs) const {
  const std::size_t length = rounded_up(lookback_rows(), segment.value());
  const std::size_t usual_layers = kind == NetworkKind::tcn   ? blocks_to_cover(length)
                                   : kind == NetworkKind::mlp ? 2
                                                              : 1;
  return {kind,
          length,
          step_width * segment.value(),
          static_cast<std::size_t>(hidden_size),
          layers.value_or(usual_layers),
          outputs};
}

double estimated_weights(const Architecture& architecture) {
  const auto [kind, length, inputs, hidden, layers, outputs] = architecture;
  const bool is_mlp = kind == NetworkKind::mlp;
  const auto of_inputs = static_cast<double>(is_mlp ? length * inputs : 4 * inputs);
  const auto of_hidden = static_cast<double>(is_mlp ? hidden * (layers - 1) : 4 * hidden * (2 * layers - 1));
  return static_cast<double>(hidden) * (of_inputs + of_hidden + static_cast<double>(outputs + 4 * layers));
}

double estimated_activations(const Architecture& architecture) {
  const auto [kind, length, inputs, hidden, layers, outputs] = architecture;
  const std::size_t by_step = 2 * inputs + (kind == NetworkKind::mlp ? 0 : 9 * hidden * layers);
  return static_cast<double>(kGroupSize) *
         static_cast<double>(length * by_step + 2 * (hidden * layers + outputs));
}

void check_size(const Architecture& architecture, std::int64_t seeds) {
  if (architecture.inputs == 0) throw input_error("A network needs at least one feature.");
  const double weights = estimated_weights(architecture) * static_cast<double>(seeds);
  if (weights > kMostWeights) {
    throw input_error(
        "The model would have about {:.0f} million weights, and the limit is {:.0f} million. Lower "
        "[[hidden-size]], [[lookback]] or [[seeds]].",
        weights / 1e6, kMostWeights / 1e6);
  }
  if (estimated_activations(architecture) > kMostActivations) {
    throw input_error(
        "The network's layers would hold over {:.0f} GB for each window's steps. Lower [[hidden-size]] or "
        "[[lookback]], or raise [[segment]].",
        4 * kMostActivations / 1e9);
  }
}

}  // namespace wearcast::networks
