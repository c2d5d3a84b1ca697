// What a record does to its tool.
#include <algorithm>
#include <numeric>
#include <utility>

#include "scorer.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast::stream {
namespace {

bool starts_late(const Problem& problem, const Record& record) {
  return problem.latest_start && record.order > *problem.latest_start;
}

/// Whether records seem to be missing between the end of `--history` and this one.
bool skips_ahead(const Sequence& primed, const Record& record) {
  return primed.records >= kConvincingRecords &&
         record.order - primed.latest > kConvincingRecords * (primed.leap_to - primed.leap_from);
}

/// As in `predict`: by life, and in order within each.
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

void Scorer::admit(Source& source, Place place, std::string_view text) {
  Tool& tool = source.fleet.touch(record_.tool);
  if (!tool.windows || (tool.partial && primer_of(tool) != nullptr)) {
    start_windows(tool, record_);
    source.fleet.trim();
  }
  schema_.place_repeated_time(tool.sequence, record_);
  follow_failure(tool, record_);
  const double latest = tool.sequence.latest;
  const bool is_established = tool.sequence.records >= kConvincingRecords;
  Verdict verdict = tool.sequence.judge(record_.order, record_.fingerprint);
  // Without history terms any order will do, so a few records say little.
  if (verdict == Verdict::second && history_.empty() && !is_established) verdict = Verdict::late;
  if (verdict == Verdict::second) {
    start_next_life(tool, place, is_established);
    tool.sequence.advance(record_.order, record_.fingerprint);
  }
  if (verdict == Verdict::after_wrong_leap) tool.partial = true;
  if (verdict == Verdict::perhaps_first) {
    tool.held = std::make_unique<Record>(record_);
    // Saved states do not hold these.
    tool.held->event = tool.held->time = kMissing;
  }
  if (tool.sequence.may_start_again == 0) tool.held.reset();

  const bool in_order =
      verdict == Verdict::in_order || verdict == Verdict::second || verdict == Verdict::after_wrong_leap;
  if (in_order || history_.empty()) return enqueue(tool, record_, place, in_order);
  const std::string& order = pipeline_.problem.roles.order;
  if (verdict == Verdict::duplicate) {
    messages_.reject(place, tool.name, text, "duplicate",
                     fmt::format("Tool {} already has this record, at the same {}.", tool.name, order));
  } else {
    messages_.reject(
        place, tool.name, text, "late",
        fmt::format("Tool {} is already at {} {}, and its history cannot go back to {}.{}", tool.name, order,
                    latest, record_.order, schema_.advice_on_late(record_, latest)));
  }
}

/// Rows that end before the tool's last record would leave a gap.
const Tool* Scorer::primer_of(const Tool& tool) const {
  const Tool* primed = primed_.find(tool.name);
  if (primed == nullptr || !primed->windows || tool.life > 1 || (tool.windows && primed->partial))
    return nullptr;
  const bool is_known = tool.partial && (tool.sequence.records > 0 || primed->sequence.records == 0);
  return !is_known || primed->sequence.latest >= tool.sequence.latest ? primed : nullptr;
}

/// For a tool that is new here, or whose windows are lost or can be bettered.
void Scorer::start_windows(Tool& tool, const Record& record) {
  if (const Tool* primed = primer_of(tool)) {
    tool.windows = codec_.copy(*primed->windows);
    tool.sequence = primed->sequence;
    tool.repeats = primed->repeats;
    tool.progress = primed->progress;
    tool.life = primed->life;
    tool.partial = primed->partial || (pipeline_.problem.latest_start && skips_ahead(tool.sequence, record));
  } else {
    tool.windows = history_.new_windows();
    tool.partial |= primed_.find(tool.name) != nullptr || starts_late(pipeline_.problem, record);
  }
  if (tool.name == kOnlyTool && schema_.needs_tool() && !pipeline_.problem.roles.one_series)
    tell_(
        "Warning: records that name no tool count as one tool's, with one history and one alert. To tell "
        "tools apart, add --group.");
  for (auto& [partition, source] : sources_) {
    const Tool* twin = source.fleet.find(tool.name);
    if (twin == nullptr || twin == &tool) continue;
    tool.partial = source.fleet.touch(tool.name, twin->dropped).partial = true;
    if (std::exchange(told_of_keys_, true)) continue;
    tell_(
        fmt::format("Warning: the records of tool {} are in several partitions, and each sees a part of its "
                    "history. Key the records by tool, and do not add partitions to the topic.",
                    tool.name));
  }
}

void Scorer::start_next_life(Tool& tool, Place place, bool is_certain) {
  // Rows that wait belong to the life before, and so do their alerts.
  flush();
  const std::unique_ptr<Record> first = std::move(tool.held);
  ++tool.life;
  tool.raised.clear();
  tool.repeats.clear();
  tool.sequence = {};
  tool.progress = {};
  tool.windows = history_.new_windows();
  tool.partial = !first || !is_certain || starts_late(pipeline_.problem, *first);
  if (!first) return;
  tool.sequence.advance(first->order, first->fingerprint);
  if (!history_.empty()) enqueue(tool, *first, place, true);
}

/// A late record from before the failure starts no life, unless the order is an age that starts again.
void Scorer::follow_failure(Tool& tool, const Record& record) {
  if (!tool.progress.follows_failure(record.event)) return;
  const std::optional<double>& latest_start = pipeline_.problem.latest_start;
  if (record.order <= tool.sequence.latest && record.order <= latest_start.value_or(-kNever)) {
    tool.sequence = {};
  } else if (record.order < tool.sequence.latest) {
    return;
  }
  // Rows that wait belong to the life before, and so do their alerts.
  flush();
  ++tool.life;
  tool.raised.clear();
  if (!pipeline_.problem.has_version_1_history) {
    tool.windows = history_.new_windows();
    tool.partial = false;
  }
  // So that a record that then turns out to be a duplicate does not end this life too.
  tool.progress = {.failure_state = static_cast<std::int64_t>(FailureTracker::State::working)};
}

void Scorer::enqueue(Tool& tool, const Record& record, Place place, bool in_order) {
  const Problem& problem = pipeline_.problem;
  Progress& progress = tool.progress;
  if (in_order) progress.advance(problem, record.order, record.event, record.time);
  if (problem.sampling && progress.began_at_other_rate()) {
    // In Kafka, one tool must not end the watch over all others.
    if (place.partition == Place::kPipe)
      throw problem.sampling->refusal("tool " + tool.name, problem.roles.order, progress.step);
    tool.partial = true;
  }
  const std::optional<SupportedAge>& supported = pipeline_.supported_age;
  ages_.push_back(record.time - (supported && supported->from_first_row ? progress.start : 0));
  Waiting& waiting = waiting_[rows_.size()];
  rows_.add(record.reading);
  if (in_order) {
    if (!history_.add(tool.windows, record)) tool.partial = true;
    sensors_.count_repeats(record.reading, tool.repeats);
  }
  waiting.tool = &tool;
  waiting.place = place;
  waiting.names = record.names;
  waiting.partial =
      tool.partial || pipeline_.problem.latest_start ? std::optional(tool.partial) : std::nullopt;
  waiting.flags.clear();
  sensors_.flag(record.reading, tool.repeats, waiting.flags);
  if (progress.has_other_rate()) add_flag(waiting.flags, "other_sampling_rate");
  if (rows_.size() == kBatchRows) flush();
}

/// No row is left out.
void Scorer::prime(const Table& table) {
  const std::vector<std::size_t> rows = rows_in_order(pipeline_.problem, table);
  std::vector<const Column*> columns;
  for (const Field& field : schema_.fields()) columns.push_back(table.find(field.name));
  const auto finish = [&] {
    Table batch = rows_.take();
    history_.finish(batch);
  };
  for (const std::size_t row : rows) {
    for (std::size_t i = 0; i < columns.size(); ++i)
      cells_[i] =
          columns[i] == nullptr ? Cell() : Cell{true, false, columns[i]->spell(columns[i]->values[row])};
    try {
      schema_.convert(cells_, {}, "", record_);
    } catch (const Error& error) {
      throw input_error("{}: {}", table.locate(row), error.what());
    }
    Tool& tool = primed_.touch(record_.tool);
    if (!tool.windows) {
      tool.windows = history_.new_windows();
      tool.partial |= starts_late(pipeline_.problem, record_);
      primed_.trim();
    }
    if (tool.progress.follows_failure(record_.event)) finish();
    follow_failure(tool, record_);
    tool.progress.advance(pipeline_.problem, record_.order, record_.event, record_.time);
    tool.sequence.advance(record_.order, record_.fingerprint);
    sensors_.count_repeats(record_.reading, tool.repeats);
    if (!history_.add(tool.windows, record_)) tool.partial = true;
    rows_.add(record_.reading);
    if (rows_.size() == kBatchRows) finish();
  }
  finish();
  tell_(fmt::format("Primed {} with {}.", counted(static_cast<std::int64_t>(primed_.size()), "tool"),
                    counted(std::ssize(rows), "row")));
}

}  // namespace wearcast::stream
