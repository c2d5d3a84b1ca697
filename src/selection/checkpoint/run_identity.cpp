#include "checkpoint/run_identity.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <bit>
#include <filesystem>

#include "checkpoint/checkpoint_files.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/pipeline/json.hpp"

namespace wearcast {
namespace {

/// A sum, so that ranks can add theirs up. Each term is a one-to-one mix of a value with its row.
std::uint64_t digest_of(std::span<const double> values, std::int64_t first_row) {
  constexpr std::uint64_t kOdd = 0x9E3779B97F4A7C15;
  std::uint64_t sum = 0;
  auto place = static_cast<std::uint64_t>(first_row) * kOdd;
  for (const double value : values) {
    std::uint64_t bits = is_missing(value) ? 1 : std::bit_cast<std::uint64_t>(value);
    bits = (bits ^ (bits >> 32)) + (place += kOdd);
    bits = (bits ^ (bits >> 29)) * kOdd;
    bits = (bits ^ (bits >> 32)) * kOdd;
    sum += bits ^ (bits >> 29);
  }
  return sum;
}

std::vector<std::string> differing_keys(const Json& saved, const Json& present) {
  Json both = saved;
  both.update(present);
  std::vector<std::string> keys;
  for (const auto& entry : both.items()) {
    if (saved.value(entry.key(), "") != present.value(entry.key(), "")) keys.push_back(entry.key());
  }
  return keys;
}

}  // namespace

std::string identity_of(const Communicator& comm, const Table& table,
                        const std::map<std::string, std::string>& settings,
                        const std::string& ignored_column) {
  // In halves, which cannot overflow.
  std::vector<std::int64_t> halves;
  for (const Column& column : table.columns) {
    const std::uint64_t digest = digest_of(column.values, table.share.first_row);
    halves.insert(halves.end(),
                  {static_cast<std::uint32_t>(digest), static_cast<std::uint32_t>(digest >> 32)});
  }
  comm.sum(halves);
  Json json{{"settings", settings},
            {"rows", table.share.total_rows},
            {"files", Json::array()},
            {"columns", Json::object()}};
  for (const SourceFile& file : table.files)
    json["files"].push_back({std::filesystem::path(file.path).filename().string(), file.first_row});
  for (std::size_t i = 0; i < table.columns.size(); ++i) {
    if (table.columns[i].name == ignored_column) continue;
    std::string text = std::to_string(static_cast<std::uint64_t>(halves[2 * i]) +
                                      (static_cast<std::uint64_t>(halves[2 * i + 1]) << 32));
    for (const std::string& level : table.columns[i].levels)
      text += fmt::format(" {} {}", level.size(), level);
    // Appended, since setting a member searches all before it.
    json["columns"].get_ref<Json::object_t&>().emplace_back(table.columns[i].name,
                                                            fmt::format("{:016x}", checksum(text)));
  }
  return to_text(json);
}

std::string difference_between(const std::string& saved, const std::string& present) {
  if (saved == present) return "";
  const Json before = Json::parse(saved);
  const Json now = Json::parse(present);
  std::vector<std::string> changes;
  for (const std::string& name : differing_keys(before["settings"], now["settings"])) {
    changes.push_back(fmt::format("{} was {} and is {}", name, before["settings"].value(name, "not given"),
                                  now["settings"].value(name, "not given")));
  }
  if (!changes.empty()) return list_names(changes);
  if (before["rows"] != now["rows"])
    return fmt::format("the data had {} and has {}", counted(before["rows"], "row"),
                       counted(now["rows"], "row"));
  changes = differing_keys(before["columns"], now["columns"]);
  // The derived columns' names start with a line feed.
  for (std::string& name : changes) std::erase(name, '\n');
  if (!changes.empty()) return "the data differs in " + list_names(changes);
  if (before["files"] != now["files"]) return "the data's files have other names or lengths";
  return before["columns"] == now["columns"] ? "" : "the data's columns are in another order";
}

bool is_computed_otherwise(const std::string& saved, const std::string& present) {
  Json before = Json::parse(saved);
  const Json now = Json::parse(present);
  const std::vector<std::string> columns = differing_keys(before["columns"], now["columns"]);
  before["columns"] = now["columns"];
  return before == now && !columns.empty() &&
         std::ranges::all_of(columns, [](const std::string& name) { return name.starts_with('\n'); });
}

}  // namespace wearcast
