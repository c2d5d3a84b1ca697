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
  if (const auto known = known_positions.find(std::string(name));
      known != known_positions.end() && known->second < columns.size() && columns[known->second].name == name)
    return &columns[known->second];

  const auto exact = std::ranges::find(columns.rbegin(), columns.rend(), name, &Column::name);
  if (exact == columns.rend()) {
    const auto alike = [&](const Column& column) { return same_name(column.name, name); };
    return std::ranges::count_if(columns, alike) == 1 ? &*std::ranges::find_if(columns, alike) : nullptr;
  }
  // The last few columns come and go while terms are computed, and are not worth listing all names again.
  constexpr std::ptrdiff_t kFewColumns = 16;
  if (exact - columns.rbegin() > kFewColumns) {
    known_positions.clear();
    for (std::size_t i = 0; i < columns.size(); ++i) known_positions[columns[i].name] = i;
  }
  return &*exact;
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

std::int64_t Table::place_of(std::size_t row) const {
  if (places) return static_cast<std::int64_t>((*places)[row]);
  const std::int64_t identity = share.first_row + static_cast<std::int64_t>(row);
  const std::int64_t file_start = files.empty() ? 0 : files[file_of(row)].first_row;
  const auto after = std::ranges::upper_bound(lines, identity, {}, &LineAnchor::row);
  if (after == lines.begin() || std::prev(after)->row < file_start) return -(identity - file_start + 1);
  return std::prev(after)->line + identity - std::prev(after)->row;
}

std::string Table::locate(std::size_t row) const {
  const std::int64_t place = place_of(row);
  return fmt::format("{}{} {}", files.empty() ? "" : files[file_of(row)].path + ", ",
                     place > 0 ? "line" : "row", std::abs(place));
}

Table fetch_share(const Communicator& comm, const Table& table, const Share& wanted) {
  Table copy{.share = wanted, .files = table.files};
  for (const Column& column : table.columns) {
    copy.columns.push_back(column.with(fetch_share(comm, column.values, table.share, wanted)));
  }
  if (table.places) copy.places = fetch_share(comm, *table.places, table.share, wanted);
  return copy;
}

}  // namespace wearcast
