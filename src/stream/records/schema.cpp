#include "records/schema.hpp"

#include <algorithm>
#include <bit>

#include "json_text.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/unicode.hpp"
#include "wearcast/dataset/resets.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/features/history.hpp"
#include "wearcast/stream/replay.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::stream {
namespace {

using Type = io::CellValue::Type;

/// "0,5" in quotes can only be a half, whatever the notation around it.
io::Notation notation_for(const Cell& cell, io::Notation of_record) {
  const io::Notation own = cell.quoted ? io::notation_of(cell.text) : of_record;
  return own.decimal == io::Decimal::comma ? own : of_record;
}

/// Whether a column held only 0 and 1. A fraction may also reach from 0 to 1, but it has small values that
/// are not 0.
bool is_binary(const InputRange& range) {
  const auto is_bit = [](double value) { return value == 0 || value == 1; };
  return is_bit(range.least) && is_bit(range.most) && (range.small_size == 0 || range.small_size >= 0.1);
}

/// For a column that the training files did not have themselves.
std::string advice_on_origin(const SavedReading& trained, const std::string& name) {
  if (resets_named(name)) {
    return message(
        " The model tells tools apart by a drop in that column, which a single record does not show. Send "
        "the records with replay [[group '{}']], or name a column of tools with [[group]]. Write [[group "
        "none]] only if all records are of one tool.",
        name);
  }
  if (name.ends_with(reports_column("")))
    return message(
        " It has a pivoted signal only where that reports. Add it, as replay does with [[reports]].");
  const std::string origin = io::origin_in_training(trained, name);
  if (origin.empty() && !trained.extraction.empty()) return kAdviceOnRawSignals;
  return origin.empty() ? origin
                        : fmt::format(
                              " In training it came from {}. Add it to the records, as replay does with "
                              "that option.",
                              origin);
}

}  // namespace

Schema::Schema(const Pipeline& pipeline, const ScoringOptions& options)
    : one_series_(pipeline.problem.roles.one_series),
      needs_order_(pipeline.problem.has_history() || !history_calls(pipeline.problem.terms.offsets).empty()),
      dates_{options.reading.date_order, pipeline.problem.reading.date_orders} {
  const Problem& problem = pipeline.problem;
  ReadOptions reading = options.reading;
  reading.trained = problem.reading;
  io::add_trained_options(reading);
  if (!reading.time_zone.empty()) zone_.emplace(reading.time_zone);
  needs_tool_ =
      needs_order_ || options.alerts.below || options.alerts.above || !options.extras.measured.empty();
  for (const ColumnRequest& input : scoring_columns(problem, false)) {
    Field& field = fields_[add_field(input)];
    (input.kind == ColumnKind::text ? field.is_text : field.is_number) = true;
    field.is_time = input.kind == ColumnKind::time;
  }
  if (!options.extras.age.empty()) {
    Field& field = fields_[add_field({options.extras.age, ColumnKind::number})];
    field.is_number = field.is_age = true;
  }
  if (!options.extras.measured.empty()) {
    Field& field = fields_[add_field({options.extras.measured, ColumnKind::number, false})];
    field.is_number = field.is_measurement = field.is_in_headers = true;
  }
  const auto add_role = [&](const Roles& role, bool required) {
    std::vector<ColumnRequest> request;
    request_row_names(request, role, required);
    return add_field(request.at(0));
  };
  for (const std::string& name : problem.roles.group)
    group_.push_back(add_role({.group = {name}}, needs_tool_));
  if (group_.empty() && !one_series_) {
    for (const char* name : kUsualGroup) group_.push_back(add_role({.group = {name}}, false));
    file_ = add_role({.group = {kFileColumn}}, false);
  }
  if (!problem.roles.order.empty()) order_ = add_role({.order = problem.roles.order}, needs_order_);
  reading_size_ = fields_.size();
  for (Field& field : fields_) field.advice_if_absent = advice_on_origin(problem.reading, field.name);
  add_life_fields(pipeline, options.extras);
  std::vector<std::string> names(fields_.size());
  std::ranges::transform(fields_, names.begin(), &Field::name);
  for (const ColumnRequest& request : requests_)
    converters_.emplace_back(request, GapMarks::of_column(reading.missing, names, request.name), dates_);
  for (const InputRange& range : pipeline.input_ranges.value_or(std::vector<InputRange>())) {
    if (const auto field = index_.find(range.column)) fields_[*field].is_measurement = !is_binary(range);
  }
  if (order_) fields_[*order_].is_measurement = true;
}

void Schema::name_members(std::span<const std::string> reserved) {
  for (Field& field : fields_)
    field.member_start =
        member_start((std::ranges::count(reserved, field.name) > 0 ? "input_" : "") + field.name);
}

std::size_t Schema::add_field(const ColumnRequest& request) {
  const std::size_t position = find(request.name).value_or(fields_.size());
  if (position == fields_.size()) {
    fields_.push_back({request.name});
    requests_.push_back(request);
    index_.add(request.name);
  } else {
    request_column(requests_, request);
  }
  requests_[position].required = fields_[position].required |= request.required;
  return position;
}

void Schema::add_life_fields(const Pipeline& pipeline, const Extras& extras) {
  const Problem& problem = pipeline.problem;
  std::vector<ColumnRequest> requests;
  request_life_ends(requests, problem);
  request_age_columns(requests, problem, pipeline.supported_age);
  // Each life gets its own alerts.
  if ((needs_tool_ || pipeline.filter) && problem.failures_end_lives())
    request_column(requests, {problem.roles.event, ColumnKind::number, false});
  const bool has_marks = problem.roles.has_failure_times;
  if (has_marks)
    request_column(requests, {kFailureMarks, ColumnKind::number, needs_order_ && problem.several_lives});
  for (const ColumnRequest& request : requests)
    (request.name == (has_marks ? kFailureMarks : problem.roles.event) ? event_ : time_) = add_field(request);
  if (event_ && *event_ >= reading_size_) {
    fields_[*event_].advice_if_absent = message(
        " It marks the failures after which the model's history terms start again. {}, or write [[event "
        "none]] "
        "if no tool will be replaced.",
        has_marks ? message("Add it, as replay does with [[failures]]")
                  : message("Name that column with [[event]]"));
  }
  if (!extras.age.empty()) time_ = add_field({extras.age});
}

std::string Schema::signature() const {
  std::string text;
  for (const Field& field : std::span(fields_).first(reading_size_))
    text += fmt::format("{} {} {}\n", field.is_number, field.is_text, field.name);
  return text;
}

void Schema::convert(const RawRecord& raw, std::string_view key, Record& record) const {
  Reading& reading = record.reading;
  reading.numbers.assign(reading_size_, kMissing);
  reading.texts.resize(reading_size_);
  record.repeated.reset();
  std::uint64_t hash = 0;
  std::string scratch;
  for (std::size_t i = 0; i < reading_size_; ++i) {
    const Field& field = fields_[i];
    const Cell& cell = raw.cells[i];
    if (!cell.present) continue;
    if (cell.text.size() > kLongestCell)
      throw bad_cell(i, raw, "is longer than the limit of " + counted(kLongestCell, "byte"));
    if (field.is_number) {
      const double value = reading.numbers[i] = number_in(i, raw, record);
      if (field.is_age && !(value >= 0))
        throw bad_cell(i, raw, "is not a valid age, which is a number of at least 0");
      hash = mix_hash(hash, std::bit_cast<std::uint64_t>(value + 0.0));
    } else if (!io::is_valid_text(cell.text)) {
      throw bad_cell(i, raw, "is not UTF-8");
    } else if (field.is_text) {
      reading.texts[i] = text_in(i, raw, scratch);
      hash = mix_hash(hash, hash_bytes(reading.texts[i]));
    }
  }
  record.fingerprint = {hash, hash};
  record.key_members.clear();
  name_tool(raw, key, record);
  record.order = kMissing;
  if (order_ && raw.cells[*order_].present) read_order(*order_, raw, record);
  read_life(raw, record);
}

Error Schema::bad_cell(std::size_t field, const RawRecord& raw, std::string_view complaint) const {
  return input_error("Column \"{}\": {} {}.", fields_[field].name, io::in_quotes(raw.cells[field].text),
                     complaint);
}

io::CellValue Schema::value_in(std::size_t field, const RawRecord& raw, bool expects_time) const {
  return converters_[field].value(raw.cells[field].text, notation_for(raw.cells[field], raw.notation),
                                  expects_time);
}

void Schema::read_life(const RawRecord& raw, Record& record) const {
  record.event = record.time = kMissing;
  if (event_ && raw.cells[*event_].present) {
    record.event = number_in(*event_, raw, record);
    if (!is_missing(record.event) && record.event != 0 && record.event != 1)
      throw bad_cell(*event_, raw, "is not a valid event, which is 1 at a failure and otherwise 0");
  }
  if (!time_ || !raw.cells[*time_].present) return;
  if (time_ == order_) {
    record.time = record.order;
  } else if (const io::CellValue value = value_in(*time_, raw, true);
             value.type == Type::time && dates_.order_of(value.stamp)) {
    record.time = seconds_in(*time_, raw, value.stamp, record);
  } else {
    record.time = value.number;
  }
}

void Schema::place_repeated_time(const OrderTracker& tracker, Record& record) const {
  if (!record.repeated || !order_) return;
  record.order = io::place_repeated(*record.repeated, {tracker.records, tracker.first, tracker.latest});
  if (time_ == order_) record.time = record.order;
  if (fields_[*order_].is_number) record.reading.numbers[*order_] = record.order;
}

std::string Schema::advice_on_late(const Record& record, double latest) const {
  const std::string zone = zone_ ? "" : io::zone_that_repeats(latest, record.order);
  if (zone.empty()) return {};
  return message(" If summer time has just ended, name the clock's zone, as in [[time-zone {}]].", zone);
}

std::string_view Schema::text_in(std::size_t field, const RawRecord& raw, std::string& scratch) const {
  const Cell& cell = raw.cells[field];
  const io::CellConverter& converter = converters_[field];
  const bool is_gap = cell.is_null || converter.is_gap(cell.text, converter.has_marked_numbers()
                                                                      ? notation_for(cell, raw.notation)
                                                                      : raw.notation);
  if (converter.is_doubtful_date(cell.text)) {
    throw bad_cell(field, raw,
                   fmt::format("may be one of the model's categories, which do not show the order of day and "
                               "month. {}",
                               io::date_order_advice()));
  }
  return is_gap ? std::string_view() : converter.category(cell.text, scratch);
}

double Schema::number_in(std::size_t field, const RawRecord& raw, Record& record) const {
  const Cell& cell = raw.cells[field];
  const bool is_time = fields_[field].is_time;
  if (double number = 0; !is_time && converters_[field].take_plain_number(cell.text, raw.notation, number))
    return number;
  if (cell.is_null) return kMissing;
  const io::CellValue value = value_in(field, raw, is_time);
  if (value.type == Type::gap || value.type == Type::placeholder) return kMissing;
  if (is_time && value.type == Type::time) return seconds_in(field, raw, value.stamp, record);
  if (is_time) throw bad_cell(field, raw, io::complaint_about_time());
  if (is_missing(value.number) || (value.type != Type::number && fields_[field].is_measurement))
    throw bad_cell(field, raw, io::complaint_about(cell.text, value.flaw, raw.notation.decimal));
  return value.number;
}

DateOrder Schema::date_order_in(std::size_t field, const RawRecord& raw, const Timestamp& stamp) const {
  std::string& unexpected_date = unexpected_dates_[stamp.dotted ? 1 : 0];
  if (!unexpected_date.empty() && !stamp.in_any_order()) {
    throw bad_cell(field, raw,
                   fmt::format("could be more than one date, since {} did not have the expected order. {}",
                               io::in_quotes(unexpected_date), io::date_order_advice()));
  }
  const std::optional<DateOrder> order = dates_.order_of(stamp);
  if (!order)
    throw bad_cell(field, raw, fmt::format("could be more than one date. {}", io::date_order_advice()));
  if (!dates_.stated && unexpected_date.empty() &&
      is_missing(stamp.in(dates_.trained.of(stamp.dotted).value_or(DateOrder::dmy))))
    unexpected_date = raw.cells[field].text;
  if (is_missing(stamp.in(*order))) {
    throw bad_cell(
        field, raw,
        fmt::format("is no date in the order {}, which {}", kDateOrderNames[static_cast<std::size_t>(*order)],
                    dates_.stated ? message("[[date-order]] gives")
                                  : message("the training data had. Give [[date-order]]")));
  }
  return *order;
}

double Schema::seconds_in(std::size_t field, const RawRecord& raw, const Timestamp& stamp,
                          Record& record) const {
  const double seconds = stamp.in(date_order_in(field, raw, stamp));
  if (!zone_ || stamp.clock != Clock::local) return seconds;
  const io::ZonedTime time = zone_->at(seconds);
  if (is_missing(time.seconds)) throw bad_cell(field, raw, zone_->complaint_about_skipped());
  if (time.is_repeated() && field != order_)
    throw bad_cell(
        field, raw,
        message(
            "is in the hour that repeats when summer time ends, which only the column of [[order]] can be"));
  if (time.is_repeated()) record.repeated = time;
  return time.seconds;
}

void Schema::name_tool(const RawRecord& raw, std::string_view key, Record& record) const {
  const auto is_present = [&](std::size_t field) { return raw.cells[field].present; };
  std::span<const std::size_t> group = group_;
  if (file_ && std::ranges::none_of(group, is_present)) group = {&*file_, 1};
  const auto parts = static_cast<std::size_t>(std::ranges::count_if(group, is_present));
  record.tool.clear();
  if (parts == 0) {
    const bool has_key = !one_series_ && !key.empty();
    if (has_key && key.size() > kLongestCell)
      throw input_error("The key is longer than the limit of {}.", counted(kLongestCell, "byte"));
    record.tool = has_key ? composed(key) : kAllRows;
    return;
  }
  std::size_t part = 0;
  for (const std::size_t i : group) {
    const Cell& cell = raw.cells[i];
    if (!cell.present) continue;
    // A column that is also a numeric feature names its tools by their values, as in a table.
    const bool is_numeric = fields_[i].is_number && !fields_[i].is_time;
    std::string scratch = is_numeric ? Column().spell(record.reading.numbers[i]) : std::string();
    const std::string_view name = is_numeric ? scratch : text_in(i, raw, scratch);
    if (name.empty() && needs_tool_)
      throw input_error("Column \"{}\" is empty, so the record cannot be assigned to a tool.",
                        fields_[i].name);
    append_name_part(record.tool, name, part++, parts);
    record.key_members += fields_[i].member_start;
    if (name.empty() || (!cell.quoted && io::identifier_number(name))) {
      record.key_members += name.empty() ? "null" : name;
    } else {
      append_string(record.key_members, cell.text);
    }
    record.key_members += ',';
  }
}

void Schema::read_order(std::size_t field, const RawRecord& raw, Record& record) const {
  const Cell& cell = raw.cells[field];
  bool is_text = false;
  if (!converters_[field].take_plain_number(cell.text, raw.notation, record.order) && !cell.is_null) {
    const io::CellValue value = value_in(field, raw, true);
    is_text = is_missing(value.number) && value.type != Type::gap;
    if (value.type != Type::time) {
      record.order = needs_order_ ? number_in(field, raw, record) : value.number;
    } else if (needs_order_ || dates_.order_of(value.stamp)) {
      record.order = seconds_in(field, raw, value.stamp, record);
    }
  }
  if (needs_order_ && is_missing(record.order))
    throw input_error("Column \"{}\" is empty, so the record has no place in its tool's history.",
                      fields_[field].name);
  if (std::ranges::count(group_, order_) > 0) return;
  record.key_members += fields_[field].member_start;
  is_text ? append_string(record.key_members, cell.text) : append_number(record.key_members, record.order);
  record.key_members += ',';
}

std::vector<ColumnRequest> record_columns(const Pipeline& pipeline, const ScoringOptions& options) {
  return Schema(pipeline, options).requests();
}

}  // namespace wearcast::stream
