#include "combine/stage.hpp"

#include <algorithm>

#include "time/summer_time.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

std::vector<std::string> with_further(std::vector<std::string> names, const std::vector<std::string>& added) {
  const NameIndex known(names);
  std::ranges::copy_if(added, std::back_inserter(names),
                       [&](const std::string& name) { return !known.find_exact(name); });
  return names;
}

/// Whether the column of `request` can serve as `key`, which then need not be read a second time.
bool serves_as(const ColumnRequest& request, const ColumnRequest& key) {
  return request.name == key.name && request.kind == key.kind && request.required &&
         !request.keep.spellings && request.keep.timestamps == key.keep.timestamps &&
         (key.kind != ColumnKind::inferred || request.keep.long_digits == key.keep.long_digits);
}

void convert_keys_to_utc(const Communicator& comm, const std::string& zone, Table& rows) {
  std::vector<const Column*> group;
  for (const Column& column : rows.columns) {
    if (!column.time) group.push_back(&column);
  }
  for (Column& column : rows.columns) {
    if (column.time.clock == Clock::local)
      convert_to_utc(comm, rows, ToolKeys(group), TimeZone(zone), column);
  }
}

}  // namespace

AddedColumns::AddedColumns(SharedStage before, const std::vector<std::string>& added)
    : Stage(before->comm(), before->options(), with_further(before->names(), added)),
      before_(std::move(before)),
      all_(names()),
      added_(added) {}

Table AddedColumns::read(const std::vector<ColumnRequest>& requests, ReadingReport& report) const {
  std::vector<ColumnRequest> wanted;
  std::vector<ColumnRequest> others;
  for (const ColumnRequest& request : requests) {
    const auto position = all_.find(request.name);
    (position && added_.find_exact(names()[*position]) ? wanted : others).push_back(request);
  }
  if (wanted.empty()) return before_->read(requests, report);

  const std::vector<ColumnRequest> needed = keys(requests);
  std::vector<bool> is_shared;
  for (const ColumnRequest& key : needed) {
    is_shared.push_back(
        std::ranges::any_of(others, [&](const auto& other) { return serves_as(other, key); }));
    if (!is_shared.back()) others.push_back(key);
  }
  Table table = before_->read(others, report);
  std::vector<Column> key_columns(needed.size());
  for (std::size_t i = needed.size(); i-- > 0;) {
    if (is_shared[i]) continue;
    key_columns[i] = std::move(table.columns.back());
    table.columns.pop_back();
  }
  for (std::size_t i = 0; i < needed.size(); ++i) {
    if (is_shared[i]) key_columns[i] = table.column(needed[i].name);
  }

  std::swap(table.columns, key_columns);
  if (!options().time_zone.empty()) convert_keys_to_utc(comm(), options().time_zone, table);
  std::vector<Column> added = make(table, wanted, report);
  table.columns = std::move(key_columns);
  merge_columns(requests, std::move(added), table);
  return table;
}

void merge_columns(std::span<const ColumnRequest> requests, std::vector<Column> added, Table& table) {
  std::vector<Column> own = std::exchange(table.columns, {});
  auto next_own = own.begin();
  auto next_added = added.begin();
  for (const ColumnRequest& request : requests) {
    if (next_added != added.end() && next_added->name == request.name) {
      table.columns.push_back(std::move(*next_added++));
    } else if (next_own != own.end() && next_own->name == request.name) {
      table.columns.push_back(std::move(*next_own++));
    }
  }
}

bool is_named_like_time(const std::string& name) {
  constexpr std::string_view kWords[] = {"t",     "ts",    "date",   "day", "days", "hour",
                                         "hours", "cycle", "cycles", "cut", "age",  "seconds"};
  const std::string folded = fold_name(name.substr(0, name.find_first_of("[(")));
  return folded.find("time") != std::string::npos || std::ranges::count(kWords, folded) > 0;
}

bool is_usual_group(const std::string& name) {
  return std::ranges::any_of(kUsualGroup, [&](const char* usual) { return same_name(usual, name); });
}

}  // namespace wearcast::io
