// Refuses data in which a whole column is unlike the training data.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/dataset/units.hpp"
#include "wearcast/pipeline/flags.hpp"

namespace wearcast {
namespace {

/// Fewer rows cannot show that the file is at fault. They are only flagged.
constexpr std::int64_t kFewestRows = 5;
constexpr double kLeastChance = 0.01;

/// The columns behind the features that the model uses.
std::vector<std::string> used_columns(const Pipeline& pipeline) {
  const FeatureMap& map = pipeline.features;
  const bool mixes_features = map.normalizes || map.components.size() > 0;
  std::vector<Expression> used = map.offsets;
  std::size_t next = 0;
  for (const FittedTerm& term : map.terms) {
    bool is_used = mixes_features;
    for (std::size_t i = 0; i < term.steps.size() && !mixes_features; ++i)
      is_used |= pipeline.model->uses_feature(next++);
    if (is_used) used.push_back(term.expression());
  }
  return columns_in(used);
}

/// Whether so many rows, of so many tools, could well all lack a value.
bool may_be_empty(const InputRange& range, std::int64_t training_rows, std::int64_t rows, std::size_t tools) {
  const auto is_likely = [](double share, std::int64_t times) {
    double chance = 1;
    for (; times > 0 && chance >= kLeastChance; --times) chance *= share;
    return chance >= kLeastChance;
  };
  return is_likely(static_cast<double>(range.gaps) / static_cast<double>(training_rows), rows) ||
         is_likely(range.empty_tools, static_cast<std::int64_t>(tools));
}

/// The values of one column in one file, or in all.
struct Extent {
  std::string place;
  double least;
  double most;
};

/// The extent of all rows, and then of each file if there are several. Those with too few values are left
/// out.
std::vector<Extent> extents_of(const Communicator& comm, const Column& files, const Column& column) {
  const auto value_of = [&](std::size_t row) { return column.values[row]; };
  const std::vector<double> least = least_by_tool(comm, files, value_of);
  const std::vector<double> most = most_by_tool(comm, files, value_of);
  RowMask present(column.values.size());
  std::ranges::transform(column.values, present.begin(),
                         [](double value) { return is_missing(value) ? 0 : 1; });
  const std::vector<std::int64_t> counts = count_codes(comm, files.values, present, least.size());
  if (std::reduce(counts.begin(), counts.end()) < kFewestRows) return {};
  std::vector<Extent> extents{{"", std::ranges::min(least), std::ranges::max(most)}};
  for (std::size_t file = 0; file < counts.size() && counts.size() > 1; ++file) {
    if (counts[file] >= kFewestRows)
      extents.push_back({" of " + files.levels[file], least[file], most[file]});
  }
  return extents;
}

bool is_out_of_range(const InputRange& range, const Extent& seen) {
  // One file may hold a single tool, which can be well beyond the training tools without any fault.
  const double margin = range.margin() * (seen.place.empty() ? 1 : 10);
  return seen.least > range.most + margin || seen.most < range.least - margin;
}

/// In a larger unit, values are all close to 0, which may well be inside the training range.
bool is_too_small(const InputRange& range, const Extent& seen) {
  const double size = std::max(-seen.least, seen.most);
  return size > 0 && size < range.small_size / 2;
}

/// Whether each file has a value like those of training, which is usually its first.
bool is_ordinary(const Communicator& comm, const Table& table, const InputRange& range,
                 const Column& column) {
  const auto fits = [&](double value) {
    const Extent one{"", value, value};
    return range.is_text ? !is_missing(value)
                         : std::abs(value) >= range.small_size / 2 && !is_out_of_range(range, one);
  };
  const auto place_of = [&](std::size_t file) {
    const std::int64_t row = file < table.files.size() ? table.files[file].first_row : table.share.total_rows;
    return column.values.begin() +
           std::clamp<std::int64_t>(row - table.share.first_row, 0, std::ssize(column.values));
  };
  std::vector<std::int64_t> found(table.files.size());
  for (std::size_t file = 0; file < found.size(); ++file)
    found[file] = std::any_of(place_of(file), place_of(file + 1), fits) ? 1 : 0;
  comm.max(found);
  return !found.empty() && std::ranges::min(found) > 0;
}

}  // namespace

void check_inputs(const Communicator& comm, const Pipeline& pipeline, const Problem& problem,
                  const Table& table) {
  const std::int64_t rows = table.share.total_rows;
  // To a detector, a column that is wholly off is what it is to find.
  if (!pipeline.input_ranges || rows < kFewestRows || problem.task == Task::anomaly) return;
  const NameIndex used(used_columns(pipeline));
  std::vector<std::string> empty;
  std::vector<std::string> far_off;
  for (const InputRange& range : *pipeline.input_ranges) {
    if (!used.find_exact(range.column)) continue;
    const Column& column = table.column(range.column);
    if (is_ordinary(comm, table, range, column)) continue;
    if (comm.sum(std::int64_t{std::ranges::all_of(column.values, is_missing) ? 0 : 1}) == 0) {
      if (!may_be_empty(range, pipeline.training_rows, rows,
                        tools_of(comm, table, problem.roles).levels.size()))
        empty.push_back('"' + range.column + '"');
      continue;
    }
    if (range.is_text || range.margin() == 0) continue;
    // What only ever rises, as an age does, is small in a new tool.
    const auto accumulates = [&] {
      return !first_fall(comm, tools_of(comm, table, problem.roles), column.values);
    };
    const Column files = units_by_file(comm, table, RowMask(table.share.rows, 1));
    for (const Extent& seen : extents_of(comm, files, column)) {
      if (!is_out_of_range(range, seen) &&
          (!is_too_small(range, seen) || (seen.least < seen.most && accumulates())))
        continue;
      far_off.push_back(fmt::format("\"{}\"{} ({:g} to {:g}, and in training {:g} to {:g})", range.column,
                                    seen.place, seen.least, seen.most, range.least, range.most));
      break;
    }
  }
  const std::string advice = message("To score the rows anyway, add [[allow-unusual-inputs]].");
  if (!empty.empty())
    throw input_error("The model uses {}, but every cell there is empty. {}", list_names(empty, 5), advice);
  if (!far_off.empty()) {
    throw input_error("All values are far outside the training range in {}. Check the units. {}",
                      list_names(far_off, 3), advice);
  }
}

}  // namespace wearcast
