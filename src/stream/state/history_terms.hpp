#pragma once

#include <memory>

#include "records/table_builder.hpp"
#include "state/model_windows.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/features/resampling.hpp"

namespace wearcast::stream {

/// With resampling, no more steps than this are taken for one gap between two records.
inline constexpr double kMostStepsPerGap = 1e7;

/// What one tool's later rows depend on.
struct Windows {
  std::vector<std::unique_ptr<RowState>> terms;
  // Only with resampling: the latest step, the latest row, and the terms' values at that step.
  GridPosition grid;
  Reading latest;
  std::vector<double> values;
  RecentSteps recent;
};

/// Computes history terms, and any windows of the model, for the interleaved records of many tools, a batch
/// at a time.
class HistoryTerms {
 public:
  /// Refers to `pipeline`.
  HistoryTerms(const Pipeline& pipeline, const Schema& schema);

  bool empty() const { return calls_.empty() && timing_calls_.empty() && !model_windows_; }
  /// Null unless the model has windows.
  const ModelWindows* model_windows() const { return model_windows_.get(); }
  /// Differs between models whose terms have other windows.
  const std::string& signature() const { return signature_; }
  std::shared_ptr<Windows> new_windows() const;

  /// Notes the next row of the batch. Returns false if steps had to be left out.
  bool add(const std::shared_ptr<Windows>& windows, const Record& record);
  /// Takes the batch's rows through their windows, and adds a column for each term. Returns what the model
  /// sees, which is valid until the next call.
  Design finish(Table& table);

 private:
  struct Step {
    std::shared_ptr<Windows> windows;
    /// False for a row without a step of its own, which only fetches the values of the latest step.
    bool advances = true;
    /// Whether the next row of the table gets its values.
    bool ends_row = false;
  };

  void add_terms(Table& table);
  void add_timing_terms(Table& table);
  void add_step(const Reading& reading, Step step);
  void take_steps();

  const FeatureMap& features_;
  std::unique_ptr<ModelWindows> model_windows_;
  std::vector<Expression> calls_;
  /// Their states follow those of `calls_`.
  std::vector<Expression> timing_calls_;
  /// Only with those: the windows and the order of each row of the batch.
  std::vector<std::pair<std::shared_ptr<Windows>, double>> timed_rows_;
  AdjustedSignals signals_;
  /// By call.
  std::vector<Expression> inputs_;
  double resample_;
  MeanRounding means_;
  std::string signature_;
  std::vector<Step> steps_;
  TableBuilder step_rows_;
  /// With resampling, the terms' values by term and row.
  std::vector<Buffer<double>> by_row_;
};

}  // namespace wearcast::stream
