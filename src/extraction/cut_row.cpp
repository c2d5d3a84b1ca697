#include "cut_row.hpp"

#include <algorithm>
#include <cmath>

#include "sampling_rate.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/unnamed_gaps.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::extraction {
namespace {

std::optional<double> number_in(const std::string& text) {
  const io::Cell cell = io::parse_cell(text, io::Decimal::point);
  return cell.type == io::CellType::number ? std::optional(cell.value) : std::nullopt;
}

/// The columns that name a cut, without those of its signals.
std::vector<std::string> key_names(const Plan& plan) {
  std::vector<std::string> names;
  std::ranges::transform(plan.fields, std::back_inserter(names), &PathField::name);
  for (const std::size_t column : listed_columns(plan.columns)) names.push_back(plan.columns.name(column));
  if (plan.options.window > 0) names.emplace_back(kWindowColumn);
  return names;
}

std::vector<std::string> key_values(const Plan& plan, const CutRow& row) {
  std::vector<std::string> values;
  values.reserve(plan.fields.size() + row.texts.size() + 1);
  for (const PathField& field : plan.fields) values.push_back(field.cells[row.file]);
  for (std::size_t i = 0; i < row.texts.size(); ++i) values.push_back(spell_value(plan.columns, row, i));
  if (plan.options.window > 0) values.push_back(std::to_string(row.window));
  return values;
}

}  // namespace

std::vector<std::size_t> listed_columns(const RawColumns& columns) {
  std::vector<std::size_t> listed = columns.by;
  listed.insert(listed.end(), columns.copied.begin(), columns.copied.end());
  return listed;
}

std::string spell_value(const RawColumns& columns, const CutRow& row, std::size_t position) {
  const std::size_t column =
      position < columns.by.size() ? columns.by[position] : columns.copied[position - columns.by.size()];
  return columns.is_text(column) ? row.texts[position]
                                 : Column{.time = columns.time_formats[column]}.spell(row.numbers[position]);
}

CutSetting::CutSetting(const Communicator& comm, const char* option, const std::string& given,
                       const Plan& plan, const ReadOptions& reading)
    : plan_(plan),
      option_(option),
      name_(given),
      number_(given.empty() ? kMissing : number_in(given)),
      raw_column_(plan.columns.find(given)) {
  if (number_ && *number_ <= 0) throw input_error("{} must be above 0.", spell_option(option));
  if (number_ || raw_column_) return;
  std::vector<std::string> names = key_names(plan);
  for (const Join& join : reading.joins) {
    if (find_name(names, name_)) break;
    const JoinedTable table(comm, join, names, reading);
    std::vector<ColumnRequest> requests;
    for (const std::string& name : table.columns()) requests.push_back({names.emplace_back(name)});
    comm.together([&] { joins_.emplace_back(table, table.read(requests)); });
  }
  if (find_name(names, name_)) return;
  throw input_error(
      "{}: \"{}\" is neither a number nor a column of {}, of its path or of a table from [[join]].{}",
      spell_option(option), name_, plan.files[0], suggestion(names, name_));
}

double CutSetting::of(const Cut& cut, RowRange used, const CutRow& row) const {
  if (number_) return *number_;
  if (raw_column_) {
    double sum = 0;
    double count = 0;
    for (const double value : std::span(cut.columns[*raw_column_].values).subspan(used.first, used.count)) {
      sum += is_missing(value) ? 0 : value;
      count += is_missing(value) ? 0 : 1;
    }
    return sum / count;
  }
  std::vector<std::string> names = key_names(plan_);
  std::vector<std::string> values = key_values(plan_, row);
  const auto value_of = [&](const std::string& name) { return values[find_name(names, name).value()]; };
  for (const auto& [table, cells] : joins_) {
    std::vector<std::string> keys;
    std::ranges::transform(table.keys(), std::back_inserter(keys), value_of);
    const std::optional<std::size_t> match = table.find(keys);
    for (const Column& column : cells.columns) {
      names.push_back(column.name);
      values.push_back(match ? column.spell(column.values[*match]) : "");
    }
  }
  const std::string text = value_of(name_);
  const std::optional<double> number = text.empty() ? kMissing : number_in(text);
  if (!number)
    throw input_error("{}: {} needs a number, but \"{}\" is \"{}\".", cut.place, spell_option(option_), name_,
                      text);
  return *number;
}

CutMeasurer::CutMeasurer(const Communicator& comm, const Plan& plan, const ReadOptions& reading)
    : plan_(plan),
      speed_(comm, "spindle-speed", plan.options.spindle_speed, plan, reading),
      teeth_(comm, "teeth", plan.options.teeth, plan, reading),
      analyzer_(plan.options.spectrum) {}

void CutMeasurer::add_first_values(const Cut& cut, CutRow& row) const {
  const RawColumns& columns = plan_.columns;
  const auto add = [&](const CutColumn& column) {
    const auto first = std::ranges::find_if_not(column.values, is_missing);
    const double number = row.numbers.emplace_back(first == column.values.end() ? kMissing : *first);
    const auto is_other = [&](double value) { return value != number && !is_missing(value); };
    row.varies.push_back(column.has_other_texts || std::ranges::any_of(column.values, is_other) ? 1 : 0);
  };
  for (const std::size_t position : listed_columns(columns)) {
    add(cut.columns[position]);
    row.texts.push_back(cut.columns[position].text);
    if (row.varies.back() == 0 || std::ranges::count(columns.tools, position) == 0) continue;
    throw input_error(
        "{0}: the column \"{1}\" changes within the {2} that begins here, which would mix the signals of "
        "different tools. Extract with \"{1}\" among the columns of [[by]].",
        cut.place, columns.name(position), plan_.options.window > 0 ? "window" : "cut");
  }
  for (const std::size_t signal : columns.signals) add(cut.columns[signal]);
}

RowRange CutMeasurer::used_rows(const Cut& cut) const {
  std::vector<std::span<const double>> signals;
  signals.reserve(plan_.columns.signals.size());
  for (const std::size_t signal : plan_.columns.signals) signals.emplace_back(cut.columns[signal].values);
  if (plan_.options.finds_steady_part) return find_steady_part(signals);
  const std::size_t rows = signals.front().size();
  const auto each_end =
      std::min((rows - 1) / 2, static_cast<std::size_t>(std::llround(static_cast<double>(rows) *
                                                                     (1 - plan_.options.middle_share) / 2)));
  return {each_end, rows - 2 * each_end};
}

CutRow CutMeasurer::measure(const Cut& cut, std::size_t file, std::optional<double> time_unit) {
  const RawColumns& columns = plan_.columns;
  CutRow row{.file = file, .first_row = cut.first_row, .window = cut.window, .rate = plan_.options.rate};
  add_first_values(cut, row);
  const RowRange used = used_rows(cut);
  const auto samples_of = [&](std::size_t column) {
    return std::span(cut.columns[column].values).subspan(used.first, used.count);
  };
  row.used_share = static_cast<double>(used.count) /
                   static_cast<double>(cut.columns[columns.signals.front()].values.size());
  if (row.rate == 0 && columns.time && used.count > 1)
    row.rate = rate_of(samples_of(*columns.time), time_unit, cut.place);
  // A spindle that turns the other way has a negative speed.
  const double tooth_frequency = std::abs(speed_.of(cut, used, row)) / 60 * teeth_.of(cut, used, row);
  for (const std::size_t signal : columns.signals) {
    if (plan_.readings)
      check_no_unnamed_gaps(samples_of(signal), cut.place + " on", columns.name(signal), *plan_.readings);
    row.gaps += static_cast<std::int64_t>(
        analyzer_.measure(samples_of(signal), row.rate > 0 ? row.rate : 1, tooth_frequency, row.features));
  }
  return row;
}

}  // namespace wearcast::extraction
