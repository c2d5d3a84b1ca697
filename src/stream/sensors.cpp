#include "stream/sensors.hpp"

#include <algorithm>

#include "stream/json_text.hpp"

namespace wearcast::stream {
namespace {

/// An unseen tool goes somewhat beyond the training tools, in its values and in its runs of equal ones.
constexpr double kMarginInRanges = 0.5;
constexpr std::int64_t kRunFactor = 2;
constexpr std::int64_t kShortestStuckRun = 20;

std::string flag_for(const char* kind, const std::string& column) {
  std::string json;
  append_string(json, kind + (':' + column));
  return json;
}

}  // namespace

void add_flag(std::string& flags, std::string_view flag) {
  if (!flags.empty()) flags += ',';
  flags += flag;
}

Sensors::Sensors(const Pipeline& pipeline, const Schema& schema) {
  const std::vector<Field>& fields = schema.fields();
  // With an age, the inputs describe the whole tool, and every record repeats them.
  const bool may_stick = std::ranges::none_of(fields, &Field::is_age);
  for (const InputRange& range : pipeline.input_ranges.value_or(std::vector<InputRange>())) {
    const auto field = std::ranges::find(fields, range.column, &Field::name);
    if (field == fields.end()) continue;
    const double margin = kMarginInRanges * (range.most - range.least);
    const std::int64_t run = std::min(range.longest_run, std::int64_t{1} << 60);
    watches_.push_back(
        {static_cast<std::size_t>(field - fields.begin()), range.least - margin, range.most + margin,
         range.gaps > 0,
         may_stick && run > 0 && margin > 0 ? std::max(kShortestStuckRun, kRunFactor * run) : 0,
         flag_for("out_of_range", range.column), flag_for("missing", range.column),
         flag_for("stuck", range.column)});
  }
  for (const FittedTerm& term : pipeline.features.terms) {
    for (const TermPart& part : term.parts) {
      const Variable& variable = part.variable;
      if (!part.is_category() || !variable.input().is_column()) continue;
      std::string flag = flag_for("unseen_category", variable.input().name);
      if (std::ranges::none_of(categories_, [&](const auto& known) { return known.second == flag; }))
        categories_.emplace_back(&variable, std::move(flag));
    }
  }
}

void Sensors::count_repeats(const Reading& reading, std::vector<Repeats>& repeats) const {
  repeats.resize(reading.numbers.size());
  for (const Watch& watch : watches_) {
    const double value = reading.numbers[watch.field];
    Repeats& own = repeats[watch.field];
    if (!is_missing(value)) own = {value, own.value == value ? own.records + 1 : 1};
  }
}

void Sensors::flag(const Reading& reading, std::span<const Repeats> repeats, std::string& flags) const {
  for (const Watch& watch : watches_) {
    const double value = reading.numbers[watch.field];
    if (value < watch.least || value > watch.most) add_flag(flags, watch.out_of_range);
    if (is_missing(value) && !watch.has_gaps) add_flag(flags, watch.missing);
    if (watch.stuck_after > 0 && watch.field < repeats.size() && repeats[watch.field].value == value &&
        repeats[watch.field].records >= watch.stuck_after)
      add_flag(flags, watch.stuck);
  }
}

void Sensors::flag_categories(const Table& table,
                              const std::function<void(std::size_t, const std::string&)>& add) const {
  for (const auto& [variable, flag] : categories_) {
    const Buffer<double>& cells = table.column(variable->input().name).values;
    const Buffer<double> codes = variable->codes(table);
    for (std::size_t row = 0; row < codes.size(); ++row) {
      if (is_missing(codes[row]) && !is_missing(cells[row])) add(row, flag);
    }
  }
}

}  // namespace wearcast::stream
