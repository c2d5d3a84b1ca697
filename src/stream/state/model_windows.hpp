#pragma once

#include <memory>
#include <string>
#include <vector>

#include "wearcast/features/resampling.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast::stream {

/// What a model with windows must remember of one tool.
struct RecentSteps {
  /// The features of its last steps, one step after another.
  std::vector<double> steps;
  /// With resampling, those of its last row.
  std::vector<double> latest_row;
  /// By limit, the rows for which its alert still holds.
  std::vector<std::int64_t> alert_rows_left;
  /// Whether earlier steps were dropped, since they held another model's features.
  bool lacks_earlier = false;
};

/// Makes the model's windows for the interleaved records of many tools, a batch at a time.
class ModelWindows {
 public:
  /// Refers to `pipeline`.
  explicit ModelWindows(const Pipeline& pipeline);

  /// Differs between models whose `RecentSteps` do.
  std::uint64_t signature() const { return signature_; }
  /// Whether it could have come from this model.
  bool suits(const RecentSteps& recent) const;

  /// Notes the next row of the batch, and the steps that it adds.
  void add(std::shared_ptr<RecentSteps> recent, NewSteps steps);
  /// `batch` has its history terms. The design is valid until the next call.
  Design finish(const Table& batch);

 private:
  struct Row {
    std::shared_ptr<RecentSteps> recent;
    NewSteps steps;
  };

  const Pipeline& pipeline_;
  std::vector<Feature> features_;
  std::size_t lookback_;
  std::uint64_t signature_;
  std::vector<Row> rows_;
  std::vector<RowWindow> windows_;
};

}  // namespace wearcast::stream
