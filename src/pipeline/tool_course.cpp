#include "wearcast/pipeline/tool_course.hpp"

#include <algorithm>
#include <bit>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/tools.hpp"

namespace wearcast {
namespace {

/// By sorted row. All but the first may be empty.
struct CourseColumns {
  Buffer<double> predictions;
  Buffer<double> order;
  Buffer<double> measured;
  Buffer<double> distances;
};

class CourseScan final : public RowState {
 public:
  CourseScan(const CourseRules& rules, CourseColumns& columns) : rules_(rules), columns_(columns) {}

  /// The `values` are a part of the columns' predictions.
  void take(std::span<double> values) override {
    for (double& value : values) {
      const auto row = static_cast<std::size_t>(&value - columns_.predictions.data());
      const auto cell = [&](const Buffer<double>& column) { return column.empty() ? kMissing : column[row]; };
      const ToolCourse::Result result =
          course_.next(rules_, {value, cell(columns_.order), cell(columns_.measured)});
      value = result.prediction;
      if (!columns_.distances.empty()) columns_.distances[row] = result.rows_since_measurement;
    }
  }
  std::vector<double> save() const override { return course_.save(); }
  void restore(std::span<const double> saved) override { course_.restore(saved); }

 private:
  const CourseRules& rules_;
  CourseColumns& columns_;
  ToolCourse course_;
};

}  // namespace

LabelBounds plausible_measurements(double least_label, double most_label) {
  const double margin = 3 * (most_label - least_label);
  if (margin == 0) return {};
  return {least_label > 0 ? least_label / 10 : least_label - margin, most_label + margin};
}

ToolCourse::Result ToolCourse::next(const CourseRules& rules, const Row& row) {
  if (!std::isfinite(row.prediction)) return {row.prediction, kMissing};
  const auto bounded = [&](double value) { return std::clamp(value, rules.bounds.least, rules.bounds.most); };
  double value = bounded(row.prediction);
  // Rows of the same time may well be alternatives, such as settings to choose from.
  if (rules.filter && !row.is_late && row.order != memory_.order) {
    const MonotoneFilter::Result filtered = rules.filter->next(value, memory_.filter);
    value = filtered.prediction;
    if (filtered.has_restarted) memory_ = {.filter = memory_.filter};
  }
  if (!row.is_late) memory_.order = row.order;
  const Result result{bounded(value + memory_.offset), ++memory_.distance};
  const bool is_measured = row.measured >= rules.plausible.least && row.measured <= rules.plausible.most &&
                           std::isfinite(row.measured) && !(row.is_late && row.order < memory_.measured_at);
  if (rules.measure_every > 0 && is_measured &&
      ++memory_.measurements >= static_cast<double>(rules.measure_every)) {
    memory_.offset = row.measured - value;
    memory_.measured_at = row.order;
    memory_.measurements = memory_.distance = 0;
  }
  return result;
}

std::vector<double> ToolCourse::save() const {
  const auto values = std::bit_cast<Values>(memory_);
  return {values.begin(), values.end()};
}

void ToolCourse::restore(std::span<const double> saved) {
  Values values = std::bit_cast<Values>(Memory());
  if (saved.size() == values.size()) std::ranges::copy(saved, values.begin());
  memory_ = std::bit_cast<Memory>(values);
}

ToolFollower::ToolFollower(const Communicator& comm, CourseRules rules, const Problem& problem,
                           const Table& table, const RowMask& wanted, const Column* tools)
    : comm_(comm), rules_(rules), share_(table.share), rows_(wanted) {
  if (!rules_.any()) return;
  lacks_tools_ = !problem.roles.group.empty() && tool_source(table, problem.roles) != ToolSource::columns;
  if (lacks_tools_ && rules_.measure_every > 0)
    throw input_error(
        "[[measured]] needs each row's tool. Name the tools' column with [[group]], or write [[group none]] "
        "if all rows are one tool's.");
  if (lacks_tools_) return;
  const OptionalColumn order = order_ = complete_numbers(comm, table, problem.roles.order);
  lives_ = find_lives(comm, table, problem, tools != nullptr ? *tools : tools_of(comm, table, problem.roles),
                      order)
               .names;
  series_.emplace(comm, lives_.values, lives_.levels.size(), order);
  const std::vector<double> is_wanted =
      most_by_tool(comm, lives_, [&](std::size_t row) { return wanted[row]; });
  const RowMask kept = problem.where ? rows_where(*problem.where, table) : RowMask(wanted.size(), 1);
  const Column* weights = table.find(problem.roles.weight);
  for (std::size_t row = 0; row < rows_.size(); ++row) {
    const bool counts = weights == nullptr || weights->values[row] > 0;
    rows_[row] |= counts && of_row(is_wanted, lives_, row) > 0 ? kept[row] : 0;
  }
}

Buffer<double> ToolFollower::scan(const CourseRules& rules, Buffer<double>& predictions,
                                  OptionalColumn measured) const {
  const Series& series = series_.value();
  Buffer<double> values = predictions;
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = rows_[row] != 0 ? values[row] : kMissing;
  const auto arranged = [&](OptionalColumn column) {
    return column ? series.arrange(*column) : Buffer<double>();
  };
  CourseColumns columns{arranged(values), arranged(order_), arranged(measured),
                        Buffer<double>(measured ? series.rows() : 0)};
  CourseScan state(rules, columns);
  series.scan(state, columns.predictions);
  values = series.put_back(std::move(columns.predictions));
  for (std::size_t row = 0; row < values.size(); ++row)
    predictions[row] = rows_[row] != 0 ? values[row] : predictions[row];
  return measured ? series.put_back(std::move(columns.distances)) : Buffer<double>();
}

Buffer<double> ToolFollower::apply(Buffer<double>& predictions, OptionalColumn measured,
                                   const WarningHandler& warn) const {
  if (!rules_.any()) return {};
  const auto skip_filter = [&](const std::string& reason) {
    warn({WarningKind::data_preparation, "The model's monotone filter is not applied, since " + reason});
  };
  if (lacks_tools_) {
    skip_filter(message(
        "the data does not name the tools. Add [[group]], or [[group none]] if all rows are one tool's."));
    return {};
  }
  if (rules_.measure_every == 0) measured.reset();
  if (!rules_.filter) return scan(rules_, predictions, measured);

  Buffer<double> filtered = predictions;
  scan({rules_.filter, rules_.bounds}, filtered, {});
  std::int64_t moved_far = 0;
  for (std::size_t row = 0; row < filtered.size(); ++row) {
    const double given = std::clamp(predictions[row], rules_.bounds.least, rules_.bounds.most);
    moved_far += std::abs(filtered[row] - given) > rules_.filter->label_range / 10 ? rows_[row] : 0;
  }
  moved_far = comm_.sum(moved_far);
  const std::int64_t rows = count_rows(comm_, rows_);
  if (!order_ && 20 * moved_far > rows &&
      MonotoneFilter::seem_out_of_order(comm_, share_, rows_, lives_, predictions)) {
    skip_filter(message(
        "the rows do not seem to be oldest first. If a column has their time, name it with [[order]]."));
    CourseRules unfiltered = rules_;
    unfiltered.filter.reset();
    return scan(unfiltered, predictions, measured);
  }
  if (5 * moved_far > rows) {
    warn({WarningKind::data_preparation,
          message("The monotone filter changed {} of {} by over a tenth of the label's range. Check that "
                  "each tool's rows are in order from oldest to newest, or add [[monotone-filter off]].",
                  moved_far, counted(rows, "prediction"))});
  }
  if (measured) return scan(rules_, predictions, measured);
  predictions = std::move(filtered);
  return {};
}

void check_measurements(const Communicator& comm, const LabelBounds& plausible, const Problem& problem,
                        const Table& table, const std::string& column) {
  const Buffer<double>& values = table.column(column).values;
  comm.together([&] {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (!(values[row] < plausible.least || values[row] > plausible.most)) continue;
      throw input_error(
          "{}, column \"{}\": {} is far from all training values of {}. Give measurements on that scale, and "
          "leave "
          "the cell empty where there is none.",
          table.locate(row), column, values[row], problem.terms.label.title());
    }
  });
}

Buffer<double> labels_as_measurements(const Labels& labels) {
  Buffer<double> values(labels.failed.size());
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] = labels.failed[row] != 0 ? labels.values[row] : kMissing;
  return values;
}

}  // namespace wearcast
