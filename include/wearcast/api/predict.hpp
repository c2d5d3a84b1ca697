#pragma once

#include <filesystem>

#include "wearcast/api/data_source.hpp"
#include "wearcast/pipeline/model_file.hpp"
#include "wearcast/pipeline/result_columns.hpp"

namespace wearcast {

/// `path` is a model file, or a run's folder.
Pipeline load_model(const std::filesystem::path& path, const Context& context = {});
/// The file appears whole or not at all.
void save_model(const Pipeline& model, const std::filesystem::path& path, const Context& context = {});

/// Changes how a classifier chooses a class. `name` is the parameter "threshold" or "thresholds".
void set_threshold(Pipeline& model, const std::string& name, const ParameterValue& value);

/// With "off", the model's predictions are no longer kept from falling.
void set_monotone_filter(Pipeline& model, const std::string& value);

/// The columns' roles in the data to score. An empty member keeps the role that the model was trained with.
struct ScoringRoles {
  std::vector<std::string> group;
  std::string order;
  /// "none" if no tool in the data has been replaced.
  std::string event;
  /// With 0, history terms see every row.
  std::optional<double> resample;
};

/// No file's column can have this name.
inline constexpr const char* kInputRow = "\ninput row";

struct PredictOptions {
  ScoringRoles roles;
  Extras extras;
  /// If positive, the model must have an interval of this level.
  double interval = 0;
  /// Scores the rows even if a column is wholly empty, or wholly far from its training range.
  bool allow_unusual_inputs = false;
  /// Adds a column `kInputRow` before the results, with each row's position in the input. After a pivot,
  /// rows have none.
  bool numbers_rows = false;
  /// Called on all ranks between reading and scoring. It may throw.
  std::function<void(const DataFiles&, const Table&)> check_input;
};

/// This rank's share of the rows: their group and order columns, `prediction`, any further results, and
/// `flags`.
Table predict(const Pipeline& model, DataSource source, const PredictOptions& options = {},
              const Context& context = {});

/// The extras, with no quantile twice. Throws an input error for what the model cannot give.
Extras checked_extras(const Pipeline& model, const PredictOptions& options);
/// Applies `ScoringRoles::resample`, once the problem has its order column.
void override_sampling(std::optional<double> step, Problem& problem);

}  // namespace wearcast
