#include "roles/label_candidates.hpp"

#include <algorithm>

#include "roles/column_names.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/forecast.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

constexpr std::int64_t kFewestChanges = 10;
constexpr std::size_t kMostClasses = 10;
/// The work of comparing them grows with the square of this.
constexpr std::size_t kMostRisingColumns = 16;

bool rises_like_wear(const Column& column, const RowChanges& steps) {
  const bool is_counter = 10 * steps.ups_by_one >= 9 * steps.ups;
  return steps.changes() >= kFewestChanges && 20 * steps.ups >= 19 * steps.changes() && !is_counter &&
         !NameWords(column.name).suggests_age();
}

/// The first of the columns that has siblings among the others, and those.
std::vector<std::string> first_siblings_among(const Communicator& comm, const Table& table,
                                              const Roles& roles, std::span<const std::string> names) {
  names = names.first(std::min(names.size(), kMostRisingColumns));
  for (std::size_t i = 0; i + 1 < names.size(); ++i) {
    std::vector<std::string> family{names[i]};
    for (const Sibling& sibling :
         find_siblings(comm, table, roles, table.column(names[i]), names.subspan(i + 1)))
      family.push_back(sibling.column);
    if (family.size() > 1) return family;
  }
  return {};
}

LabelCandidate largest_of(std::vector<std::string> names) {
  for (std::string& name : names) name = formula_name(name);
  return {fmt::format("pmax({})", list_names(names, names.size())),
          "is the largest of several columns that look like the wear of different cutting edges"};
}

}  // namespace

LabelCandidates find_label_candidates(const Communicator& comm, const Table& table, const Roles& roles,
                                      std::span<const RowChanges> within) {
  const std::int64_t rows = table.share.total_rows;
  LabelCandidates found;
  std::vector<std::string> rising;
  std::optional<LabelCandidate> last_number;
  for (std::size_t j = 0; j < within.size(); ++j) {
    const Column& column = table.columns[j];
    const RowChanges& steps = within[j];
    const std::int64_t values = rows - steps.gaps;
    if (has_role(roles, column.name) || column.time || values < 2) continue;
    const auto add = [&](std::vector<LabelCandidate>& list, const char* reason) {
      list.push_back({formula_name(column.name), reason});
    };
    if (column.is_text) {
      if (column.levels.size() > 1 && column.levels.size() <= kMostClasses &&
          2 * std::ssize(column.levels) <= values)
        add(found.possible, "has a few different texts, which could be classes");
    } else if (steps.zeros > 0 && steps.ones > 0 && steps.zeros + steps.ones == values) {
      add(is_named_like_fault_label(column.name) ? found.likely : found.possible,
          "holds only 0 and 1, as a mark of faults does");
    } else if (rises_like_wear(column, steps)) {
      rising.push_back(column.name);
      add(found.likely, "rises steadily, as wear does");
    } else if (steps.changes() >= kFewestChanges && 20 * steps.downs >= 19 * steps.changes()) {
      add(found.likely, "falls steadily, as a remaining life does");
    } else if (values >= kFewestChanges && 2 * steps.gaps >= rows && 2 * steps.pairs < values) {
      add(found.likely, "has a value only now and then, as a measurement by hand does");
    } else if (steps.changes() > 0 || steps.pairs == 0) {
      last_number = LabelCandidate{formula_name(column.name),
                                   "is the last column of numbers, where labels often stand"};
    }
  }
  found.measured_wear = first_siblings_among(comm, table, roles, rising);
  if (!found.measured_wear.empty())
    found.likely.insert(found.likely.begin(), largest_of(found.measured_wear));
  if (last_number && found.likely.empty()) found.possible.insert(found.possible.begin(), *last_number);
  return found;
}

double spread_of_lives(const Communicator& comm, const Table& table, const Roles& roles) {
  const Column tools = tools_of(comm, table, roles);
  const Buffer<double>& order = table.column(roles.order).values;
  const auto time_of = [&](std::size_t row) { return order[row]; };
  std::vector<double> lives = most_by_tool(comm, tools, time_of);
  std::ranges::transform(lives, least_by_tool(comm, tools, time_of), lives.begin(), std::minus());
  std::erase_if(lives, [](double life) { return !std::isfinite(life); });
  if (lives.empty()) return 0;
  const auto [shortest, longest] = std::ranges::minmax(lives);
  return longest > 0 ? 1 - shortest / longest : 0;
}

}  // namespace wearcast
