#pragma once

#include "wearcast/api/context.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/io/memory_table.hpp"

namespace wearcast {

enum class PerGroup { first, last };

/// Where rows come from, and which of them count.
struct DataSource {
  /// Files or folders, joined in order.
  std::vector<std::string> paths;
  /// In place of paths: this rank's own rows.
  std::optional<MemoryTable> table;
  ReadOptions reading;
  /// Numbers such as -999 that look like marks for a gap, but are readings.
  std::vector<std::string> not_missing;
  /// Keeps the rows in which this holds, as in "tool != 3".
  std::string where;
  /// Then keeps one row of each tool.
  std::optional<PerGroup> per_group;
  /// For a `remaining()` label. Of several, the column counts if the data has it, and then the number.
  LifeLeft remaining;
};

/// Reads the headers, and moves any table out of `source`. `trained` is the problem of the model that will
/// score the data. If that was trained on an extracted table, raw files are extracted in the same way.
DataFiles open_data(DataSource& source, const Context& context, const Problem* trained = nullptr);

/// Collective. Reads all columns, as `import` does.
Table read_whole(const DataFiles& files, ReadingReport& report);

/// Collective. Gives the problem the source's filters, and reads `requests` and the columns that the filters
/// and history terms need.
Table read_rows(const DataFiles& files, const DataSource& source, std::vector<ColumnRequest> requests,
                Problem& problem);

}  // namespace wearcast
