#pragma once

// What a report shows of a model beyond its scores. Each fit gathers it as it is scored, so none is repeated.

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/metrics/metrics.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// Errors are not summed by tool for more.
inline constexpr std::size_t kMostScoredTools = 10000;

/// Which tool each row is from, and when.
struct RowNames {
  /// Or files, unless they are `by_group`. Every labelled row has one.
  Column tools;
  /// Of numbers.
  std::optional<Column> order;
  bool by_group = false;
};

/// A few thousand labelled rows, the same on every rank. It can be moved, but its labels refer to its table.
struct ReportSample {
  Table table;
  Labels labels;
  /// Their identities, ascending.
  std::vector<std::int64_t> rows;
  /// See `Split::parts`.
  std::vector<double> parts;
  /// The rows of an even sample. The others only add detail to the `traced` tools.
  RowMask sampled;
  Column tools;
  bool by_group = false;
  std::vector<std::size_t> traced;
  /// The order column or, without a name, the rows' numbers in the input.
  Column times;
};

/// Collective.
ReportSample make_probe(const Communicator& comm, const Dataset& data, const RowNames& names,
                        std::span<const double> parts);

/// Weighted. An error is the prediction less the label or, with classes, 1 for a wrong one.
struct ToolSums {
  std::int64_t tool = 0;
  double weight = 0;
  double errors = 0;
  double squares = 0;
};

/// Squared errors or log losses on the probe, with that many boosting rounds.
struct RoundLoss {
  struct Sum {
    double loss = 0;
    double weight = 0;
  };

  std::int64_t rounds = 0;
  Sum training;
  Sum held_out;
};

struct Miss {
  double label = 0;
  double prediction = 0;
};

struct FitDiagnostics {
  /// In regression, by row of the probe. They are missing where no fit held the row out.
  std::vector<double> predictions;
  /// Each fold's lowest and highest error, which a sample would lose.
  std::vector<Miss> misses;
  /// A tool may be listed once for each fold.
  std::vector<ToolSums> tools;
  std::vector<RoundLoss> rounds;
  /// See `Errors`.
  std::vector<std::vector<CurvePoint>> curves;
};

/// How a model does on the rows that it was fitted on.
struct TrainingFit {
  /// On a sample of a large table, since scoring all of it would take a good part of the fit's time.
  Metrics metrics;
  Metrics baseline;
  ReportSample probe;
  FitDiagnostics evidence;
};

/// Collective. Without `names`, it has the `metrics` alone.
TrainingFit assess_training(const Communicator& comm, const Dataset& data, const RowNames* names,
                            const Pipeline& pipeline);

}  // namespace wearcast
