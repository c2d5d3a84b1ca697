#include "networks/network_model.hpp"

#include <cmath>

#include "built_in.hpp"
#include "networks/losses.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/portable_math.hpp"

namespace wearcast::networks {
namespace {

/// The networks of a model, ready to score. It refers to the model.
class Scoring {
 public:
  Scoring(const Coding& coding, std::span<const TrainedNetwork> trained, const Architecture& architecture)
      : coding_(coding), inputs_(kGroupSize * architecture.length * architecture.inputs) {
    for (const TrainedNetwork& own : trained) networks_.emplace_back(architecture).use(own.weights);
  }

  Predictions outputs(const Design& design, const RowMask* wanted) {
    Predictions predictions(coding_.parts() * coding_.outputs(), Buffer<double>(design.share.rows, 0.0));
    std::vector<std::size_t> rows;
    for (std::size_t row = 0; row < design.share.rows; ++row) {
      if (wanted == nullptr || (*wanted)[row] != 0) rows.push_back(row);
      if (rows.size() < kGroupSize && row + 1 < design.share.rows) continue;
      for (std::size_t part = 0; part < coding_.parts() && !rows.empty(); ++part)
        score_group(design, rows, part, predictions);
      rows.clear();
    }
    return predictions;
  }

 private:
  void score_group(const Design& design, std::span<const std::size_t> rows, std::size_t part,
                   Predictions& predictions) {
    const Matrix windows{inputs_.data(), rows.size(), inputs_.size() / kGroupSize};
    for (std::size_t i = 0; i < rows.size(); ++i) coding_.write_inputs(design, rows[i], part, &windows(i, 0));
    const std::size_t width = coding_.outputs();
    means_.assign(rows.size() * width, 0);
    const double share = 1 / static_cast<double>(networks_.size());
    for (Network& network : networks_) {
      const float* outputs = network.forward(windows).data;
      for (std::size_t i = 0; i < means_.size(); ++i) means_[i] += share * outputs[i];
    }
    for (std::size_t i = 0; i < rows.size(); ++i)
      coding_.read_outputs(design, rows[i], part, {&means_[i * width], width}, predictions);
  }

  const Coding& coding_;
  std::deque<Network> networks_;
  Buffer<float> inputs_;
  std::vector<double> means_;
};

class NetworkModel final : public Model {
 public:
  NetworkModel(std::unique_ptr<Coding> coding, std::vector<TrainedNetwork> networks, NetworkSettings settings)
      : coding_(std::move(coding)), networks_(std::move(networks)), settings_(std::move(settings)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    return predict_with(*prepare(), design, wanted);
  }
  Predictor predictor(const Design& /*layout*/) const override {
    return
        [this, scoring = prepare()](const Design& design) { return predict_with(*scoring, design, nullptr); };
  }

  Contributions contributions(const Design& design, const ContributionRequest& request) const override {
    ContributionRequest from_centres = request;
    from_centres.typical = coding_->centres();
    return Model::contributions(design, from_centres);
  }

  void save(Json& json) const override {
    coding_->save(json);
    for (const TrainedNetwork& network : networks_) {
      json["networks"].push_back({{"training_losses", network.training_losses},
                                  {"held_out_losses", network.held_out_losses},
                                  {"weights", network.weights}});
    }
  }

  bool uses_feature(std::size_t position) const override { return coding_->uses_feature(position); }
  std::string why_constant(std::int64_t /*rows*/) const override { return "No feature varies."; }

  std::optional<LifeErrors> life_errors() const override {
    if (settings_.loss != NetworkLoss::aft) return std::nullopt;
    double sum = 0;
    for (const TrainedNetwork& network : networks_) sum += network.weights.back();
    const double mean = sum / static_cast<double>(networks_.size());
    return LifeErrors{settings_.distribution,
                      coding_->label_scale() * portable_exp(kScaleWeightFactor * mean)};
  }

  void describe(const ModelContext& context, Json& json) const override {
    json["weights_per_network"] = networks_.front().weights.size();
    if (const auto errors = life_errors()) json["scale"] = errors->scale;
    for (const TrainedNetwork& network : networks_) {
      json["networks"].push_back({{"best_epoch", network.best_epoch()},
                                  {"training_losses", network.training_losses},
                                  {"held_out_losses", network.held_out_losses}});
    }
    if (settings_.early_stopping_rounds > 0) json["early_stopping"] = {{"held_out", context.held_out}};
  }

  ModelSummary summary(const Json& description) const override {
    TextRows facts{{"size", fmt::format("{} of {}", counted(std::ssize(networks_), "network"),
                                        counted(std::ssize(networks_.front().weights), "weight"))}};
    if (description.contains("early_stopping")) {
      std::vector<std::string> kept;
      kept.reserve(networks_.size());
      for (const TrainedNetwork& network : networks_)
        kept.push_back(fmt::format("{} of {}", network.best_epoch(), network.training_losses.size()));
      facts.push_back({"early stopping", fmt::format("kept epoch {}, by the loss on {}", list_names(kept),
                                                     held_out_text(description))});
    }
    if (const auto errors = life_errors()) facts.push_back({"scale", fmt::format("{:.7g}", errors->scale)});
    return {.facts = std::move(facts)};
  }

  ModelDetails details() const override {
    const TrainedNetwork& first = networks_.front();
    return {.held_out_metric = "loss",
            .held_out_errors = first.held_out_losses,
            .best_round = first.best_epoch(),
            .epoch_losses = first.training_losses};
  }

 private:
  std::shared_ptr<Scoring> prepare() const {
    return std::make_shared<Scoring>(*coding_, networks_,
                                     settings_.architecture(coding_->step_width(), coding_->outputs()));
  }

  Predictions predict_with(Scoring& scoring, const Design& design, const RowMask* wanted) const {
    std::vector<RowWindow> windows;
    Predictions outputs = scoring.outputs(design.steps ? design : with_single_rows(design, windows), wanted);
    if (const auto errors = life_errors()) {
      const double shift = errors->scale * quantile_of(errors->distribution, 0.5);
      for (double& location : outputs[0]) location = portable_exp(location + shift);
    } else if (settings_.loss == NetworkLoss::logistic && outputs.size() > 1) {
      softmax(outputs);
    } else if (settings_.loss == NetworkLoss::logistic) {
      for (double& log_odds : outputs[0]) log_odds = 1 / (1 + portable_exp(-log_odds));
    }
    return outputs;
  }

  std::unique_ptr<Coding> coding_;
  std::vector<TrainedNetwork> networks_;
  NetworkSettings settings_;
};

}  // namespace

std::unique_ptr<Model> network_model(std::unique_ptr<Coding> coding, std::vector<TrainedNetwork> networks,
                                     const NetworkSettings& settings) {
  return std::make_unique<NetworkModel>(std::move(coding), std::move(networks), settings);
}

std::vector<TrainedNetwork> read_networks(const Json& json, const Coding& coding,
                                          const NetworkSettings& settings) {
  const std::size_t count =
      Network(settings.architecture(coding.step_width(), coding.outputs())).weight_count() +
      (settings.loss == NetworkLoss::aft ? 1 : 0);
  std::vector<TrainedNetwork> networks;
  for (const Json& own : saved::list_at(json, "networks")) {
    networks.push_back({saved::list_at(own, "weights", count).get<std::vector<float>>(),
                        saved::list_at(own, "training_losses").get<std::vector<double>>(),
                        saved::list_at(own, "held_out_losses").get<std::vector<double>>()});
  }
  saved::require(!networks.empty() && std::ssize(networks) <= settings.seeds,
                 "it has the wrong number of networks");
  return networks;
}

Design with_single_rows(const Design& design, std::vector<RowWindow>& windows) {
  windows.resize(design.share.rows);
  for (std::uint32_t row = 0; row < windows.size(); ++row) windows[row] = {row, row, row + 1};
  return {.share = design.share,
          .features = design.features,
          .steps = features_by_step(design),
          .windows = windows};
}

}  // namespace wearcast::networks
