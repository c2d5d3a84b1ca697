#include "wearcast/table/table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iterator>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

std::string Column::spell(double value) const {
  if (is_missing(value)) return {};
  if (time) return spell_time(value, time);
  return is_text ? levels[static_cast<std::size_t>(value)] : fmt::format("{}", value + 0.0);
}

void recode(std::span<double> codes, std::span<const double> by_level) {
  for (double& code : codes) {
    if (!is_missing(code)) code = by_level[static_cast<std::size_t>(code)];
  }
}

void share_levels(const Communicator& comm, Column& column) {
  std::vector<std::string> shared = comm.concatenate(column.levels);
  std::ranges::sort(shared);
  shared.erase(std::unique(shared.begin(), shared.end()), shared.end());

  std::vector<double> position;
  position.reserve(column.levels.size());
  for (const std::string& level : column.levels) {
    position.push_back(static_cast<double>(std::ranges::lower_bound(shared, level) - shared.begin()));
  }
  recode(column.values, position);
  column.levels = std::move(shared);
}

std::vector<std::string> Table::names() const {
  std::vector<std::string> all;
  std::ranges::transform(columns, std::back_inserter(all), &Column::name);
  return all;
}

const Column* Table::find(std::string_view name) const {
  const auto exact = std::ranges::find(columns, name, &Column::name);
  if (exact != columns.end()) return &*exact;
  const auto position = find_name(names(), name);
  return position ? &columns[*position] : nullptr;
}

const Column& Table::column(std::string_view name) const {
  if (const Column* found = find(name)) return *found;
  throw input_error("No column \"{}\" in {}.{}", name, files.empty() ? "the data" : files.front().path,
                    suggestion(names(), name));
}

std::size_t Table::file_of(std::size_t row) const {
  const std::int64_t identity = share.first_row + static_cast<std::int64_t>(row);
  const auto after = std::ranges::upper_bound(files, identity, {}, &SourceFile::first_row);
  return static_cast<std::size_t>(after - files.begin()) - 1;
}

std::string Table::locate(std::size_t row) const {
  const std::int64_t identity = share.first_row + static_cast<std::int64_t>(row);
  if (files.empty()) return fmt::format("row {}", identity + 1);
  const SourceFile& file = files[file_of(row)];
  const auto after = std::ranges::upper_bound(lines, identity, {}, &LineAnchor::row);
  if (after == lines.begin() || std::prev(after)->row < file.first_row) {
    return fmt::format("{}, row {}", file.path, identity - file.first_row + 1);
  }
  const LineAnchor& anchor = *std::prev(after);
  return fmt::format("{}, line {}", file.path, anchor.line + identity - anchor.row);
}

Table fetch_share(const Communicator& comm, const Table& table, const Share& wanted) {
  Table copy{.share = wanted, .files = table.files};
  for (const Column& column : table.columns) {
    copy.columns.push_back(column.with(fetch_share(comm, column.values, table.share, wanted)));
  }
  return copy;
}

Table take_rows(const Communicator& comm, const Table& table, std::span<const std::size_t> rows) {
  const Share held = Share::holding(rows.size(), comm);
  Table taken{.share = Share::of(held.total_rows, comm)};
  std::vector<double> values(rows.size());
  for (const Column& column : table.columns) {
    std::ranges::transform(rows, values.begin(), [&](std::size_t row) { return column.values[row]; });
    taken.columns.push_back(column.with(fetch_share(comm, values, held, taken.share)));
  }
  return taken;
}

}  // namespace wearcast
