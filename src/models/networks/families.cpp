// The four networks, behind the interface of all models.
#include "built_in.hpp"
#include "networks/network_model.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::networks {
namespace {

class NetworkLearner final : public Learner {
 public:
  NetworkLearner(NetworkKind kind, bool forecasts) : settings_(kind, forecasts) {}

  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }
  void settle(const ProblemFacts& problem) override { settings_.settle(problem); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& given,
                             const FitOptions& options) const override {
    if (given.design.offsets) throw input_error("A network takes no offset(). Use it as a feature instead.");
    std::vector<RowWindow> windows;
    const Design design = given.design.steps ? given.design : with_single_rows(given.design, windows);
    const Examples examples{.design = design,
                            .labels = given.labels,
                            .rows = given.rows,
                            .weights = given.weights,
                            .classes = given.classes,
                            .failed = given.failed,
                            .horizon = given.horizon};
    auto coding = (settings_.forecasts ? fit_forecast_coding : fit_label_coding)(comm, examples, settings_);
    std::vector<TrainedNetwork> networks = train_networks(comm, examples, *coding, settings_, options);
    return network_model(std::move(coding), std::move(networks), settings_);
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    auto coding = (settings_.forecasts ? load_forecast_coding : load_label_coding)(json, context, settings_);
    std::vector<TrainedNetwork> networks = read_networks(json, *coding, settings_);
    return network_model(std::move(coding), std::move(networks), settings_);
  }

  LearnerTraits traits() const override {
    LearnerTraits traits{.models_lives = settings_.loss == NetworkLoss::aft,
                         .predicts_mean = settings_.loss != NetworkLoss::absolute,
                         .rounds = settings_.epoch_count(),
                         .lookback = settings_.lookback_rows()};
    if (traits.models_lives)
      traits.label_range = {.least = 0, .reason = "aft models a time, which cannot be negative"};
    if (settings_.early_stopping_rounds > 0)
      traits.early_stopping = {settings_.validation_fraction, static_cast<std::uint32_t>(settings_.seed)};
    return traits;
  }

  double cost() const override {
    // A pass over a row takes about as long as 80 weights do, forwards and backwards.
    const Architecture usual = settings_.architecture(16, 1);
    const double uses = usual.kind == NetworkKind::mlp ? 1 : static_cast<double>(usual.length);
    return static_cast<double>(settings_.epoch_count()) * static_cast<double>(settings_.seeds) * uses *
           estimated_weights(usual) / (usual.kind == NetworkKind::tcn ? 400 : 80);
  }

  double memory(const DataShape& shape) const override {
    const bool is_separate = settings_.signals == SignalMixing::separate;
    const double width = shape.indicators + (is_separate ? 1 - shape.signals : shape.signals);
    const Architecture own =
        settings_.architecture(static_cast<std::size_t>(width),
                               static_cast<std::size_t>(shape.outputs / (is_separate ? shape.signals : 1)));
    const auto seeds = static_cast<double>(settings_.seeds);
    // The optimiser, the sums and the checkpoint hold each weight, and the model's text needs more.
    const double weights = estimated_weights(own) * (60 + seeds * (shape.model.is_saved ? 80 : 12));
    const auto batch = static_cast<double>(std::max<std::size_t>(1024, settings_.batch_size.value()));
    return window_bytes(shape) + weights + 4 * seeds * estimated_activations(own) +
           12 * batch * static_cast<double>(own.length * own.inputs + own.outputs) * shape.rows_per_rank /
               std::max(1.0, shape.rows);
  }

 private:
  NetworkSettings settings_;
};

}  // namespace
}  // namespace wearcast::networks

namespace wearcast {

std::vector<Family> network_families(bool forecasts) {
  using enum networks::NetworkKind;
  const auto family = [&](networks::NetworkKind kind, const char* name, const char* summary) {
    return Family{.name = name,
                  .summary = summary,
                  .make = [=] { return std::make_unique<networks::NetworkLearner>(kind, forecasts); },
                  .encoding = Encoding::indicators,
                  .only_task = forecasts ? std::optional(Task::forecast) : std::nullopt,
                  .is_default = forecasts && kind == mlp,
                  .saves_progress = true};
  };
  return {family(mlp, "mlp", "a feed-forward neural network"),
          family(lstm, "lstm", "a long short-term memory network"),
          family(gru, "gru", "a network of gated recurrent units"),
          family(tcn, "tcn", "a temporal convolutional network")};
}

}  // namespace wearcast
