#include "state/state_codec.hpp"

#include "wearcast/core/bytes.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/core/unicode.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::stream {
namespace {

static_assert(sizeof(OrderTracker) == 96 && sizeof(Repeats) == 16 && sizeof(LifeProgress) == 56 &&
                  sizeof(GridPosition) == 16,
              "Saved states hold these bytes.");

/// States of format 1 do not begin with this, and their tools have no `progress`, `drift` or `course`.
constexpr std::string_view kFormat2 = "format 2";

constexpr std::string_view kDamaged =
    "The saved state is damaged. Start anew with another [[consumer-group]].";

// A `transfer` function saves if its archive is a `ByteWriter`, and reads if it is a `ByteReader`.

void transfer_record(auto& archive, auto& record) {
  archive(record.reading.numbers, record.reading.texts, record.tool, record.order, record.key_members,
          record.fingerprint);
}

void transfer_grid(auto& archive, auto& windows) {
  archive(windows.grid, windows.latest.numbers, windows.latest.texts, windows.values);
}

void transfer_recent(auto& archive, auto& recent) {
  archive(recent.steps, recent.latest_row, recent.alert_rows_left, recent.lacks_earlier);
}

void transfer_drift(auto& archive, auto& state) {
  archive(state.sums, state.rows_in_block, state.order, state.has_block, state.first_block, state.drifted);
}

std::string drift_bytes(const DriftState& state, std::uint64_t signature) {
  std::string saved;
  if (state.rows_in_block == 0 && !state.has_block) return saved;
  ByteWriter writer{saved};
  writer(signature);
  transfer_drift(writer, state);
  return saved;
}

std::string course_bytes(const ToolCourse& course, std::uint64_t signature) {
  std::string saved;
  if (signature != 0) ByteWriter{saved}(signature, course.save());
  return saved;
}

std::string windows_bytes(const Windows& windows, const ModelWindows* of_model) {
  std::string saved;
  ByteWriter writer{saved};
  for (const auto& term : windows.terms) writer(term->save());
  transfer_grid(writer, windows);
  if (of_model != nullptr) {
    writer(of_model->signature());
    transfer_recent(writer, windows.recent);
  }
  return saved;
}

std::string readings_bytes(const ToolState& tool) {
  std::string saved;
  ByteWriter writer{saved};
  writer(tool.repeats);
  if (tool.held) transfer_record(writer, *tool.held);
  return saved;
}

std::string meaning_of_tools(const Problem& problem) {
  std::string text = fmt::format("{}\n{}\n{}", problem.terms.label.to_string(), problem.roles.order,
                                 problem.roles.one_series);
  for (const std::string& name : problem.roles.group) text += '\n' + name;
  return text;
}

}  // namespace

StateCodec::StateCodec(const Pipeline& pipeline, const Schema& schema, const HistoryTerms& history,
                       bool follows_course)
    : history_(history),
      drift_(pipeline.drift),
      drift_signature_(drift_ ? hash_text(to_text(drift_->to_json())) : 0),
      course_signature_(follows_course ? hash_text(model_text(pipeline)) : 0),
      fields_(schema.reading_size()),
      signatures_{hash_text(meaning_of_tools(pipeline.problem)), hash_text(schema.signature()),
                  hash_text(history.signature())} {}

std::string StateCodec::save(PartitionState& state, bool all) const {
  std::string saved(kFormat2);
  ByteWriter writer{saved};
  const CsvLayout& csv = state.csv;
  writer(signatures_, state.next_offset.value_or(-1), csv.columns, csv.separator,
         csv.decimal == io::Decimal::unsettled, csv.decimal == io::Decimal::comma);
  for (const ToolState* tool : state.tools.take_changed(all)) {
    writer(tool->name, tool->dropped, tool->life, tool->partial, tool->raised_alerts, tool->order,
           tool->progress, drift_bytes(tool->drift, drift_signature_),
           course_bytes(tool->course, course_signature_), readings_bytes(*tool),
           tool->windows ? windows_bytes(*tool->windows, history_.model_windows()) : "");
  }
  return saved;
}

std::string StateCodec::restore(std::string_view saved, PartitionState& state) const {
  const bool has_progress = saved.starts_with(kFormat2);
  ByteReader reader{saved.substr(has_progress ? kFormat2.size() : 0), kDamaged};
  const auto theirs = reader.take<Signatures>();
  if (const auto offset = reader.take<std::int64_t>(); offset >= 0) state.next_offset = offset;
  bool unsettled = false;
  bool comma = false;
  reader(state.csv.columns, state.csv.separator, unsettled, comma);
  state.csv.decimal = unsettled ? io::Decimal::unsettled : comma ? io::Decimal::comma : io::Decimal::point;

  const bool same_tools = theirs.tools == signatures_.tools;
  const bool same_windows = same_tools && theirs.windows == signatures_.windows;
  for (std::string drift, course, readings, windows; !reader.bytes.empty();) {
    // Format 1 kept a name's accents as its records had them.
    const std::string name = composed(reader.take<std::string>());
    ToolState& tool = state.tools.touch(name, reader.take<bool>());
    reader(tool.life, tool.partial, tool.raised_alerts, tool.order);
    if (has_progress) reader(tool.progress, drift, course);
    reader(readings, windows);
    // The name is still worth keeping: if it comes again, it is that of a tool in mid-life.
    if (!same_tools) {
      tool.raised_alerts.clear();
      tool.order = {};
      tool.progress = {};
    }
    read_drift(same_tools ? drift : "", tool.drift);
    read_course(same_tools ? course : "", tool.course);
    read_readings(same_tools && theirs.readings == signatures_.readings ? readings : "", tool);
    tool.windows = same_windows && !windows.empty() ? read_windows(windows) : nullptr;
    tool.partial |= !same_windows;
  }
  state.tools.trim();
  if (!same_tools)
    return "The state was saved under a model with another label, group or order, so the tools' saved "
           "history and alerts are not used.";
  if (!same_windows && !history_.empty())
    return "The state was saved under a model with other history terms or another adjustment for the "
           "conditions, so the tools' saved history is not used.";
  return {};
}

void StateCodec::read_readings(std::string_view saved, ToolState& tool) const {
  tool.repeats.clear();
  tool.held.reset();
  ByteReader reader{saved, kDamaged};
  if (!saved.empty()) reader(tool.repeats);
  if (reader.bytes.empty()) return;
  tool.held = std::make_unique<Record>();
  transfer_record(reader, *tool.held);
  reader.require(tool.held->reading.numbers.size() == fields_ && tool.held->reading.texts.size() == fields_);
}

/// Under another check, the tool starts with a new first block.
void StateCodec::read_drift(std::string_view saved, DriftState& state) const {
  state = {};
  ByteReader reader{saved, kDamaged};
  if (!drift_ || saved.empty() || reader.take<std::uint64_t>() != drift_signature_) return;
  transfer_drift(reader, state);
  reader.require(drift_->suits(state));
}

/// Another model has other errors, so it starts without the earlier predictions and their correction.
void StateCodec::read_course(std::string_view saved, ToolCourse& course) const {
  ByteReader reader{saved, kDamaged};
  std::vector<double> values;
  if (!saved.empty() && reader.take<std::uint64_t>() == course_signature_) reader(values);
  course.restore(values);
}

std::shared_ptr<Windows> StateCodec::read_windows(std::string_view saved) const {
  ByteReader reader{saved, kDamaged};
  std::shared_ptr<Windows> windows = history_.new_windows();
  std::vector<double> values;
  for (const auto& term : windows->terms) {
    reader(values);
    term->restore(values);
  }
  transfer_grid(reader, *windows);
  if (const ModelWindows* of_model = history_.model_windows()) {
    // Each new training changes the steps. The terms outlast that, since some reach back to a tool's start.
    if (!reader.bytes.empty() && reader.take<std::uint64_t>() == of_model->signature()) {
      transfer_recent(reader, windows->recent);
    } else {
      windows->recent.lacks_earlier = true;
    }
    reader.require(of_model->suits(windows->recent));
  }
  const Reading& latest = windows->latest;
  reader.require(is_missing(windows->grid.start)
                     ? windows->grid.latest_step == -1
                     : latest.numbers.size() == fields_ && latest.texts.size() == fields_);
  return windows;
}

std::shared_ptr<Windows> StateCodec::copy(const Windows& windows) const {
  return read_windows(windows_bytes(windows, history_.model_windows()));
}

}  // namespace wearcast::stream
