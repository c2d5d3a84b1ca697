// How a record changes the state of its tool.
#include <algorithm>
#include <numeric>
#include <utility>

#include "scorer.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast::stream {
namespace {

bool starts_late(const Problem& problem, const Record& record) {
  return problem.latest_start && record.order > *problem.latest_start;
}

bool lacks_earlier_rows(const ToolState& tool) {
  return tool.partial || (tool.windows && tool.windows->recent.lacks_earlier);
}

/// In an event column a run of 1s is one failure. Each mark that stands for a failure's time is one of its
/// own.
bool follows_failure(const Problem& problem, const ToolState& tool, const Record& record) {
  return tool.progress.follows_failure(problem.roles.has_failure_times ? 0 : record.event);
}

/// Whether records seem to be missing between the primed rows and this record.
bool skips_ahead(const OrderTracker& primed, const Record& record) {
  return primed.records >= kEnoughRecords &&
         record.order - primed.latest > kEnoughRecords * (primed.leap_to - primed.leap_from);
}

/// Sorts the rows as `predict` does: by life, and then by order.
std::vector<std::size_t> rows_in_order(const Problem& problem, const Table& table) {
  std::vector<std::size_t> rows(table.share.rows);
  std::iota(rows.begin(), rows.end(), std::size_t{0});
  const Column* order = table.find(problem.roles.order);
  if (order == nullptr || order->is_text) return rows;
  const Communicator alone = Communicator::self();
  const Lives lives = find_lives(alone, table, problem, tools_of(alone, table, problem.roles),
                                 complete_numbers(alone, table, problem.roles.order));
  std::ranges::stable_sort(rows, {}, [&](std::size_t row) {
    return std::pair(lives.are_several() ? lives.names.values[row] : 0,
                     is_missing(order->values[row]) ? -kNever : order->values[row]);
  });
  return rows;
}

}  // namespace

void Scorer::add_to_tool(PartitionState& state, Origin origin, std::string_view text) {
  ToolState& tool = state.tools.touch(record_.tool);
  if (!tool.windows || (lacks_earlier_rows(tool) && usable_primed_state(tool) != nullptr)) {
    start_windows(tool, record_);
    state.tools.trim();
  }
  schema_.place_repeated_time(tool.order, record_);
  follow_failure(tool, record_);
  const double latest = tool.order.latest;
  const bool is_established = tool.order.records >= kEnoughRecords;
  Arrival arrival = tool.order.classify(record_.order, record_.fingerprint);
  // Without history terms any order will do, so a few records say little.
  if (arrival == Arrival::second_of_new_tool && history_.empty() && !is_established) arrival = Arrival::late;
  if (arrival == Arrival::second_of_new_tool) {
    replace_tool(tool, origin, is_established);
    tool.order.advance(record_.order, record_.fingerprint);
  }
  if (arrival == Arrival::after_wrong_leap) tool.partial = true;
  if (arrival == Arrival::perhaps_first) {
    tool.held = std::make_unique<Record>(record_);
    // Saved states lack these two, and a run must not differ from one that was resumed.
    tool.held->event = tool.held->time = kMissing;
  }
  if (tool.order.may_start_again == 0) tool.held.reset();

  const bool in_order = arrival == Arrival::in_order || arrival == Arrival::second_of_new_tool ||
                        arrival == Arrival::after_wrong_leap;
  if (in_order || history_.empty()) return enqueue(tool, record_, origin, in_order);
  const std::string& order = problem_.roles.order;
  if (arrival == Arrival::duplicate) {
    messages_.reject(origin, tool.name, text, "duplicate",
                     fmt::format("Tool {} already has this record, at the same {}.", tool.name, order));
  } else {
    messages_.reject(
        origin, tool.name, text, "late",
        fmt::format("Tool {} is already at {} {}, and its history cannot go back to {}.{}", tool.name, order,
                    latest, record_.order, schema_.advice_on_late(record_, latest)));
  }
}

/// Null if the primed rows are no better than what the tool has, or end before its last record.
const ToolState* Scorer::usable_primed_state(const ToolState& tool) const {
  const ToolState* primed = primed_.find(tool.name);
  if (primed == nullptr || !primed->windows || tool.life > 1 || (tool.windows && primed->partial))
    return nullptr;
  const bool is_known = lacks_earlier_rows(tool) && (tool.order.records > 0 || primed->order.records == 0);
  return !is_known || primed->order.latest >= tool.order.latest ? primed : nullptr;
}

/// For a tool that is new here, or whose windows are lost or can be replaced by primed ones.
void Scorer::start_windows(ToolState& tool, const Record& record) {
  if (const ToolState* primed = usable_primed_state(tool)) {
    // Rows that wait would otherwise follow the primed ones.
    if (course_.any() && tool.windows) flush();
    tool.course = primed->course;
    tool.windows = codec_.copy(*primed->windows);
    tool.order = primed->order;
    tool.repeats = primed->repeats;
    tool.drift = primed->drift;
    tool.progress = primed->progress;
    tool.life = primed->life;
    tool.partial = primed->partial || (problem_.latest_start && skips_ahead(tool.order, record));
  } else {
    tool.windows = history_.new_windows();
    tool.partial |= primed_.find(tool.name) != nullptr || starts_late(problem_, record);
  }
  if (tool.name == kAllRows && schema_.needs_tool() && !problem_.roles.one_series)
    monitor_.warn({WarningKind::partial_history,
                   message("Records that name no tool are all treated as coming from one tool, with one "
                           "history and one alert. To tell tools apart, add [[group]].")});
  for (auto& [partition, state] : partitions_) {
    const ToolState* twin = state.tools.find(tool.name);
    if (twin == nullptr || twin == &tool) continue;
    tool.partial = state.tools.touch(tool.name, twin->dropped).partial = true;
    if (std::exchange(warned_of_keys_, true)) continue;
    monitor_.warn(
        {WarningKind::partial_history,
         fmt::format("The records of tool {} are in several partitions, and each sees a part of its history. "
                     "Key the records by tool, and do not add partitions to the topic.",
                     tool.name)});
  }
}

void Scorer::start_next_life(ToolState& tool) {
  // Rows that wait belong to the life before, and so do their alerts.
  flush();
  ++tool.life;
  tool.raised_alerts.clear();
  tool.progress = {};
  tool.course = {};
  if (!history_.empty()) tool.drift = {};
}

/// For a new tool under an old name, which shows only at its second record.
void Scorer::replace_tool(ToolState& tool, Origin origin, bool is_certain) {
  start_next_life(tool);
  const std::unique_ptr<Record> first = std::move(tool.held);
  tool.repeats.clear();
  tool.order = {};
  tool.windows = history_.new_windows();
  tool.partial = !first || !is_certain || starts_late(problem_, *first);
  if (!first) return;
  tool.order.advance(first->order, first->fingerprint);
  if (!history_.empty()) return enqueue(tool, *first, origin, true);
  // It has been published as a late record, and the filter has yet to see it.
  if (course_.any()) add_to_batch(tool, *first, false);
}

/// A late record from before the failure starts no life, unless the order is an age that starts again.
void Scorer::follow_failure(ToolState& tool, const Record& record) {
  if (!follows_failure(problem_, tool, record)) return;
  const std::optional<double>& latest_start = problem_.latest_start;
  if (record.order <= tool.order.latest && record.order <= latest_start.value_or(-kNever)) {
    tool.order = {};
  } else if (record.order < tool.order.latest) {
    return;
  }
  start_next_life(tool);
  if (!problem_.has_version_1_history) {
    tool.windows = history_.new_windows();
    tool.partial = false;
  }
  // So that a record that then turns out to be a duplicate does not end this life too.
  tool.progress.failure_state = static_cast<std::int64_t>(FailureTracker::State::working);
}

void Scorer::add_to_history(ToolState& tool, const Record& record) {
  tool.progress.advance(problem_, record.order, record.event, record.time);
  if (!history_.add(tool.windows, record)) tool.partial = true;
  tool.repeats.resize(record.reading.numbers.size());
  for (const auto& [field, rule] : sensor_rules_) tool.repeats[field].add(record.reading.numbers[field]);
}

void Scorer::check_drift(ToolState& tool, const Record& record) {
  if (!pipeline_.drift || drift_fields_.empty()) return;
  drift_values_.clear();
  for (const std::size_t field : drift_fields_) drift_values_.push_back(record.reading.numbers[field]);
  pipeline_.drift->add_row(drift_values_, record.order, tool.drift);
}

PendingRecord& Scorer::add_to_batch(ToolState& tool, const Record& record, bool is_published) {
  if (batch_.size() == kBatchRows) flush();
  const std::optional<SupportedAge>& supported = pipeline_.supported_age;
  ages_.push_back(record.time - (supported && supported->from_first_row ? tool.progress.start : 0));
  PendingRecord& pending = pending_[batch_.size()];
  batch_.add(record.reading);
  pending.tool = &tool;
  pending.windows = tool.windows;
  pending.order = record.order;
  pending.is_published = is_published;
  pending.flags.clear();
  pending.top_inputs.clear();
  // The records of several tools may be mixed here.
  pending.is_late = false;
  pending.is_of_one_tool = tool.name != kAllRows || problem_.roles.group.empty();
  if (!pending.is_of_one_tool && pipeline_.filter && !std::exchange(warned_of_filter_, true)) {
    monitor_.warn({WarningKind::data_preparation,
                   message("The model's monotone filter is not applied to records that name no tool. Add "
                           "[[group]], or [[group none]] if all are one tool's.")});
  }
  return pending;
}

void Scorer::enqueue(ToolState& tool, const Record& record, Origin origin, bool in_order) {
  if (in_order) add_to_history(tool, record);
  check_drift(tool, record);
  const LifeProgress& progress = tool.progress;
  if (problem_.sampling && progress.began_at_other_rate()) {
    // In Kafka, one tool must not stop the scoring of all others.
    if (origin.partition == Origin::kPipe)
      throw problem_.sampling->refusal("tool " + tool.name, problem_.roles.order, progress.step);
    tool.partial = true;
  }
  PendingRecord& pending = add_to_batch(tool, record, true);
  pending.is_late = !in_order;
  pending.origin = origin;
  pending.key_members = record.key_members;
  pending.partial = tool.partial || problem_.latest_start ? std::optional(tool.partial) : std::nullopt;
  for (const auto& [field, rule] : sensor_rules_) {
    const double value = record.reading.numbers[field];
    const bool is_latest = field < tool.repeats.size() && tool.repeats[field].value == value;
    rule.flag(value, is_latest ? tool.repeats[field].rows : 0,
              [&](const std::string& flag) { pending.add_flag(flag); });
  }
  for (const std::uint32_t column : tool.drift.drifted)
    pending.add_flag(pipeline_.drift.value().flag_of(column));
  if (progress.has_other_rate()) pending.add_flag("other_sampling_rate");
  if (batch_.size() == kBatchRows) flush();
}

/// Only the filter and measurements need the predictions of primed rows.
void Scorer::end_primed_batch() {
  if (course_.any()) return flush();
  take_batch();
  ages_.clear();
}

/// Takes every row through its tool's windows, and publishes nothing.
void Scorer::prime(const Table& table) {
  const std::vector<std::size_t> rows = rows_in_order(problem_, table);
  std::vector<const Column*> columns;
  for (const Field& field : schema_.fields()) columns.push_back(table.find(field.name));
  for (const std::size_t row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      raw_.cells[i] =
          columns[i] == nullptr ? Cell() : Cell{true, false, columns[i]->spell(columns[i]->values[row])};
    try {
      schema_.convert(raw_, "", record_);
    } catch (const Error& error) {
      throw input_error("{}: {}", table.locate(row), error.what());
    }
    ToolState& tool = primed_.touch(record_.tool);
    if (!tool.windows) {
      tool.windows = history_.new_windows();
      tool.partial |= starts_late(problem_, record_);
      primed_.trim();
    }
    follow_failure(tool, record_);

    tool.order.advance(record_.order, record_.fingerprint);
    add_to_history(tool, record_);
    check_drift(tool, record_);
    add_to_batch(tool, record_, false);
    if (batch_.size() == kBatchRows) end_primed_batch();
  }
  end_primed_batch();
  monitor_.log(fmt::format("Primed {} with {}.", counted(static_cast<std::int64_t>(primed_.size()), "tool"),
                           counted(std::ssize(rows), "row")));
}

}  // namespace wearcast::stream
