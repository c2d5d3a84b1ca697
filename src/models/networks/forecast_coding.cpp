// A network forecasts each signal's distance from its mean over the window, so that it can follow a level
// that training never saw.
#include <cmath>

#include "networks/coding.hpp"
#include "wearcast/core/json.hpp"
#include "windows/feature_scaling.hpp"

namespace wearcast::networks {
namespace {

/// With the signals together, a step has each signal's distance and then all features. With them separate,
/// each signal is a part, whose steps have its distance and then the features that are no signals.
class ForecastCoding final : public Coding {
 public:
  ForecastCoding(FeatureScaling features, std::vector<double> scales, std::size_t horizon,
                 const NetworkSettings& settings)
      : features_(std::move(features)),
        scales_(std::move(scales)),
        horizon_(horizon),
        steps_(settings.padded_rows()),
        signals_per_part_(settings.signals == SignalMixing::separate ? 1 : scales_.size()),
        first_feature_(settings.signals == SignalMixing::separate ? scales_.size() : 0) {
    check_size(settings.architecture(step_width(), outputs()), settings.seeds);
  }

  std::size_t parts() const override { return scales_.size() / signals_per_part_; }
  std::size_t step_width() const override {
    return signals_per_part_ + features_.offsets.size() - first_feature_;
  }
  std::size_t outputs() const override { return signals_per_part_ * horizon_; }
  std::size_t targets() const override { return outputs(); }

  void write_inputs(const Design& design, std::size_t row, std::size_t part, float* inputs) const override {
    const StepFeatures& steps = *design.steps;
    const RowWindow window = design.windows[row];
    const std::size_t width = step_width();
    const auto write_column = [&](std::size_t feature, double offset, double factor) {
      for (std::size_t step = 0; step < steps_; ++step) {
        const double value = (steps.at(window.before(steps_ - 1 - step))[feature] - offset) * factor;
        inputs[step * width] = static_cast<float>(std::clamp(value, -kLargestInput, kLargestInput));
      }
      ++inputs;
    };
    for (std::size_t signal = part; signal < part + signals_per_part_; ++signal)
      write_column(signal, window_mean(steps, window, signal), scales_[signal] > 0 ? 1 / scales_[signal] : 0);
    for (std::size_t feature = first_feature_; feature < steps.width; ++feature)
      write_column(feature, features_.offsets[feature], features_.factors[feature]);
  }

  void write_targets(const Examples& examples, std::size_t row, std::size_t part,
                     float* targets) const override {
    for (std::size_t signal = part; signal < part + signals_per_part_; ++signal) {
      const double mean = window_mean(*examples.design.steps, examples.design.windows[row], signal);
      const double factor = scales_[signal] > 0 ? 1 / scales_[signal] : kMissing;
      for (std::size_t step = 1; step <= horizon_; ++step)
        *targets++ = static_cast<float>((examples.target(row, signal, step) - mean) * factor);
    }
  }

  void read_outputs(const Design& design, std::size_t row, std::size_t part, std::span<const double> outputs,
                    Predictions& predictions) const override {
    const double* output = outputs.data();
    for (std::size_t signal = part; signal < part + signals_per_part_; ++signal) {
      const double mean = window_mean(*design.steps, design.windows[row], signal);
      for (std::size_t step = 0; step < horizon_; ++step)
        predictions[signal * horizon_ + step][row] = mean + scales_[signal] * *output++;
    }
  }

  const std::vector<double>& centres() const override { return features_.offsets; }
  bool uses_feature(std::size_t /*position*/) const override { return true; }

  void save(Json& json) const override {
    features_.save(json);
    json["change_scales"] = scales_;
  }

 private:
  FeatureScaling features_;
  /// By signal, the root mean square of its targets' distances. It is 0 for a constant.
  std::vector<double> scales_;
  std::size_t horizon_;
  std::size_t steps_;
  std::size_t signals_per_part_;
  std::size_t first_feature_;
};

double root_mean_square_distance(const Communicator& comm, const Examples& examples, std::size_t signal) {
  const double weight = weighted_sum(comm, examples, [](std::size_t /*row*/) { return 1.0; });
  const double squares = weighted_sum(comm, examples, [&](std::size_t row) {
    const double mean = window_mean(*examples.design.steps, examples.design.windows[row], signal);
    return lane_sum(examples.horizon, [&](std::size_t step) {
      const double distance = examples.target(row, signal, step + 1) - mean;
      return is_missing(distance) ? 0 : distance * distance;
    });
  });
  const double scale = std::sqrt(squares / weight / static_cast<double>(examples.horizon));
  return std::isnormal(scale) ? scale : 0;
}

}  // namespace

std::unique_ptr<Coding> fit_forecast_coding(const Communicator& comm, const Examples& examples,
                                            const NetworkSettings& settings) {
  std::vector<double> scales(examples.labels.size());
  for (std::size_t signal = 0; signal < scales.size(); ++signal)
    scales[signal] = root_mean_square_distance(comm, examples, signal);
  return std::make_unique<ForecastCoding>(
      FeatureScaling::fit(comm, examples.design, examples.rows, Outliers::ignored), std::move(scales),
      examples.horizon, settings);
}

std::unique_ptr<Coding> load_forecast_coding(const Json& json, const ModelContext& context,
                                             const NetworkSettings& settings) {
  return std::make_unique<ForecastCoding>(
      FeatureScaling::load(json, context.features.features().size()),
      saved::list_at(json, "change_scales", context.signals.size()).get<std::vector<double>>(),
      context.horizon, settings);
}

}  // namespace wearcast::networks
