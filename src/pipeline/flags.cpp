#include "wearcast/pipeline/flags.hpp"

#include <algorithm>
#include <set>

namespace wearcast {
namespace {

/// An unseen tool may well have longer runs of equal values than the training tools.
constexpr std::int64_t kRunFactor = 2;
constexpr std::int64_t kShortestStuckRun = 20;

void flag_categories(const FeatureMap& features, const Table& table, const AddFlag& add) {
  std::set<std::string_view> known;
  for (const FittedTerm& term : features.terms) {
    for (const TermPart& part : term.parts) {
      const Expression& input = part.variable.input();
      if (!part.is_category() || !input.is_column() || !known.insert(input.name).second) continue;
      const std::string flag = "unseen_category:" + input.name;
      const Buffer<double>& cells = table.column(input.name).values;
      const Buffer<double> codes = part.variable.codes(table);
      for (std::size_t row = 0; row < codes.size(); ++row) {
        if (is_missing(codes[row]) && !is_missing(cells[row])) add(row, flag);
      }
    }
  }
}

}  // namespace

std::vector<SensorRule> sensor_rules(const Pipeline& pipeline, const Extras& extras) {
  std::vector<SensorRule> rules;
  for (const InputRange& range : pipeline.input_ranges.value_or(std::vector<InputRange>())) {
    if (range.is_text) continue;
    const double margin = range.margin();
    const std::int64_t run = std::min(range.longest_run, std::int64_t{1} << 60);
    // With an age, the inputs describe the whole tool, and every row repeats them.
    const bool may_stick = extras.age.empty() && run > 0 && margin > 0;
    // A copy of the data in single precision is still the same data.
    const double rounding = 0x1p-23 * std::max(-range.least, range.most);
    rules.push_back({range.column, range.least - margin - rounding, range.most + margin + rounding,
                     std::max({0.0, range.least, -range.most}) / 10, range.gaps > 0,
                     may_stick ? std::max(kShortestStuckRun, kRunFactor * run) : 0,
                     "out_of_range:" + range.column, "missing:" + range.column, "stuck:" + range.column});
  }
  return rules;
}

void flag_predictions(const Pipeline& pipeline, const Table& table, std::span<const double> ages,
                      std::span<const double> predictions, const AddFlag& add) {
  flag_categories(pipeline.features, table, add);
  const RowMask is_unseen = pipeline.problem.adjustment.unseen_rows(table);
  const std::string unseen = "unseen_condition";
  const std::string none = "no_prediction";
  const std::string beyond = "beyond_supported_age";
  for (std::size_t row = 0; row < predictions.size(); ++row) {
    if (is_unseen[row] != 0) add(row, unseen);
    if (!std::isfinite(predictions[row])) add(row, none);
    const double age = ages.empty() || is_missing(ages[row]) ? 0 : ages[row];
    if (pipeline.supported_age && age + predictions[row] > pipeline.supported_age->age) add(row, beyond);
  }
}

}  // namespace wearcast
