#include "wearcast/dataset/unnamed_gaps.hpp"

#include <algorithm>
#include <cctype>
#include <limits>
#include <map>
#include <set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/io/time_zone.hpp"

namespace wearcast {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();
/// Instruments write 9.9e37 for an overload, and netCDF fills with 9.97e36.
constexpr double kHuge = 1e30;
/// Single precision keeps a decimal of numbers below this.
constexpr double kSingleDigits = 1e6;
/// A column with fewer values than this may be a setting or a code.
constexpr std::size_t kLeastDistinct = 8;
/// With this many, it is a measurement, in which any value that repeats far from the rest is suspect.
constexpr std::size_t kLeastContinuous = 24;
constexpr std::size_t kValuesPerEnd = 16;
/// In multiples of the other values' range.
constexpr double kFar = 3;

/// The numbers that loggers write for a gap, sorted. Each is also there as single precision holds it.
std::vector<double> usual_marks() {
  // Well logs have -999.25. The others are the ends of 16 and 32 bits, also with a decimal point put in.
  std::vector<double> marks{-999.25,    32767,       -32767,        -32768,    65535,   3276.7,
                            -3276.7,    -3276.8,     6553.5,        327.67,    -327.68, 655.35,
                            2147483647, -2147483647, -2147483648.0, 4294967295};
  for (std::int64_t power = 100; power <= 10'000'000'000; power *= 10) {
    for (const std::int64_t scale : {1, 10, 100, 1000}) {
      const double nines = static_cast<double>(power * scale - 1) / static_cast<double>(scale);
      marks.push_back(-nines);
      // 99 and 99.9 are common percentages.
      if (power > 100) marks.push_back(nines);
    }
  }
  for (const double mark : std::vector(marks)) {
    // Rounding must not make it a round number, such as 100,000.
    if (const double single = static_cast<float>(mark);
        std::abs(mark) < kSingleDigits && single != std::round(single))
      marks.push_back(single);
  }
  std::ranges::sort(marks);
  return marks;
}

bool is_usual_mark(double value) {
  static const std::vector<double> marks = usual_marks();
  return std::abs(value) >= kHuge || std::ranges::binary_search(marks, value);
}

struct ValueCount {
  double value;
  std::int64_t rows;
};

/// A column's least and greatest distinct values, in ascending order.
using Extremes = std::vector<ValueCount>;

void add_to(Extremes& extremes, ValueCount seen) {
  const auto place = std::ranges::lower_bound(extremes, seen.value, {}, &ValueCount::value);
  if (place != extremes.end() && place->value == seen.value) {
    place->rows += seen.rows;
    return;
  }
  extremes.insert(place, seen);
  if (extremes.size() > 2 * kValuesPerEnd) extremes.erase(extremes.begin() + kValuesPerEnd);
}

Extremes extremes_of(const Communicator& comm, std::span<const double> values, const RowMask* kept) {
  Extremes own;
  for (std::size_t row = 0; row < values.size(); ++row) {
    const double value = values[row];
    const bool is_inside = own.size() == 2 * kValuesPerEnd && value > own[kValuesPerEnd - 1].value &&
                           value < own[kValuesPerEnd].value;
    if (!is_inside && std::isfinite(value) && (kept == nullptr || (*kept)[row] != 0))
      add_to(own, {value + 0.0, 1});
  }
  Extremes all;
  for (const ValueCount& seen : comm.concatenate(own)) add_to(all, seen);
  return all;
}

/// The values of a column that are like no mark, without a few strays far from them.
struct Others {
  double least = kInfinity;
  double most = -kInfinity;
  /// Counted up to the number of `Extremes`.
  std::size_t distinct = 0;

  double range() const { return most - least; }
  double distance_to(double value) const { return std::max(least - value, value - most); }
};

Others others_of(const Extremes& extremes) {
  constexpr std::size_t kMostStraysPerEnd = 3;
  std::vector<double> values;
  for (const ValueCount& seen : extremes) {
    if (!is_usual_mark(seen.value)) values.push_back(seen.value);
  }
  if (values.empty()) return {};
  const std::size_t spare =
      std::min(kMostStraysPerEnd, (std::max(values.size(), kLeastDistinct) - kLeastDistinct) / 2);
  std::size_t low = spare;
  std::size_t high = values.size() - 1 - spare;
  for (;;) {
    const Others others{values[low], values[high], values.size()};
    const auto is_near = [&](std::size_t next) {
      return others.distance_to(values[next]) <= kFar * others.range();
    };
    if (low > 0 && is_near(low - 1)) {
      --low;
    } else if (high + 1 < values.size() && is_near(high + 1)) {
      ++high;
    } else {
      return others;
    }
  }
}

/// A cap or a counter's last value has other values near it. A mark has none.
bool is_isolated(ValueCount seen, const Extremes& extremes, const Others& others) {
  const auto [value, rows] = seen;
  const double distance = others.distance_to(value);
  const double range = others.range();
  if (others.distinct < 2 || distance <= 0) return false;
  if (!is_usual_mark(value)) {
    const auto is_near = [&](ValueCount other) { return std::abs(other.value - seen.value) <= kFar * range; };
    // 0 is a machine at rest.
    return value != 0 && rows > 1 && others.distinct >= kLeastContinuous &&
           std::ranges::count_if(extremes, is_near) == 1;
  }
  const bool is_only_negative = value < 0 && others.least >= 0;
  if (others.distinct < kLeastDistinct)
    return (is_only_negative && value <= -999) || (std::abs(value) >= 9999 && distance > 50 * range + 5000);
  // The more rows have the very same value, the less likely is it that they are the column's tail.
  return is_only_negative || distance > std::max(0.25, 1.5 / static_cast<double>(rows)) * range;
}

/// Collective. Whether no tool has two values of the column.
bool is_setting(const Communicator& comm, const Table& table, const Roles& roles, const Column& column) {
  std::vector<const Column*> group;
  for (const std::string& name : roles.group) {
    if (const Column* part = table.find(name)) group.push_back(part);
  }
  struct Setting {
    std::uint64_t tool;
    double value;
  };
  std::map<std::uint64_t, double> by_tool;
  const auto agrees = [&](Setting one) {
    return by_tool.emplace(one.tool, one.value).first->second == one.value;
  };
  const io::ToolKeys tools(group);
  std::int64_t changes = 0;
  for (std::size_t row = 0; row < table.share.rows; ++row)
    changes += is_missing(column.values[row]) || agrees({tools.of(row), column.values[row]}) ? 0 : 1;
  if (comm.sum(changes) > 0) return false;
  std::vector<Setting> own;
  own.reserve(by_tool.size());
  for (const auto& [tool, value] : by_tool) own.push_back({tool, value});
  by_tool.clear();
  return std::ranges::all_of(comm.concatenate(own), agrees);
}

/// What is known of one column that the model uses.
struct ColumnValues {
  const Column* column;
  Others others;
  std::vector<ValueCount> marks;
  Extremes extremes;

  bool has_as_reading(double value) const {
    if (column->is_text) return std::ranges::count(column->levels, Column().spell(value)) > 0;
    return std::ranges::count(marks, value, &ValueCount::value) == 0 &&
           (others.distance_to(value) <= 0 || std::ranges::count(extremes, value, &ValueCount::value) > 0);
  }
};

/// -999.9 in single precision is -999.9000244140625, and the mark -999.9 stands for both.
std::string spelling_of(double mark) {
  const bool is_single = std::abs(mark) < kSingleDigits && static_cast<float>(mark) == mark;
  return is_single ? fmt::format("{}", static_cast<float>(mark)) : fmt::format("{}", mark);
}

/// The option that marks a gap in one column, quoted if its name needs that.
std::string option_for(const std::string& column, const std::string& mark) {
  const bool is_plain = std::ranges::all_of(
      column, [](unsigned char letter) { return std::isalnum(letter) != 0 || letter == '_'; });
  return message("[[missing {0}{1}={2}{0}]]", is_plain ? "" : "'", column, mark);
}

Error error_of_mark(const std::string& place, const std::string& column, ValueCount mark,
                    const Others& others, bool is_reading_elsewhere) {
  const std::string spelling = spelling_of(mark.value);
  return input_error(
      "{0}, column \"{1}\": {2} looks like a logger's mark for a missing value. It is in {3}, and the "
      "other values lie between {4:g} and {5:g}. Add {6} if it marks a gap, or {7} if it "
      "is a reading.",
      place, column, spelling, counted(mark.rows, "row"), others.least, others.most,
      is_reading_elsewhere ? option_for(column, spelling) : spell_option("missing", spelling),
      spell_option("not-missing", spelling));
}

void refuse_mark(const Communicator& comm, const Table& table, const RowMask* kept,
                 const ColumnValues& inspected, ValueCount mark, bool is_reading_elsewhere) {
  const Column& column = *inspected.column;
  comm.together([&] {
    for (std::size_t row = 0; row < table.share.rows; ++row) {
      if (column.values[row] != mark.value || (kept != nullptr && (*kept)[row] == 0)) continue;
      throw error_of_mark(table.locate(row), column.name, mark, inspected.others, is_reading_elsewhere);
    }
  });
}

}  // namespace

void check_no_unnamed_gaps(const Communicator& comm, const Table& table, const Problem& problem,
                           const GapMarks& readings) {
  // History terms also see the rows that the filter leaves out.
  std::optional<RowMask> filtered;
  if (problem.where && !follows_tools({.terms = problem.terms, .where = problem.where}, false))
    filtered = rows_where(*problem.where, table);
  const RowMask* kept = filtered ? &*filtered : nullptr;
  std::vector<ColumnValues> columns;
  // As a category, a mark is only one more level.
  std::set<std::string> numbers;
  for (const ColumnRequest& request : training_columns(problem)) {
    if (!request.keep.timestamps) numbers.insert(request.name);
  }
  for (const Column& column : table.columns) {
    if (column.time) continue;
    ColumnValues& inspected = columns.emplace_back(ColumnValues{&column});
    if (column.is_text) continue;
    inspected.extremes = extremes_of(comm, column.values, kept);
    inspected.others = others_of(inspected.extremes);
    if (!numbers.contains(column.name) || std::ranges::count(problem.roles.group, column.name) > 0) continue;
    for (const ValueCount& seen : inspected.extremes) {
      if (!readings.marks(seen.value) && is_isolated(seen, inspected.extremes, inspected.others) &&
          (is_usual_mark(seen.value) || !is_setting(comm, table, problem.roles, column)))
        inspected.marks.push_back(seen);
    }
  }
  for (const ColumnValues& inspected : columns) {
    if (inspected.marks.empty()) continue;
    const ValueCount mark = std::ranges::max(inspected.marks, {}, &ValueCount::rows);
    refuse_mark(comm, table, kept, inspected, mark,
                std::ranges::any_of(columns,
                                    [&](const ColumnValues& one) { return one.has_as_reading(mark.value); }));
  }
}

void check_no_unnamed_gaps(std::span<const double> samples, const std::string& place, const std::string& name,
                           const GapMarks& readings) {
  // Among a converter's whole numbers, -99 is often a reading.
  constexpr double kLeastMark = 999;
  const auto may_be_mark = [&](double value) {
    return std::abs(value) >= kLeastMark && is_usual_mark(value) && !readings.marks(value);
  };
  double least = 0;
  double most = 0;
  for (const double sample : samples) {
    least = std::min(least, sample);
    most = std::max(most, sample);
  }
  if (!may_be_mark(least) && !may_be_mark(most)) return;
  const Extremes extremes = extremes_of(Communicator::self(), samples, nullptr);
  const Others others = others_of(extremes);
  for (const ValueCount& seen : extremes) {
    // Other signals may have it as a reading, so the advice names the column.
    if (may_be_mark(seen.value) && is_isolated(seen, extremes, others))
      throw error_of_mark(place, name, seen, others, true);
  }
}

}  // namespace wearcast
