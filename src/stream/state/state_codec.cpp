#include "state/state_codec.hpp"

#include <array>
#include <tuple>

#include "bytes.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/core/unicode.hpp"

namespace wearcast::stream {
namespace {

static_assert(sizeof(Sequence) == 96 && sizeof(Repeats) == 16 && sizeof(Progress) == 56,
              "Saved states hold these bytes.");

/// States of format 1 do not begin with this, and their tools have no `progress`.
constexpr std::string_view kFormat2 = "format 2";

// Each of these writes or reads, as its first argument does.

void pass_reading(auto& bytes, auto& reading) {
  bytes.list(reading.numbers);
  bytes.texts(reading.texts);
}

void pass_record(auto& bytes, auto& record) {
  pass_reading(bytes, record.reading);
  bytes.list(record.tool);
  bytes.plain(record.order);
  bytes.list(record.names);
  bytes.plain(record.fingerprint);
}

void pass_grid(auto& bytes, auto& windows) {
  bytes.plain(windows.start);
  bytes.plain(windows.step);
  pass_reading(bytes, windows.latest);
  bytes.list(windows.values);
}

void pass_identity(auto& bytes, auto& tool) {
  bytes.plain(tool.life);
  bytes.flag(tool.partial);
  bytes.texts(tool.raised);
  bytes.plain(tool.sequence);
}

std::string windows_bytes(const Windows& windows) {
  std::string saved;
  ByteWriter writer{saved};
  for (const auto& term : windows.terms) writer.list(term->save());
  pass_grid(writer, windows);
  return saved;
}

std::string readings_bytes(const Tool& tool) {
  std::string saved;
  ByteWriter writer{saved};
  writer.list(tool.repeats);
  if (tool.held) pass_record(writer, *tool.held);
  return saved;
}

std::string meaning_of_tools(const Problem& problem) {
  std::string text = fmt::format("{}\n{}\n{}", problem.terms.label.to_string(), problem.roles.order,
                                 problem.roles.one_series);
  for (const std::string& name : problem.roles.group) text += '\n' + name;
  return text;
}

}  // namespace

StateCodec::StateCodec(const Problem& problem, const Schema& schema, const History& history)
    : history_(history),
      fields_(schema.reading_size()),
      signatures_{hash_text(meaning_of_tools(problem)), hash_text(schema.signature()),
                  hash_text(history.signature())} {}

std::string StateCodec::save(Source& source, bool all) const {
  std::string saved(kFormat2);
  ByteWriter writer{saved};
  writer.plain(signatures_);
  writer.plain(source.next_offset.value_or(-1));
  writer.texts(source.csv.columns);
  writer.plain(source.csv.separator);
  writer.flag(source.csv.decimal == io::Decimal::unsettled);
  writer.flag(source.csv.decimal == io::Decimal::comma);
  for (const Tool* tool : source.fleet.take_changed(all)) {
    writer.list(tool->name);
    writer.flag(tool->dropped);
    pass_identity(writer, *tool);
    writer.plain(tool->progress);
    writer.list(readings_bytes(*tool));
    writer.list(tool->windows ? windows_bytes(*tool->windows) : "");
  }
  return saved;
}

std::string StateCodec::restore(std::string_view saved, Source& source) const {
  const bool has_progress = saved.starts_with(kFormat2);
  ByteReader reader{saved.substr(has_progress ? kFormat2.size() : 0)};
  const auto theirs = reader.take<Signatures>();
  if (const auto offset = reader.take<std::int64_t>(); offset >= 0) source.next_offset = offset;
  reader.texts(source.csv.columns);
  reader.plain(source.csv.separator);
  const auto [unsettled, comma] = reader.take<std::array<std::uint8_t, 2>>();
  source.csv.decimal = unsettled != 0 ? io::Decimal::unsettled
                       : comma != 0   ? io::Decimal::comma
                                      : io::Decimal::point;

  const bool same_tools = theirs.tools == signatures_.tools;
  const bool same_windows = same_tools && theirs.windows == signatures_.windows;
  for (std::string name, part; !reader.bytes.empty();) {
    reader.list(name);
    // Version 1 kept a name's accents as its records had them.
    name = composed(name);
    Tool& tool = source.fleet.touch(name, reader.take<std::uint8_t>() != 0);
    pass_identity(reader, tool);
    if (has_progress) reader.plain(tool.progress);
    // The name is still worth keeping: if it comes again, it is that of a tool in mid-life.
    if (!same_tools)
      std::tie(tool.raised, tool.sequence, tool.progress) =
          std::tuple(std::vector<std::string>(), Sequence(), Progress());
    reader.list(part);
    read_readings(same_tools && theirs.readings == signatures_.readings ? part : "", tool);
    reader.list(part);
    tool.windows = same_windows && !part.empty() ? read_windows(part) : nullptr;
    tool.partial |= !same_windows;
  }
  source.fleet.trim();
  if (!same_tools)
    return "The state was saved under a model with another label, group or order, so its windows and alerts "
           "are not used.";
  if (!same_windows && !history_.empty())
    return "The state was saved under a model with other history terms, so its windows are not used.";
  return {};
}

void StateCodec::read_readings(std::string_view saved, Tool& tool) const {
  tool.repeats.clear();
  tool.held.reset();
  ByteReader reader{saved};
  if (!saved.empty()) reader.list(tool.repeats);
  if (reader.bytes.empty()) return;
  tool.held = std::make_unique<Record>();
  pass_record(reader, *tool.held);
  ByteReader::require(tool.held->reading.numbers.size() == fields_ &&
                      tool.held->reading.texts.size() == fields_);
}

std::shared_ptr<Windows> StateCodec::read_windows(std::string_view saved) const {
  ByteReader reader{saved};
  std::shared_ptr<Windows> windows = history_.new_windows();
  std::vector<double> values;
  for (const auto& term : windows->terms) {
    reader.list(values);
    term->restore(values);
  }
  pass_grid(reader, *windows);
  const Reading& latest = windows->latest;
  ByteReader::require(is_missing(windows->start)
                          ? windows->step == -1
                          : latest.numbers.size() == fields_ && latest.texts.size() == fields_);
  return windows;
}

std::shared_ptr<Windows> StateCodec::copy(const Windows& windows) const {
  return read_windows(windows_bytes(windows));
}

}  // namespace wearcast::stream
