#pragma once

#include "detectors/check.hpp"

namespace wearcast::detectors {

struct DetectorSettings {
  /// "auto", or a share of the healthy rows.
  ParameterValue false_alarm_rate = "auto";
  std::int64_t smoothing = 10;

  void bind(const ParameterBinder& bind);
};

/// The rows that a detector learns from. Those with a faulty row or a glitch in their last steps are left
/// out.
struct HealthyRows {
  RowMask fitted;
  RowMask held_out;
  /// Of both kinds of row, in the data's units.
  SignalRanges ranges;
  SignalScaling scaling;

  /// Collective. `steps` are those before a row's own. Throws an input error if too few rows are left.
  HealthyRows(const Communicator& comm, const Examples& examples, const FitOptions& options,
              std::size_t steps);
};

/// A check, and how its errors become scores.
struct ScoredCheck {
  /// The size of the mean error over the last `rows`, times a factor for each signal.
  struct Mean {
    std::size_t rows;
    std::vector<double> factors;
    /// If given, the mean is of the errors' sizes instead, and only its excess over these counts.
    std::vector<double> usual_sizes;
  };

  std::string name;
  std::unique_ptr<Check> check;
  std::vector<Mean> means;
};

/// The factors bring the scores of all healthy rows down to this. So a signal whose rare jumps are healthy,
/// such as a switch, does not set the threshold of all others.
inline constexpr double kHighestHealthyScore = 4;

/// The sizes of one of a check's means on healthy rows, by signal.
struct ErrorSizes {
  std::vector<double> averages;
  std::vector<double> root_mean_squares;
  std::vector<double> largest;

  /// Collective. Each size is the largest that any of the `parts` of the rows has.
  ErrorSizes(const Communicator& comm, const Check& check, const ScoredCheck::Mean& mean,
             const Design& design, std::initializer_list<const RowMask*> parts);

  /// They make the healthy errors about 1, and none above `kHighestHealthyScore`.
  std::vector<double> factors(const SignalScaling& scaling) const;
};

/// Collective. Sets the threshold from the held-out rows. The model gives a score, which is the largest
/// scaled error, then 1 or 0 for an alarm, and then the position of the signal with that error.
std::unique_ptr<Model> calibrate_detector(const Communicator& comm, const Design& design,
                                          const HealthyRows& healthy, std::vector<ScoredCheck> checks,
                                          const DetectorSettings& settings);

/// Reads a check of the given name, or returns null.
using CheckReader =
    std::function<std::unique_ptr<Check>(const std::string& name, const Json&, const SignalScaling&)>;
/// No check may reach further back than `lookback` allows.
std::unique_ptr<Model> load_detector(const Json& json, std::size_t signals, std::size_t lookback,
                                     const CheckReader& read_check);

}  // namespace wearcast::detectors
