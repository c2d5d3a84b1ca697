#include "networks/training.hpp"

#include <cmath>
#include <optional>
#include <utility>

#include "networks/batches.hpp"
#include "networks/losses.hpp"
#include "networks/optimizer.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::networks {
namespace {

/// The observer is called, and the state is saved, after so many updates.
constexpr std::int64_t kUpdatesPerRound = 64;
/// Early stopping watches a sample of this size, in batches of the next.
constexpr std::int64_t kMostWatched = 32768;
constexpr std::int64_t kWatchedAtOnce = 1024;
/// Targets are standardised, so a network that has learned nothing has a mean loss of about 1.
constexpr double kDivergedLoss = 50;

/// All that a checkpoint holds.
struct TrainingState {
  /// The last is still being trained, unless its optimiser has no weights.
  std::vector<TrainedNetwork> networks;
  Optimizer optimizer;
  /// The sum of the losses in the present epoch.
  double epoch_loss = 0;

  /// Saves with a `ByteWriter`, and reads with a `ByteReader`.
  void transfer(auto&& archive) {
    std::size_t count = networks.size();
    archive(count, epoch_loss, optimizer.weights, optimizer.first_moments, optimizer.second_moments,
            optimizer.averages, optimizer.updates, optimizer.first_bias, optimizer.second_bias);
    networks.resize(count);
    for (TrainedNetwork& network : networks)
      archive(network.weights, network.training_losses, network.held_out_losses);
  }
};

/// Collective. What the sum of a batch's gradients is divided by, which is usually its size. If a few rows
/// have much of the weight, clipping would shorten just the batches that hold one, and take their weight away
/// again. So all gradients are then made smaller, which does not change AdamW's steps.
double gradient_divisor(const Batches& batches, double batch_size) {
  return batch_size * std::max(1.0, 2 * batches.mean_squared_weight() / std::sqrt(batch_size));
}

class Training {
 public:
  Training(const Communicator& comm, const Examples& examples, const Coding& coding,
           const NetworkSettings& settings, const FitOptions& options)
      : comm_(comm),
        settings_(settings),
        options_(options),
        architecture_(settings.architecture(coding.step_width(), coding.outputs())),
        inputs_(architecture_.length * architecture_.inputs),
        network_(architecture_),
        gradient_(network_.weight_count() + (settings.loss == NetworkLoss::aft ? 1 : 0)),
        batches_(comm, examples, examples.rows, coding, inputs_),
        batch_size_(std::min(static_cast<std::int64_t>(settings.batch_size.value()), batches_.count())),
        updates_per_epoch_((batches_.count() + batch_size_ - 1) / batch_size_),
        most_updates_(updates_per_epoch_ * static_cast<std::int64_t>(settings.epoch_count())),
        gradient_divisor_(gradient_divisor(batches_, static_cast<double>(batch_size_))),
        sums_(gradient_.size(), static_cast<std::size_t>(batch_size_)) {
    if (options.held_out != nullptr) watched_.emplace(comm, examples, *options.held_out, coding, inputs_);
  }

  std::vector<TrainedNetwork> run() {
    if (options_.checkpoint != nullptr) {
      options_.checkpoint->resume([&](std::string_view& bytes, std::size_t /*steps*/) {
        ByteReader reader{bytes};
        state_.transfer(reader);
        bytes = reader.bytes;
      });
    }
    const Optimizer& optimizer = state_.optimizer;
    while (report_progress() && (is_training() || std::ssize(state_.networks) < settings_.seeds)) {
      if (!is_training()) start_network();
      do {
        update();
      } while (is_training() && optimizer.updates % kUpdatesPerRound != 0);
    }
    if (state_.networks.empty()) start_network();
    if (state_.networks.back().weights.empty()) state_.networks.back().weights = optimizer.averages;
    return std::move(state_.networks);
  }

 private:
  bool is_training() const { return !state_.optimizer.weights.empty(); }
  std::uint32_t seed() const {
    return static_cast<std::uint32_t>(settings_.seed + std::ssize(state_.networks) - 1);
  }

  /// Returns whether to go on.
  bool report_progress() {
    const std::int64_t done = std::ssize(state_.networks) * most_updates_ -
                              (is_training() ? most_updates_ - state_.optimizer.updates : 0);
    if (options_.checkpoint != nullptr) {
      options_.checkpoint->record_state(
          static_cast<std::size_t>(done),
          [&](std::string& bytes, std::size_t /*first*/) { state_.transfer(ByteWriter{bytes}); });
    }
    return options_.observer(done, settings_.seeds * most_updates_);
  }

  void start_network() {
    state_.networks.emplace_back();
    std::vector<float> weights = network_.initial_weights(seed());
    weights.resize(gradient_.size());
    state_.optimizer = Optimizer(std::move(weights));
  }

  /// Collective. Leaves in `sums` the loss of the examples and, if it `learns`, their gradient.
  void sum_batch(Matrix examples, std::span<const float> weights, bool learns, BatchSums& sums) {
    sums.clear();
    if (examples.rows > 0) network_.use(weights, gradient_.data());
    for (std::size_t first = 0; first < examples.rows; first += kGroupSize) {
      const Matrix group =
          examples.block(first, 0, std::min(kGroupSize, examples.rows - first), examples.columns);
      const Matrix outputs = network_.forward(group.block(0, 0, group.rows, inputs_));
      ExampleLoss loss{settings_.loss, settings_.distribution, weights.back()};
      double total = 0;
      for (std::size_t i = 0; i < group.rows; ++i) {
        const double weight = group(i, group.columns - 1);
        total += weight *
                 loss.take({&outputs(i, 0), outputs.columns}, &group(i, inputs_), weight / gradient_divisor_);
      }
      if (learns) network_.backward(outputs);
      if (learns && settings_.loss == NetworkLoss::aft)
        gradient_.back() = static_cast<float>(loss.scale_gradient);
      sums.add_group(learns ? std::span(gradient_) : std::span<float>(), total);
    }
    sums.reduce(comm_);
  }

  void update() {
    Optimizer& optimizer = state_.optimizer;
    const auto epoch = static_cast<std::uint64_t>(optimizer.updates / updates_per_epoch_);
    const std::int64_t first = optimizer.updates % updates_per_epoch_ * batch_size_;
    const auto size = static_cast<std::size_t>(std::min(batch_size_, batches_.count() - first));
    sum_batch(batches_.fetch({seed(), Purpose::batches}, epoch, first, size), optimizer.weights, true, sums_);
    state_.epoch_loss += sums_.loss();
    optimizer.update(sums_, settings_, most_updates_);
    if (optimizer.updates % updates_per_epoch_ == 0) end_epoch();
  }

  double held_out_loss(Batches& watched) {
    const std::int64_t count = std::min(kMostWatched, watched.count());
    BatchSums sums(0, kWatchedAtOnce);
    double total = 0;
    for (std::int64_t first = 0; first < count; first += kWatchedAtOnce) {
      const auto size = static_cast<std::size_t>(std::min(kWatchedAtOnce, count - first));
      sum_batch(watched.fetch({0, Purpose::batches}, 0, first, size), state_.optimizer.averages, false, sums);
      total += sums.loss();
    }
    return total / static_cast<double>(count);
  }

  void end_epoch() {
    TrainedNetwork& network = state_.networks.back();
    const double loss = std::exchange(state_.epoch_loss, 0) / static_cast<double>(batches_.count());
    network.training_losses.push_back(loss);
    const std::size_t epoch = network.training_losses.size();
    const auto is_finite = [](float weight) { return std::isfinite(weight); };
    if (loss > kDivergedLoss || !std::ranges::all_of(state_.optimizer.averages, is_finite)) {
      throw input_error(
          "The fit diverged: in epoch {}, its loss grew to far more than that of an untrained network. Lower "
          "[[step-size]], which is {}.",
          epoch, settings_.step_size);
    }
    if (watched_) network.held_out_losses.push_back(held_out_loss(*watched_));
    if (network.best_epoch() == epoch) network.weights = state_.optimizer.averages;
    const bool has_stalled =
        watched_ && epoch - network.best_epoch() >= static_cast<std::size_t>(settings_.early_stopping_rounds);
    if (has_stalled || state_.optimizer.updates == most_updates_) state_.optimizer = {};
  }

  const Communicator& comm_;
  const NetworkSettings& settings_;
  const FitOptions& options_;
  Architecture architecture_;
  std::size_t inputs_;
  Network network_;
  /// Of one group.
  std::vector<float> gradient_;
  Batches batches_;
  std::optional<Batches> watched_;
  std::int64_t batch_size_;
  std::int64_t updates_per_epoch_;
  std::int64_t most_updates_;
  double gradient_divisor_;
  BatchSums sums_;
  TrainingState state_;
};

}  // namespace

std::size_t TrainedNetwork::best_epoch() const {
  if (held_out_losses.empty()) return training_losses.size();
  return static_cast<std::size_t>(std::ranges::min_element(held_out_losses) - held_out_losses.begin()) + 1;
}

std::vector<TrainedNetwork> train_networks(const Communicator& comm, const Examples& examples,
                                           const Coding& coding, const NetworkSettings& settings,
                                           const FitOptions& options) {
  return Training(comm, examples, coding, settings, options).run();
}

}  // namespace wearcast::networks
