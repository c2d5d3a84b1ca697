#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

/// An entry of `ReadOptions::missing`.
struct GapMark {
  /// Empty for a mark of all columns.
  std::string column;
  std::string mark;
};
GapMark parse_gap_mark(const std::string& entry);

/// What marks a missing value: the usual spellings, and those of `ReadOptions::missing`.
class GapMarks {
 public:
  explicit GapMarks(const std::vector<std::string>& further = {});
  /// The marks that apply to `column`, which is one of `columns`.
  static GapMarks of_column(const std::vector<std::string>& entries, const std::vector<std::string>& columns,
                            const std::string& column);

  bool has_usual() const { return has_usual_; }
  bool has_numbers() const { return !numbers_.empty(); }
  bool marks(std::string_view text) const;
  bool marks(double number) const { return std::ranges::find(numbers_, number) != numbers_.end(); }

 private:
  bool has_usual_ = true;
  std::vector<std::string> words_;
  std::vector<double> numbers_;
};

}  // namespace wearcast
