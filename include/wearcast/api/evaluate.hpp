#pragma once

#include "wearcast/api/predict.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/dataset/display_names.hpp"
#include "wearcast/metrics/tool_errors.hpp"
#include "wearcast/pipeline/flags.hpp"
#include "wearcast/report/report.hpp"

namespace wearcast {

struct EvaluateOptions {
  ScoringRoles roles;
  /// See `PredictOptions`.
  bool allow_unusual_inputs = false;
  /// Adds the score "phm08" even if the label is not known to be a life.
  bool phm08 = false;
  /// For a detector: the column or comparison that is not 0 in faulty rows. By default it is a column that is
  /// named like one, or else the one that the formula takes away.
  std::string label;
  /// Whether to draw a report.
  bool report = false;
  /// See `Extras`.
  std::string measured;
  /// If set, only every so many of a tool's measurements count. Without `measured`, those are its labels.
  std::optional<std::int64_t> measure_every;
  /// Titles and units for the report, in place of those that the model was trained with.
  DisplayNames display_names;
};

struct Evaluation {
  struct Subset {
    Metrics metrics;
    std::vector<std::string> tools;
  };

  /// The model's, with the roles and filters of this data.
  Problem problem;
  RowCounts counts;
  Metrics metrics;
  /// The tools that the model was trained on.
  Subset training;
  /// The other tools. It is filled only if there are training tools too.
  Subset unseen;
  /// Empty unless the data tells the tools apart.
  std::vector<ToolErrors> by_tool;
  table_flags::Counts flags;
  /// On rank 0, if it was asked for.
  Report report;
};

/// Measures a model's errors on labelled rows.
Evaluation evaluate(const Pipeline& model, DataSource source, EvaluateOptions options = {},
                    const Context& context = {});

Json json_of(const Evaluation& evaluation);

}  // namespace wearcast
