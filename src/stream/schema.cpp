#include "stream/schema.hpp"

#include <fast_float/fast_float.h>

#include <algorithm>
#include <bit>

#include "stream/json_text.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::stream {
namespace {

Error bad_cell(const Field& field, const Cell& cell, std::string_view complaint) {
  return input_error("Column \"{}\": {} {}.", field.name, io::in_quotes(cell.text), complaint);
}

/// Most cells are plain numbers, which need none of the other rules.
io::Cell parse(std::string_view text, io::Decimal decimal) {
  double value = 0;
  if (decimal == io::Decimal::point) {
    const auto [stop, failure] = fast_float::from_chars(text.data(), text.data() + text.size(), value);
    if (failure == std::errc() && stop == text.data() + text.size() && std::isfinite(value))
      return {io::CellType::number, value};
  }
  return io::parse_cell(text, decimal);
}

/// The number's own spelling, if that is all the cell says. As in files, 3 and 3.0 are one tool and 03
/// another.
std::optional<std::string> as_identifier(std::string_view text) {
  constexpr std::size_t kExactDigits = 15;
  if (!text.empty() && text.size() <= kExactDigits && text[0] != '0' &&
      std::ranges::all_of(text, [](char letter) { return letter >= '0' && letter <= '9'; }))
    return std::string(text);
  const io::Cell cell = parse(text, io::Decimal::point);
  if (cell.type != io::CellType::number) return std::nullopt;
  std::string spelling;
  append_number(spelling, cell.value);
  return text == spelling || text == spelling + ".0" ? std::optional(spelling) : std::nullopt;
}

}  // namespace

Schema::Schema(const Problem& problem, const ScoringOptions& options, std::span<const std::string> reserved)
    : one_series_(problem.roles.one_series),
      needs_order_(!history_calls(problem.terms.features).empty() ||
                   !history_calls(problem.terms.offsets).empty()),
      date_order_(options.format.date_order) {
  for (const std::string& mark : options.format.missing)
    gap_marks_.emplace_back(lower_case(mark), parse(mark, io::Decimal::point).value);
  needs_tool_ = needs_order_ || options.alerts.below || options.alerts.above;
  for (const ColumnRequest& input : scoring_columns(problem, false)) {
    Field& field = fields_[add_field(input.name, true)];
    (input.kind == ColumnKind::text ? field.is_text : field.is_number) = true;
    field.is_time = input.kind == ColumnKind::time;
  }
  if (!options.extras.age.empty()) {
    Field& field = fields_[add_field(options.extras.age, true)];
    field.is_number = field.is_age = true;
  }
  for (const std::string& name : problem.roles.group) group_.push_back(add_field(name, needs_tool_));
  if (group_.empty() && !one_series_) {
    group_ = {add_field("machine", false), add_field("tool", false)};
    file_ = add_field("file", false);
  }
  if (!problem.roles.order.empty()) order_ = add_field(problem.roles.order, needs_order_);
  for (Field& field : fields_)
    field.member_start =
        member_start((std::ranges::count(reserved, field.name) > 0 ? "input_" : "") + field.name);
}

std::size_t Schema::add_field(const std::string& name, bool required) {
  const auto position =
      static_cast<std::size_t>(std::ranges::find(fields_, name, &Field::name) - fields_.begin());
  if (position == fields_.size()) fields_.push_back({name});
  fields_[position].required |= required;
  return position;
}

std::string Schema::signature() const {
  std::string text;
  for (const Field& field : fields_)
    text += fmt::format("{} {} {}\n", field.is_number, field.is_text, field.name);
  return text;
}

void Schema::convert(std::span<const Cell> cells, io::Decimal decimal, std::string_view key,
                     Record& record) const {
  Reading& reading = record.reading;
  reading.numbers.assign(fields_.size(), kMissing);
  reading.texts.resize(fields_.size());
  std::uint64_t hash = 0;
  for (std::size_t i = 0; i < fields_.size(); ++i) {
    const Field& field = fields_[i];
    const Cell& cell = cells[i];
    if (!cell.present) continue;
    if (cell.text.size() > kLongestCell)
      throw bad_cell(field, cell, "is longer than the limit of " + counted(kLongestCell, "byte"));
    const bool is_gap = !gap_marks_.empty() && marks_gap(cell.text, decimal);
    if (field.is_number) {
      const double value = reading.numbers[i] =
          is_gap ? kMissing : number_in(field, cell, decimal, field.is_time);
      if (field.is_age && !(value >= 0))
        throw bad_cell(field, cell, "is no age, which is a number from 0 up");
      hash = mixed(hash, std::bit_cast<std::uint64_t>(value + 0.0));
    } else if (!io::is_valid_text(cell.text)) {
      throw bad_cell(field, cell, "is not UTF-8");
    } else if (field.is_text) {
      reading.texts[i] = is_gap || io::spells_missing(cell.text) ? std::string_view() : cell.text;
      hash = mixed(hash, hash_bytes(reading.texts[i]));
    }
  }
  record.fingerprint = {hash, hash};
  record.names.clear();
  name_tool(cells, key, record);
  record.order = kMissing;
  if (order_ && cells[*order_].present) read_order(cells[*order_], decimal, record);
}

bool Schema::marks_gap(std::string_view text, io::Decimal decimal) const {
  const std::string word = lower_case(text);
  const double number = parse(text, decimal).value;
  return std::ranges::any_of(gap_marks_,
                             [&](const auto& mark) { return mark.first == word || mark.second == number; });
}

double Schema::number_in(const Field& field, const Cell& cell, io::Decimal decimal, bool takes_time) const {
  const io::Cell parsed = parse(cell.text, decimal);
  switch (parsed.type) {
    case io::CellType::number:
    case io::CellType::truth:
      if (field.is_time) throw bad_cell(field, cell, "is not a date or time");
      return parsed.value;
    case io::CellType::missing:
    case io::CellType::placeholder:
      return kMissing;
    case io::CellType::infinite:
      throw bad_cell(field, cell, "is infinite or too large");
    default:
      break;
  }
  if (const auto word = takes_time ? std::nullopt : io::find_truth_word(cell.text)) return word->value;
  if (const auto stamp = takes_time ? parse_timestamp(cell.text) : std::nullopt) {
    const double seconds = date_order_ ? stamp->in(*date_order_) : stamp->in_any_order().value_or(kMissing);
    if (!is_missing(seconds)) return seconds;
    throw bad_cell(field, cell,
                   date_order_ ? "is no date in the order of --date-order"
                               : "could be more than one date. Add --date-order dmy, mdy or ymd");
  }
  if (parsed.type != io::CellType::formatted_number)
    throw bad_cell(field, cell, takes_time ? "is neither a number nor a time" : "is not a number");
  throw bad_cell(
      field, cell,
      decimal == io::Decimal::unsettled
          ? "could have a thousands separator or a decimal mark. Add --decimal point or --decimal comma"
      : decimal == io::Decimal::comma
          ? "is not a plain number with a decimal comma, like those before it"
          : "is not a plain number. Use a decimal point, and no thousands separators or symbols");
}

void Schema::name_tool(std::span<const Cell> cells, std::string_view key, Record& record) const {
  const auto is_present = [&](std::size_t field) { return cells[field].present; };
  std::span<const std::size_t> group = group_;
  if (file_ && std::ranges::none_of(group, is_present)) group = {&*file_, 1};
  const auto parts = std::ranges::count_if(group, is_present);
  record.tool.clear();
  if (parts == 0) {
    const bool has_key = !one_series_ && !key.empty();
    if (has_key && key.size() > kLongestCell)
      throw input_error("The key is longer than the limit of {}.", counted(kLongestCell, "byte"));
    record.tool = has_key ? key : kOnlyTool;
    return;
  }
  for (const std::size_t i : group) {
    const Cell& cell = cells[i];
    if (!cell.present) continue;
    const std::optional<std::string> number = as_identifier(cell.text);
    const bool is_empty = !number && io::spells_missing(cell.text);
    if (is_empty && needs_tool_)
      throw input_error("Column \"{}\" is empty, so the record's tool cannot be told.", fields_[i].name);
    const std::string& name = number ? *number : cell.text;
    if (!record.names.empty()) record.tool += '/';
    for (const char letter : name) {
      if (parts > 1 && (letter == '/' || letter == '\\')) record.tool += '\\';
      record.tool += letter;
    }
    record.names += fields_[i].member_start;
    if (is_empty || (number && !cell.quoted)) {
      record.names += is_empty ? "null" : name.c_str();
    } else {
      append_string(record.names, cell.text);
    }
    record.names += ',';
  }
}

void Schema::read_order(const Cell& cell, io::Decimal decimal, Record& record) const {
  const Field& field = fields_[order_.value_or(0)];
  record.order = parse(cell.text, decimal).value;
  const bool is_text = is_missing(record.order) && !io::spells_missing(cell.text);
  if (is_text && needs_order_) {
    record.order = number_in(field, cell, decimal, true);
  } else if (const auto stamp = is_text ? parse_timestamp(cell.text) : std::nullopt) {
    record.order = date_order_ ? stamp->in(*date_order_) : stamp->in_any_order().value_or(kMissing);
  }
  if (needs_order_ && is_missing(record.order))
    throw input_error("Column \"{}\" is empty, so the record has no place in its tool's history.",
                      field.name);
  if (std::ranges::count(group_, order_) > 0) return;
  record.names += field.member_start;
  is_text ? append_string(record.names, cell.text) : append_number(record.names, record.order);
  record.names += ',';
}

std::vector<ColumnRequest> record_columns(const Problem& problem, const ScoringOptions& options) {
  std::vector<ColumnRequest> columns;
  const Schema schema(problem, options);
  for (const Field& field : schema.fields()) {
    const ColumnKind kind = field.is_text                       ? ColumnKind::text
                            : field.name == problem.roles.order ? ColumnKind::inferred
                            : field.is_number                   ? ColumnKind::number
                                                                : ColumnKind::identifier;
    columns.push_back({field.name, kind, field.required});
  }
  return columns;
}

}  // namespace wearcast::stream
