#pragma once

#include <string>
#include <variant>
#include <vector>

namespace wearcast {

struct MemoryColumn {
  std::string name;
  /// NaN and the empty string are gaps. Strings are UTF-8, and are read as the cells of a CSV file are, so
  /// they may be numbers or dates. Their decimal mark is a point unless `ReadOptions` gives another.
  std::variant<std::vector<double>, std::vector<std::string>> values;
};

/// One rank's rows. All ranks have the same names and types in the same order, except that a rank without
/// rows may have no columns.
struct MemoryTable {
  std::vector<MemoryColumn> columns;
  /// Stands for it in messages.
  std::string name = "the data";
  /// The files that it was computed from, which no output may replace.
  std::vector<std::string> raw_files;
};

}  // namespace wearcast
