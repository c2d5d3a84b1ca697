#include <algorithm>
#include <map>

#include "column_scans.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/pipeline/flags.hpp"
#include "wearcast/pipeline/windows.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast::table_flags {
namespace {

constexpr const char* kSensorFlags = "\nsensor flags";
constexpr const char* kAges = "\nage when scored";

/// Adds to the texts of a column, whose levels are this rank's own until `finish`.
class FlagColumn {
 public:
  explicit FlagColumn(Column column) : column_(std::move(column)) {}

  void add(std::size_t row, const std::string& flag) {
    double& level = column_.values[row];
    std::map<std::string, double>& longer = longer_[is_missing(level) ? -1 : level];
    const auto [entry, is_new] = longer.try_emplace(flag, static_cast<double>(column_.levels.size()));
    if (is_new) column_.levels.push_back(is_missing(level) ? flag : column_.spell(level) + ';' + flag);
    level = entry->second;
  }

  Column finish(const Communicator& comm, std::string name) {
    column_.name = std::move(name);
    share_levels(comm, column_);
    return std::move(column_);
  }

 private:
  Column column_;
  /// By level and flag, the level that has that flag added.
  std::map<double, std::map<std::string, double>> longer_;
};

/// Replaces each value by the number of rows in a row that have had it, or 0 for a gap.
class RepeatCounter final : public RowState {
 public:
  void take(std::span<double> values) override {
    for (double& value : values) {
      repeats_.add(value);
      value = is_missing(value) ? 0 : static_cast<double>(repeats_.rows);
    }
  }
  std::vector<double> save() const override { return {repeats_.value, static_cast<double>(repeats_.rows)}; }
  void restore(std::span<const double> saved) override {
    repeats_ = saved.empty() ? Repeats() : Repeats{saved[0], static_cast<std::int64_t>(saved[1])};
  }

 private:
  Repeats repeats_;
};

/// For tools whose rows come in order. No run is longer than all ranks' longest together, and those take no
/// sort.
std::int64_t bound_on_runs(const Communicator& comm, const Column& tools, std::span<const double> values) {
  std::vector<Repeats> by_tool(tools.levels.size());
  std::int64_t longest = 0;
  for (std::size_t row = 0; row < values.size();) {
    const double tool = tools.values[row];
    Repeats own = by_tool[static_cast<std::size_t>(tool)];
    for (; row < values.size() && tools.values[row] == tool; ++row) {
      own.add(values[row]);
      longest = std::max(longest, own.rows);
    }
    by_tool[static_cast<std::size_t>(tool)] = own;
  }
  return comm.sum(longest);
}

/// False if no value is missing or out of range, which is much faster to tell than which ones are.
bool may_break(const SensorRule& rule, std::span<const double> values) {
  const ValueScan scan = scan_values(values);
  return scan.least < rule.least || scan.most > rule.most || (scan.gaps > 0 && !rule.has_gaps) ||
         (rule.least_size > 0 && scan.least < rule.least_size && scan.most > -rule.least_size);
}

Column flag_sensors(const Communicator& comm, std::span<const SensorRule> rules, const Table& table,
                    const Column& tools, OptionalColumn order) {
  FlagColumn flags({.values = Buffer<double>(table.share.rows, kMissing), .is_text = true});
  const Timeline timeline{tools, order};
  const bool is_in_order = !order || !first_fall(comm, tools, *order);
  for (const SensorRule& rule : rules) {
    const Buffer<double>& values = table.column(rule.column).values;
    Buffer<double> repeats;
    if (rule.stuck_after > 0 && (!is_in_order || bound_on_runs(comm, tools, values) >= rule.stuck_after)) {
      const Series& series = timeline.series(comm);
      repeats = series.arrange(values);
      RepeatCounter counter;
      series.scan(counter, repeats);
      repeats = series.put_back(std::move(repeats));
    }
    if (repeats.empty() && !may_break(rule, values)) continue;
    for (std::size_t row = 0; row < values.size(); ++row) {
      rule.flag(values[row], repeats.empty() ? 0 : static_cast<std::int64_t>(repeats[row]),
                [&](const std::string& flag) { flags.add(row, flag); });
    }
  }
  return flags.finish(comm, kSensorFlags);
}

Column add_flags(const Communicator& comm, Column before, const Column& more) {
  if (more.levels.empty()) return before;
  FlagColumn flags(std::move(before));
  for (std::size_t row = 0; row < more.values.size(); ++row) {
    if (!is_missing(more.values[row]))
      flags.add(row, more.levels[static_cast<std::size_t>(more.values[row])]);
  }
  return flags.finish(comm, kSensorFlags);
}

Column flag_short_windows(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                          const Table& table, OptionalColumn order, Column before) {
  const bool flags_all = pipeline.needs_whole_windows();
  if (!flags_all && !(order && problem.latest_start)) return before;
  const Column lives = life_numbers(comm, table);
  const std::vector<double> starts =
      least_by_tool(comm, lives, [&](std::size_t row) { return order ? (*order)[row] : 0; });
  const std::unique_ptr<LinedUpRows> lined_up = line_up(comm, pipeline, problem, table);
  Buffer<double> lengths(lined_up->windows().size());
  std::ranges::transform(lined_up->windows(), lengths.begin(), &RowWindow::length);
  lengths = lined_up->put_back(lengths);
  const auto lookback = static_cast<double>(pipeline.candidate.traits().lookback);
  FlagColumn flags(std::move(before));
  for (std::size_t row = 0; row < lengths.size(); ++row) {
    if (lengths[row] < lookback && (flags_all || of_row(starts, lives, row) > problem.latest_start))
      flags.add(row, kShortWindow);
  }
  return flags.finish(comm, kSensorFlags);
}

}  // namespace

void prepare(const Communicator& comm, const Pipeline& pipeline, const Problem& problem, const Extras& extras,
             Table& table) {
  const Column tools = tools_of(comm, table, problem.roles);
  const OptionalColumn order = complete_numbers(comm, table, problem.roles.order);
  Column flags = flag_sensors(comm, sensor_rules(pipeline, extras), table, tools, order);
  if (pipeline.drift && extras.age.empty())
    flags = add_flags(comm, std::move(flags), pipeline.drift->flag_rows(comm, problem, table, tools));
  if (problem.has_windows && problem.task != Task::anomaly)
    flags = flag_short_windows(comm, pipeline, problem, table, order, std::move(flags));
  const std::optional<SupportedAge>& supported = pipeline.supported_age;
  const Column* times = supported ? table.find(extras.age.empty() ? supported->column : extras.age) : nullptr;
  if (supported && times != nullptr && !times->is_text) {
    Buffer<double> ages = times->values;
    if (supported->from_first_row) {
      const Column lives = find_lives(comm, table, problem, tools, order).names;
      const std::vector<double> starts =
          least_by_tool(comm, lives, [&](std::size_t row) { return ages[row]; });
      for (std::size_t row = 0; row < ages.size(); ++row) ages[row] -= of_row(starts, lives, row);
    }
    table.columns.push_back({kAges, std::move(ages)});
  }
  table.columns.push_back(std::move(flags));
}

Column finish(const Communicator& comm, const Pipeline& pipeline, const Table& table,
              std::span<const double> predictions) {
  FlagColumn flags(table.column(kSensorFlags));
  const Column* ages = table.find(kAges);
  flag_predictions(pipeline, table, ages != nullptr ? ages->values : std::span<const double>(), predictions,
                   [&](std::size_t row, const std::string& flag) { flags.add(row, flag); });
  return flags.finish(comm, "flags");
}

Counts count(const Communicator& comm, const Column& flags, const RowMask& rows) {
  const std::vector<std::int64_t> by_level = count_codes(comm, flags.values, rows, flags.levels.size());
  Counts counts;
  std::map<std::string, std::int64_t> by_flag;
  for (std::size_t level = 0; level < by_level.size(); ++level) {
    if (by_level[level] == 0) continue;
    counts.rows += by_level[level];
    const std::string& text = flags.levels[level];
    for (std::size_t first = 0, end = 0; end < text.size(); first = end + 1) {
      end = std::min(text.find(';', first), text.size());
      by_flag[text.substr(first, end - first)] += by_level[level];
    }
  }
  counts.by_flag.assign(by_flag.begin(), by_flag.end());
  std::ranges::stable_sort(counts.by_flag, std::greater(), &std::pair<std::string, std::int64_t>::second);
  return counts;
}

std::string Counts::warning(Task task) const {
  if (rows == 0) return {};
  std::vector<std::string> texts;
  texts.reserve(by_flag.size());
  for (const auto& [flag, count] : by_flag)
    texts.push_back(fmt::format("{} ({})", flag, counted(count, "row")));
  if (task == Task::anomaly)
    return fmt::format("Besides any alarms, the readings of {} were flagged: {}.", counted(rows, "row"),
                       list_names(texts, 6));
  return fmt::format("Warning: flagged {}, whose predictions may be wrong: {}.", counted(rows, "row"),
                     list_names(texts, 6));
}

}  // namespace wearcast::table_flags
