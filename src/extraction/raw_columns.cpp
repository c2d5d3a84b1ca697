#include "raw_columns.hpp"

#include <algorithm>
#include <map>

#include "sampling_rate.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::extraction {
namespace {

constexpr std::int64_t kFirstRows = 1000;

Table first_rows(const DataFiles& file, const std::string& time) {
  std::vector<ColumnRequest> requests;
  // With their spellings, a stray word is no error. It may be in a column that nobody wants.
  for (const std::string& name : file.column_names()) {
    // A time may be in nanoseconds since 1970.
    const bool is_time = same_name(name, time) || is_named_as_time(name);
    requests.push_back({.name = name, .keep = {.long_digits = !is_time, .spellings = true}});
  }
  Table start;
  file.read_ranges([&](std::int64_t rows, const RangeReader& read) {
    file.comm().together([&] { start = read(requests, 0, std::min(rows, kFirstRows)); });
  });
  return start;
}

/// Whether it is a recorder's sample number, or the index without a name that pandas and R write first.
bool counts_rows(const Column& column, const Table& start) {
  const std::vector<std::string> usual_names{"index", "idx", "row", "sample", "samples", "Unnamed: 0"};
  const bool is_unnamed = column.name == "V1" && start.find("V2") == nullptr;
  const auto is_other_step = [](double one, double next) { return next != one + 1; };
  return (is_unnamed || find_name(usual_names, column.name)) && start.columns.size() > 1 && !column.is_text &&
         std::ranges::adjacent_find(column.values, is_other_step) == column.values.end();
}

/// Gives the columns of a file's first rows their roles.
class RoleChooser {
 public:
  RoleChooser(const DataFiles& file, const std::string& time) : file_(file), start_(first_rows(file, time)) {
    columns.all_names = file.column_names();
  }

  RawColumns columns;

  std::size_t add(const Column& column) {
    const auto [entry, is_new] = positions_.try_emplace(column.name, columns.requests.size());
    if (!is_new) return entry->second;
    const bool is_empty = std::ranges::all_of(column.values, is_missing);
    const ColumnKind kind = column.is_text ? ColumnKind::text
                            : column.time  ? ColumnKind::time
                            : is_empty     ? ColumnKind::inferred
                                           : ColumnKind::number;
    columns.requests.push_back({column.name, kind});
    columns.time_formats.push_back(column.time);
    columns.units.push_back(file_.unit_of(column.name));
    return entry->second;
  }

  std::size_t add(const char* option, const std::string& name) {
    if (const Column* column = start_.find(name)) return add(*column);
    throw input_error("{}: no column \"{}\" in {}.{}", spell_option(option), name, file_.first_path(),
                      suggestion(file_.column_names(), name));
  }

  /// A key or a label may first appear far into the file, and may be anything.
  std::size_t add_copied(const char* option, const std::string& name) {
    const std::size_t position = add(option, name);
    ColumnKind& kind = columns.requests[position].kind;
    if (kind == ColumnKind::inferred) kind = ColumnKind::text;
    return position;
  }

  std::size_t add_numbers(const char* option, const std::string& name) {
    const std::size_t position = add(option, name);
    columns.requests[position].kind = ColumnKind::number;
    return position;
  }

  bool has(const std::string& name) const { return start_.find(name) != nullptr; }

  void guess_time(std::span<const std::string> signals) {
    for (const Column& column : start_.columns) {
      if (positions_.contains(column.name) || find_name(signals, column.name) || !looks_like_time(column))
        continue;
      columns.time = add(column);
      return;
    }
  }

  void guess_the_rest() {
    columns.are_signals_guessed = true;
    for (const Column& column : start_.columns) {
      if (positions_.contains(column.name)) continue;
      if (counts_rows(column, start_)) {
        columns.row_numbers.push_back(column.name);
      } else {
        (column.is_text || column.time ? columns.copied : columns.signals).push_back(add(column));
      }
    }
    constexpr std::int64_t kMostUsualSignals = 100;
    const auto rows = static_cast<std::int64_t>(start_.share.rows);
    if (rows < kFirstRows && std::ssize(columns.signals) > std::max(rows, kMostUsualSignals)) {
      throw input_error(
          "{} has {} of numbers and only {}. Each signal must be a column, so save it transposed, or name "
          "the "
          "columns with [[signals]].",
          file_.first_path(), counted(std::ssize(columns.signals), "column"), counted(rows, "row"));
    }
  }

 private:
  const DataFiles& file_;
  Table start_;
  std::map<std::string, std::size_t> positions_;
};

}  // namespace

std::optional<std::size_t> RawColumns::find(const std::string& wanted) const {
  const auto found = std::ranges::find_if(
      requests, [&](const ColumnRequest& request) { return same_name(request.name, wanted); });
  return found == requests.end() ? std::nullopt
                                 : std::optional(static_cast<std::size_t>(found - requests.begin()));
}

RawColumns choose_columns(const DataFiles& file, const ExtractOptions& options, bool are_saved) {
  RoleChooser roles(file, options.time);
  RawColumns& columns = roles.columns;
  for (const std::string& name : options.signals) {
    if (are_saved && !roles.has(name)) {
      throw input_error(
          "No column \"{}\" in {}. The model takes the raw signals {}, or a table that extract made of them.",
          name, file.first_path(), list_names(options.signals));
    }
    columns.signals.push_back(roles.add_numbers("signals", name));
  }
  for (const std::string& name : options.by) columns.by.push_back(roles.add_copied("by", name));
  if (!options.time.empty() && (!are_saved || options.rate == 0))
    columns.time = roles.add("time", options.time);
  if (options.time.empty() && !are_saved) roles.guess_time(options.signals);
  if (columns.time && columns.is_text(*columns.time))
    throw input_error("[[time]]: the column \"{}\" of {} holds text, and no times.", options.time,
                      file.first_path());

  std::vector<std::string> keep = options.keep;
  for (const std::string& name : {options.spindle_speed, options.teeth}) {
    if (name.empty() || !roles.has(name)) continue;
    roles.add_numbers("spindle-speed", name);
    if (!are_saved) keep.push_back(name);
  }
  // Validation needs these, whichever signals are chosen.
  for (const char* name : kUsualGroup) {
    if (!roles.has(name) || find_name(options.signals, name)) continue;
    columns.tools.push_back(roles.add_copied("keep", name));
    keep.emplace_back(name);
  }
  for (const std::string& name : keep) {
    if (are_saved && !roles.has(name)) continue;
    const std::size_t position = roles.add_copied("keep", name);
    if (std::ranges::count(columns.copied, position) + std::ranges::count(columns.by, position) == 0)
      columns.copied.push_back(position);
  }
  columns.kept = columns.copied.size();
  if (columns.time && !are_saved &&
      std::ranges::count(columns.copied, *columns.time) + std::ranges::count(columns.by, *columns.time) == 0)
    columns.copied.push_back(*columns.time);
  if (options.signals.empty()) roles.guess_the_rest();
  if (columns.signals.empty())
    throw input_error("{} has no column of numbers to take as a signal, only {}.", file.first_path(),
                      list_names(file.column_names()));
  return std::move(columns);
}

void check_units(const DataFiles& file, const RawColumns& columns) {
  for (const std::size_t signal : columns.signals) {
    const std::string unit = file.unit_of(columns.name(signal));
    const std::string& first = columns.units[signal];
    if (!io::is_unit(unit) || !io::is_unit(first) || io::is_same_unit(unit, first)) continue;
    throw input_error(
        "{}, column \"{}\": the unit is \"{}\", but earlier raw files have \"{}\". Convert one, or spell "
        "them "
        "alike.",
        file.first_path(), columns.name(signal), unit, first);
  }
}

}  // namespace wearcast::extraction
