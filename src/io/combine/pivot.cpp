// Turns a log of time, name and value into a column for each name. The lines are sorted by machine and time,
// and the last line of each time closes a row, which gets the latest value of every name.

#include <algorithm>
#include <numeric>
#include <set>

#include "combine/columns.hpp"
#include "combine/log_layout.hpp"
#include "combine/stages.hpp"
#include "matching.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/table/series.hpp"

namespace wearcast::io {
namespace {

/// No cell has this value.
constexpr double kUnset = std::numeric_limits<double>::infinity();

template <class ValueOf>
Buffer<double> by_line(const Table& lines, ValueOf value_of) {
  Buffer<double> values(lines.share.rows);
  for (std::size_t line = 0; line < values.size(); ++line) values[line] = static_cast<double>(value_of(line));
  return values;
}

struct Machines {
  Buffer<double> by_line;
  std::size_t count = 0;
};

/// Collective. Numbers the combinations of file and keys, in their order.
Machines number_machines(const Communicator& comm, const LogLayout& layout) {
  std::vector<double> key(1 + layout.keys.size());
  const auto key_of = [&](std::size_t line) -> const std::vector<double>& {
    key[0] = layout.spans_files ? 0 : static_cast<double>(layout.lines.file_of(line));
    for (std::size_t i = 1; i < key.size(); ++i) {
      const double value = layout.keys[i - 1].values[line];
      key[i] = is_missing(value) ? kUnset : value;
    }
    return key;
  };
  std::set<std::vector<double>> distinct;
  for (std::size_t line = 0; line < layout.lines.share.rows; ++line) distinct.insert(key_of(line));
  std::vector<double> flat;
  for (const std::vector<double>& one : distinct) flat.insert(flat.end(), one.begin(), one.end());
  flat = comm.concatenate(flat);
  for (auto first = flat.begin(); first != flat.end(); first += std::ssize(key))
    distinct.emplace(first, first + std::ssize(key));
  const std::vector<std::vector<double>> sorted(distinct.begin(), distinct.end());
  return {by_line(layout.lines,
                  [&](std::size_t line) {
                    return std::ranges::lower_bound(sorted, key_of(line)) - sorted.begin();
                  }),
          sorted.size()};
}

/// Collective. The names' levels, in the order of their first lines.
std::vector<std::size_t> names_in_order(const Communicator& comm, const LogLayout& layout) {
  std::vector<double> firsts(layout.names.levels.size(), kUnset);
  for (std::size_t line = layout.lines.share.rows; line-- > 0;) {
    firsts[static_cast<std::size_t>(layout.names.values[line])] =
        static_cast<double>(layout.lines.share.first_row) + static_cast<double>(line);
  }
  comm.min(firsts);
  std::vector<std::size_t> order(firsts.size());
  std::iota(order.begin(), order.end(), std::size_t{0});
  std::ranges::sort(order, {}, [&](std::size_t level) { return firsts[level]; });
  return order;
}

class Pivot final : public Stage {
 public:
  /// `names` are the layout's kept columns, and then those of the `levels`.
  Pivot(SharedStage log, std::shared_ptr<const std::vector<Source>> sources, LogLayout layout,
        const Machines& machines, std::vector<std::string> names, std::vector<std::size_t> levels)
      : Stage(log->comm(), log->options(), std::move(names)),
        log_(std::move(log)),
        sources_(std::move(sources)),
        layout_(std::move(layout)),
        levels_(std::move(levels)),
        by_time_(comm(), machines.by_line, machines.count, layout_.times),
        machines_(by_time_.arrange(machines.by_line)) {
    find_rows();
    layout_.keys.clear();
    layout_.times = Buffer<double>();
  }

  Table read(const std::vector<ColumnRequest>& requests, ReadingReport& report) const override {
    const NameIndex index(names());
    std::vector<ColumnRequest> kept;
    std::vector<ColumnRequest> wanted;
    std::vector<std::size_t> levels;
    std::vector<std::uint8_t> holds;
    for (const ColumnRequest& request : requests) {
      const std::optional<std::size_t> held = index.find(request.name);
      const std::optional<std::size_t> position = held ? held : position_of_reports(request.name);
      if (!position && request.required) {
        throw input_error("No column \"{}\" in {}, whose pivot has {}.", request.name, rows_.files[0].path,
                          list_names(names()));
      }
      if (!position) continue;
      const bool is_kept = *position < layout_.kept.size();
      ColumnRequest& own = (is_kept ? kept : wanted).emplace_back(request);
      // Spellings would be by line.
      if (is_kept && std::exchange(own.keep.spellings, false))
        own.keep.yes_and_no = own.keep.leading_zeros = true;
      if (is_kept) continue;
      levels.push_back(levels_[*position - layout_.kept.size()]);
      holds.push_back(held ? 1 : 0);
    }
    const double cells = static_cast<double>(rows_.share.total_rows) * static_cast<double>(requests.size());
    memory_limit(comm()).require(cells * sizeof(double) / comm().size(), "The pivoted table alone");

    kept.push_back({layout_.value_column, ColumnKind::text});
    Table table = rows_;
    table.columns = log_->read(kept, report).columns;
    const Column texts = std::move(table.columns.back());
    table.columns.pop_back();
    for (Column& column : table.columns) column.values = to_rows(of_closing_lines(column.values));
    merge_columns(requests, hold_values(texts, wanted, levels, holds, report), table);
    for (Column& column : table.columns) drop_unused_levels(comm(), column);
    remark(layout_.description);
    return table;
  }

 private:
  std::optional<std::size_t> position_of_reports(const std::string& wanted) const {
    for (std::size_t position = layout_.kept.size(); position < names().size(); ++position) {
      if (reports_column(names()[position]) == wanted) return position;
    }
    return std::nullopt;
  }

  void find_rows() {
    const Table& lines = layout_.lines;
    const Buffer<double> identities = by_line(
        lines, [&](std::size_t line) { return lines.share.first_row + static_cast<std::int64_t>(line); });
    std::array<Buffer<double>, 3> sorted{machines_, by_time_.arrange(layout_.times),
                                         by_time_.arrange(identities)};
    for (Buffer<double>& values : sorted) values.push_back(value_after(comm(), values));
    const auto& [machine, time, identity] = sorted;
    std::int64_t steps_back = 0;
    for (std::size_t line = 0; line < machines_.size(); ++line) {
      const bool goes_on = machine[line + 1] == machine[line];
      if (!goes_on || time[line + 1] != time[line]) closing_.push_back(line);
      steps_back += goes_on && identity[line + 1] < identity[line] ? 1 : 0;
    }
    const bool is_in_order = comm().sum(steps_back) == 0;
    if (!is_in_order && layout_.time_has_no_date) {
      throw input_error(
          "[[pivot]]: the times in {} go backwards, and have no date that would show a new day. Export them "
          "with their date, or in the order of logging with one file per day.",
          lines.files[0].path);
    }
    // The rows of a log in order keep their places. Others stay sorted by machine and time.
    if (is_in_order)
      by_place_.emplace(comm(), Buffer<double>(closing_.size(), 0.0), 1, of_closing_lines(identities));
    held_ = Share::holding(by_place_ ? by_place_->rows() : closing_.size(), comm());
    rows_ = {.share = Share::of(held_.total_rows, comm()), .files = lines.files};

    std::vector<std::int64_t> counts(lines.files.size());
    if (is_in_order || !layout_.spans_files || counts.size() == 1) {
      rows_.places =
          to_rows(of_closing_lines(by_line(lines, [&](std::size_t line) { return lines.place_of(line); })));
      for (const double file :
           of_closing_lines(by_line(lines, [&](std::size_t line) { return lines.file_of(line); })))
        ++counts[static_cast<std::size_t>(file)];
    } else {
      // The files' lines are mixed, so all rows count as the first file's.
      counts[0] = std::ssize(closing_);
    }
    comm().sum(counts);
    for (std::size_t file = 1; file < counts.size(); ++file)
      rows_.files[file].first_row = rows_.files[file - 1].first_row + counts[file - 1];
  }

  Buffer<double> of_closing_lines(std::span<const double> by_line) const {
    const Buffer<double> sorted = by_time_.arrange(by_line);
    Buffer<double> values(closing_.size());
    std::ranges::transform(closing_, values.begin(), [&](std::size_t line) { return sorted[line]; });
    return values;
  }

  /// From a value for each closing line to one for each row of this rank's share.
  Buffer<double> to_rows(Buffer<double> values) const {
    if (by_place_) values = by_place_->arrange(values);
    return fetch_share(comm(), values, held_, rows_.share);
  }

  /// The values of one name's lines, which decide its type on their own.
  Column convert(const Column& texts, std::span<const std::size_t> lines, const ColumnRequest& request,
                 ReadingReport& report) const {
    std::vector<std::string> marks = options().missing;
    // MTConnect's word for a gap.
    if (std::ranges::count(marks, "") == 0) marks.emplace_back("UNAVAILABLE");
    const auto set = [&](std::size_t cell, ColumnBuilder& builder) {
      const double code = texts.values[lines[cell]];
      const Source& source = (*sources_)[layout_.lines.file_of(lines[cell])];
      builder.set_cell(cell,
                       is_missing(code) ? std::string_view() : texts.levels[static_cast<std::size_t>(code)],
                       source.index.notation);
    };
    const auto locate = [&](std::size_t cell) { return layout_.lines.locate(lines[cell]); };
    const std::optional<std::size_t> twin = position_of_reports(request.name);
    return convert_cells(comm(), request,
                         GapMarks::of_column(marks, names(), twin ? names()[*twin] : request.name), options(),
                         {lines.size(), set, locate}, report);
  }

  std::vector<Column> hold_values(const Column& texts, std::span<const ColumnRequest> wanted,
                                  std::span<const std::size_t> levels, std::span<const std::uint8_t> holds,
                                  ReadingReport& report) const {
    std::vector<Column> columns;
    // A pass takes each name once, and a name that is asked for again starts another.
    for (std::size_t first = 0, end = 0; first < wanted.size(); first = end) {
      std::vector<double> slots(layout_.names.levels.size(), kMissing);
      for (; end < wanted.size() && is_missing(slots[levels[end]]); ++end)
        slots[levels[end]] = static_cast<double>(end - first);
      Buffer<double> slot_of_line = layout_.names.values;
      recode(slot_of_line, slots);
      std::vector<std::vector<std::size_t>> lines(end - first);
      for (std::size_t line = 0; line < slot_of_line.size(); ++line) {
        if (!is_missing(slot_of_line[line]))
          lines[static_cast<std::size_t>(slot_of_line[line])].push_back(line);
      }
      Buffer<double> values(slot_of_line.size(), kMissing);
      for (std::size_t slot = 0; slot < lines.size(); ++slot) {
        const Column& column =
            columns.emplace_back(convert(texts, lines[slot], wanted[first + slot], report));
        for (std::size_t cell = 0; cell < lines[slot].size(); ++cell)
          values[lines[slot][cell]] = column.values[cell];
      }
      fill_rows(by_time_.arrange(slot_of_line), by_time_.arrange(values), holds.subspan(first),
                std::span(columns).subspan(first));
    }
    return columns;
  }

  /// The latest values of this rank's first machine, from the lines on the ranks before.
  std::vector<double> latest_before(std::span<const double> slots, std::span<const double> values,
                                    std::span<const std::uint8_t> holds) const {
    const std::size_t count = holds.size();
    // Each rank's values of its last machine, and then that machine.
    std::vector<double> own(count + 1, kUnset);
    for (std::size_t line = slots.size(); line-- > 0;) {
      if (machines_[line] != machines_.back()) break;
      own.back() = machines_[line];
      if (!is_missing(slots[line]) && own[static_cast<std::size_t>(slots[line])] == kUnset)
        own[static_cast<std::size_t>(slots[line])] = values[line];
    }
    // A row that this rank closes uses up the reports before it.
    for (std::size_t slot = 0; slot < count && !closing_.empty(); ++slot) {
      if (holds[slot] == 0 &&
          std::ranges::count(slots.subspan(closing_.back() + 1), static_cast<double>(slot)) == 0)
        own[slot] = kMissing;
    }
    const std::vector<double> all = comm().concatenate(own);
    std::vector<double> latest(count, kMissing);
    for (int rank = 0; rank < comm().rank() && !machines_.empty(); ++rank) {
      const auto theirs = std::span(all).subspan(static_cast<std::size_t>(rank) * own.size(), own.size());
      for (std::size_t slot = 0; slot < count && theirs.back() == machines_.front(); ++slot)
        latest[slot] = theirs[slot] == kUnset ? latest[slot] : theirs[slot];
    }
    return latest;
  }

  /// `slots` and `values` are by sorted line. Where a column `holds` no values, each goes to one row.
  void fill_rows(std::span<const double> slots, std::span<const double> values,
                 std::span<const std::uint8_t> holds, std::span<Column> columns) const {
    std::vector<double> latest = latest_before(slots, values, holds.first(columns.size()));
    for (Column& column : columns) column.values = Buffer<double>(closing_.size());
    for (std::size_t line = 0, row = 0; row < closing_.size(); ++line) {
      if (line > 0 && machines_[line] != machines_[line - 1]) std::ranges::fill(latest, kMissing);
      if (!is_missing(slots[line])) latest[static_cast<std::size_t>(slots[line])] = values[line];
      if (line != closing_[row]) continue;
      for (std::size_t slot = 0; slot < columns.size(); ++slot) {
        columns[slot].values[row] = latest[slot];
        if (holds[slot] == 0) latest[slot] = kMissing;
      }
      ++row;
    }
    for (Column& column : columns) column.values = to_rows(std::move(column.values));
  }

  SharedStage log_;
  std::shared_ptr<const std::vector<Source>> sources_;
  LogLayout layout_;
  /// For each new column, its name's position among the levels.
  std::vector<std::size_t> levels_;
  Series by_time_;
  /// These two count this rank's sorted lines.
  Buffer<double> machines_;
  std::vector<std::size_t> closing_;
  /// Sorts the closing lines back into the input's order.
  std::optional<Series> by_place_;
  /// Where they stand then.
  Share held_;
  /// The result without its columns.
  Table rows_;
};

}  // namespace

SharedStage pivoted(SharedStage log, const std::vector<std::string>& columns,
                    std::shared_ptr<const std::vector<Source>> sources, std::vector<std::string>& new_names) {
  LogLayout layout = read_log_layout(*log, columns, all_column_names(*sources));
  std::vector<std::size_t> levels = names_in_order(log->comm(), layout);
  Source header{.path = sources->front().path, .names = layout.kept};
  for (const std::size_t level : levels) header.names.push_back(layout.names.levels[level]);
  clean_names(header);
  new_names.assign(header.names.begin() + std::ssize(layout.kept), header.names.end());
  if (!header.remark.empty()) layout.description += ' ' + header.remark;
  const Machines machines = number_machines(log->comm(), layout);
  return std::make_shared<Pivot>(std::move(log), std::move(sources), std::move(layout), machines,
                                 std::move(header.names), std::move(levels));
}

}  // namespace wearcast::io
