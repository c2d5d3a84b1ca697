// For a number, a class or a life.
#include <cmath>

#include "networks/coding.hpp"
#include "shortest_time.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/portable_math.hpp"
#include "windows/feature_scaling.hpp"

namespace wearcast::networks {
namespace {

/// The absolute loss has the same gradient however far off a label is. So its standardised labels are kept
/// this close to 0, lest an outlier's loss pass for divergence.
constexpr float kLargestAbsoluteTarget = 300;

struct LabelScaling {
  double offset = 0;
  double scale = 1;
  /// For a life: what stands in for a time of 0. Only training needs it.
  double shortest = 0;
};

class LabelCoding final : public Coding {
 public:
  LabelCoding(FeatureScaling features, LabelScaling label, std::size_t classes,
              const NetworkSettings& settings)
      : features_(std::move(features)),
        label_(label),
        outputs_(outputs_for(classes)),
        steps_(settings.padded_rows()),
        is_life_(settings.loss == NetworkLoss::aft),
        is_absolute_(settings.loss == NetworkLoss::absolute) {
    check_size(settings.architecture(step_width(), outputs_), settings.seeds);
    for (std::size_t step = 0; step < steps_; ++step) {
      window_.offsets.insert(window_.offsets.end(), features_.offsets.begin(), features_.offsets.end());
      window_.factors.insert(window_.factors.end(), features_.factors.begin(), features_.factors.end());
    }
  }

  std::size_t step_width() const override { return features_.offsets.size(); }
  std::size_t outputs() const override { return outputs_; }
  std::size_t targets() const override { return is_life_ ? 2 : 1; }

  void write_inputs(const Design& design, std::size_t row, std::size_t /*part*/,
                    float* inputs) const override {
    const RowWindow& window = design.windows[row];
    const std::size_t width = step_width();
    float* first = inputs + (steps_ - window.length()) * width;
    kernels().standardize({design.steps->at(window.first), window.length() * width}, window_.offsets.data(),
                          window_.factors.data(), kLargestInput, first);
    for (; inputs != first; inputs += width) std::copy_n(first, width, inputs);
  }

  void write_targets(const Examples& examples, std::size_t row, std::size_t /*part*/,
                     float* targets) const override {
    const double label = examples.label()[row];
    const double value = is_life_ ? portable_log(std::max(label, label_.shortest)) : label;
    targets[0] = static_cast<float>((value - label_.offset) / label_.scale);
    if (is_absolute_) targets[0] = std::clamp(targets[0], -kLargestAbsoluteTarget, kLargestAbsoluteTarget);
    if (is_life_) targets[1] = static_cast<float>(censoring_at(label, (*examples.failed)[row] != 0));
  }

  void read_outputs(const Design& /*design*/, std::size_t row, std::size_t /*part*/,
                    std::span<const double> outputs, Predictions& predictions) const override {
    for (std::size_t k = 0; k < outputs_; ++k)
      predictions[k][row] = label_.offset + label_.scale * outputs[k];
  }

  double label_scale() const override { return label_.scale; }
  const std::vector<double>& centres() const override { return features_.offsets; }
  bool uses_feature(std::size_t position) const override { return features_.factors[position] != 0; }

  void save(Json& json) const override {
    features_.save(json);
    json["label_offset"] = label_.offset;
    json["label_scale"] = label_.scale;
  }

 private:
  FeatureScaling features_;
  /// That of `features_` again for each step, so that one loop takes a whole window.
  FeatureScaling window_;
  LabelScaling label_;
  std::size_t outputs_;
  std::size_t steps_;
  bool is_life_;
  bool is_absolute_;
};

LabelScaling fit_label_scaling(const Communicator& comm, const Examples& examples, NetworkLoss loss) {
  if (examples.classes > 0) return {};
  if (loss == NetworkLoss::absolute) {
    const Moments seen = moments(comm, examples.label(), examples.rows);
    if (const auto scale = scale_without_outliers(comm, read_from(examples.label()), examples.rows, seen))
      return {scale->centre, scale->spread};
  }
  const bool is_life = loss == NetworkLoss::aft;
  LabelScaling scaling{.shortest = is_life ? shortest_time(comm, examples) : 0};
  const auto is_exact = [&](std::size_t row) {
    return censoring_at(examples.label()[row], (*examples.failed)[row] != 0) == Censoring::none ? 1.0 : 0.0;
  };
  if (is_life && weighted_sum(comm, examples, is_exact) == 0)
    throw input_error(
        "No finite estimate exists for the AFT loss: no training row has a failure after time 0.");
  const auto value = [&](std::size_t row) {
    return is_life ? portable_log(std::max(examples.label()[row], scaling.shortest)) : examples.label()[row];
  };
  const double weight = weighted_sum(comm, examples, [](std::size_t /*row*/) { return 1.0; });
  scaling.offset = weighted_sum(comm, examples, value) / weight;
  const auto square = [&](std::size_t row) {
    return (value(row) - scaling.offset) * (value(row) - scaling.offset);
  };
  // A constant label gets a scale that is too small to matter.
  scaling.scale = std::max({std::sqrt(weighted_sum(comm, examples, square) / weight),
                            1e-12 * std::abs(scaling.offset), is_life ? 1e-3 : 1e-100});
  return scaling;
}

}  // namespace

std::unique_ptr<Coding> fit_label_coding(const Communicator& comm, const Examples& examples,
                                         const NetworkSettings& settings) {
  FeatureScaling features = FeatureScaling::fit(comm, examples.design, examples.rows, Outliers::ignored);
  const LabelScaling label = fit_label_scaling(comm, examples, settings.loss);
  return std::make_unique<LabelCoding>(std::move(features), label, examples.classes, settings);
}

std::unique_ptr<Coding> load_label_coding(const Json& json, const ModelContext& context,
                                          const NetworkSettings& settings) {
  return std::make_unique<LabelCoding>(
      FeatureScaling::load(json, context.features.features().size()),
      LabelScaling{json.at("label_offset").get<double>(), json.at("label_scale").get<double>()},
      context.classes.size(), settings);
}

}  // namespace wearcast::networks
