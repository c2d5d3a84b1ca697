#pragma once

#include <memory>

#include "networks/settings.hpp"

namespace wearcast::networks {

/// Standardised inputs are kept this close to 0, so that a broken sensor cannot give a huge output.
inline constexpr double kLargestInput = 30;

/// Turns rows into a network's standardised inputs and targets, and its outputs into predictions. A row may
/// give several examples, its parts. The designs have windows.
class Coding {
 public:
  virtual ~Coding() = default;

  virtual std::size_t parts() const { return 1; }
  /// The inputs of each row of a window.
  virtual std::size_t step_width() const = 0;
  virtual std::size_t outputs() const = 0;
  virtual std::size_t targets() const = 0;

  /// Writes `NetworkSettings::padded_rows` steps.
  virtual void write_inputs(const Design& design, std::size_t row, std::size_t part, float* inputs) const = 0;
  /// A target that is not known is NaN. A life has two: its log, and its `Censoring`.
  virtual void write_targets(const Examples& examples, std::size_t row, std::size_t part,
                             float* targets) const = 0;
  /// Classes get their log odds.
  virtual void read_outputs(const Design& design, std::size_t row, std::size_t part,
                            std::span<const double> outputs, Predictions& predictions) const = 0;

  /// What one unit of an output is in the label's unit, or for a life in its log.
  virtual double label_scale() const { return 1; }
  /// Each feature's mean in training or, if it has outliers, its median.
  virtual const std::vector<double>& centres() const = 0;
  virtual bool uses_feature(std::size_t position) const = 0;
  virtual void save(Json& json) const = 0;
};

// The two that fit are collective.
std::unique_ptr<Coding> fit_label_coding(const Communicator& comm, const Examples& examples,
                                         const NetworkSettings& settings);
std::unique_ptr<Coding> load_label_coding(const Json& json, const ModelContext& context,
                                          const NetworkSettings& settings);
std::unique_ptr<Coding> fit_forecast_coding(const Communicator& comm, const Examples& examples,
                                            const NetworkSettings& settings);
std::unique_ptr<Coding> load_forecast_coding(const Json& json, const ModelContext& context,
                                             const NetworkSettings& settings);

}  // namespace wearcast::networks
