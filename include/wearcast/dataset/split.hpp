#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "wearcast/dataset/labels.hpp"

namespace wearcast {

inline constexpr std::int64_t kMostFolds = 1000;

/// What is not set takes its default from the data.
struct SplitOptions {
  /// group, file, time, blocks or rows.
  std::string by;
  std::optional<std::int64_t> folds;
  bool leave_one_out = false;
  std::optional<double> train_ratio;
  std::optional<double> test_fraction;
  std::string fold_column;
  std::vector<std::string> test_groups;
  std::uint32_t seed = 1;
};

struct Fold {
  std::string name;
  /// The tools or files that it holds, if each is in one part only.
  std::vector<std::string> members;
  std::int64_t rows = 0;
};

/// Divides the labelled rows into folds, each validated once, and a test set that no choice may see.
struct Split {
  /// Parts other than folds, which count from 0. Rows with no label are `kMissing`.
  static constexpr double kTest = -1;
  static constexpr double kTrainingOnly = -2;

  /// One of the values of `SplitOptions::by`, or "column".
  std::string by;
  /// Whether every tool is known to be in one part only.
  bool unseen_tools = false;
  /// Whether the parts were made to have similar shares of each class.
  bool stratified = false;
  std::vector<Fold> folds;
  Fold test{.name = "test"};
  /// Each row's fold, or `kTest` or `kTrainingOnly`.
  Buffer<double> parts;

  /// Whether a fold's model is fitted on earlier folds alone.
  bool forward() const { return by == "time"; }
  /// The tools or files of the folds, or 0 if those are not kept whole.
  std::int64_t validated_units() const;
};

Split make_split(const Communicator& comm, const Dataset& data, const SplitOptions& options);
/// Divides only some of the labelled rows. The others are `kMissing`.
Split make_split(const Communicator& comm, const Dataset& data, const RowMask& labelled,
                 const SplitOptions& options);

/// The rows that are scored for `part`, a fold or the test set, and the rows that their model is fitted on.
RowMask held_out_rows(std::span<const double> parts, double part);
RowMask training_rows(std::span<const double> parts, double part, bool forward = false);

}  // namespace wearcast
