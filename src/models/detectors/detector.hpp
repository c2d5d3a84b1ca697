#pragma once

#include "detectors/check.hpp"

namespace wearcast::detectors {

struct DetectorSettings {
  /// "auto", or a share of the healthy rows.
  ParameterValue false_alarm_rate = "auto";
  std::int64_t smoothing = 10;

  void bind(const ParameterBinder& bind);
};

/// A check, and how its errors become scores.
struct ScoredCheck {
  /// The mean error over the last `rows`, times a factor for each signal.
  struct Mean {
    std::size_t rows;
    std::vector<double> factors;
  };

  std::string name;
  std::unique_ptr<Check> check;
  std::vector<Mean> means;
};

/// The size of a check's mean errors on healthy rows, by signal.
struct ErrorSizes {
  std::vector<double> root_mean_squares;
  std::vector<double> largest;

  /// Collective. From a sample of the `rows`.
  ErrorSizes(const Communicator& comm, const Check& check, std::size_t mean_rows, const Design& design,
             const RowMask& rows);

  /// They make the healthy errors about 1, and none above 4. So a signal whose rare jumps are healthy, such
  /// as a switch, does not set the threshold of all others.
  std::vector<double> factors() const;
};

/// Collective. Sets the threshold from the `held_out` rows. The model gives a score, which is the largest
/// scaled error, then 1 or 0 for an alarm, and then the position of the signal with that error.
std::unique_ptr<Model> calibrate_detector(const Communicator& comm, const Design& design,
                                          const RowMask& held_out, SignalScaling scaling,
                                          std::vector<ScoredCheck> checks, const DetectorSettings& settings);

/// Reads a check of the given name, or returns null.
using CheckReader =
    std::function<std::unique_ptr<Check>(const std::string& name, const Json&, const SignalScaling&)>;
/// No check may reach further back than `lookback` allows.
std::unique_ptr<Model> load_detector(const Json& json, std::size_t signals, std::size_t lookback,
                                     const CheckReader& read_check);

/// Those of the `rows` whose last steps are all healthy. Throws an input error if too few are left.
RowMask with_healthy_past(const Communicator& comm, const Examples& examples, const RowMask& rows,
                          std::size_t steps);

}  // namespace wearcast::detectors
