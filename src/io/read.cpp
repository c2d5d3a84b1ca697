#include "wearcast/io/read.hpp"

#include <algorithm>
#include <utility>

#include "as_trained.hpp"
#include "descriptions.hpp"
#include "extraction_record.hpp"
#include "formats.hpp"
#include "matching.hpp"
#include "memory.hpp"
#include "read_sources.hpp"
#include "text/row_index.hpp"
#include "time/summer_time.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/extraction_keys.hpp"
#include "wearcast/io/file_list.hpp"
#include "wearcast/io/recoder.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast {
namespace io {
namespace {

/// The table without its columns.
Table place_rows(const Communicator& comm, std::span<const Source> sources) {
  constexpr std::int64_t kMostRows = 1'000'000'000'000;
  Table table;
  std::int64_t total = 0;
  for (const Source& source : sources) {
    table.files.push_back({source.path, total});
    if (source.rows > kMostRows - total)
      throw input_error("With {}, the data has more than the limit of {}.", source.path,
                        counted(kMostRows, "row"));
    total += source.rows;
  }
  if (total == 0) {
    throw input_error("There are no rows in {}{}, only column names.", sources[0].path,
                      sources.size() > 1 ? " or the other files" : "");
  }
  table.share = Share::of(total, comm);
  return table;
}

struct PendingColumn {
  std::vector<std::size_t> positions;
  ColumnBuilder builder;
  bool needs_rows = true;
};

/// Sets this rank's rows of the columns that need them, and the table's lines. Returns the first malformed
/// line.
Fault read_share(std::span<const Source> sources, std::span<PendingColumn> columns, Table& table) {
  Fault fault;
  table.lines.clear();
  for (std::size_t file = 0; file < sources.size(); ++file) {
    const std::int64_t file_start = table.files[file].first_row;
    const std::int64_t first = std::max(file_start, table.share.first_row);
    const std::int64_t end = std::min(file_start + sources[file].rows, table.share.end_row());
    if (first >= end) continue;
    RowRequest request{
        sources[file],
        first - file_start,
        {static_cast<std::size_t>(first - table.share.first_row), static_cast<std::size_t>(end - first)}};
    for (PendingColumn& column : columns) {
      column.builder.start_file(file);
      if (column.needs_rows) request.columns.push_back({column.positions[file], &column.builder});
    }
    const auto lock = lock_of(*sources[file].format);
    const RowNotes notes = sources[file].format->read(request);
    for (const auto& [row, line] : notes.anchors) table.lines.push_back({file_start + row, line});
    fault.merge(notes.fault);
  }
  return fault;
}

/// Collective. Fills the table's columns and the report's notes on them. Returns the order of their dates.
DateOrders read_columns(const Communicator& comm, std::span<const Source> sources,
                        std::vector<MatchedColumn> matches, const ReadOptions& options, Table& table,
                        ReadingReport& report) {
  const std::vector<std::string> names = all_column_names(sources);
  const DateRules dates{options.date_order, options.trained.date_orders};
  std::vector<PendingColumn> pending;
  pending.reserve(matches.size());
  for (auto& [request, positions] : matches) {
    const GapMarks gaps = GapMarks::of_column(options.missing, names, request.name);
    pending.push_back({std::move(positions), {request, table.share.rows, gaps, dates}});
  }
  Fault fault;
  comm.together([&] { fault = read_share(sources, pending, table); });
  for (PendingColumn& column : pending) {
    column.needs_rows = column.builder.decide_kind(comm, sources.size());
    if (column.needs_rows) column.builder.forget_spellings();
  }
  comm.together([&] {
    if (std::ranges::any_of(pending, &PendingColumn::needs_rows)) read_share(sources, pending, table);
  });
  for (const PendingColumn& column : pending) fault.merge(column.builder.fault());
  throw_first(comm, table, fault);

  std::array<std::vector<DateOrder>, 2> orders;
  for (std::size_t i = 0; i < pending.size(); ++i) {
    ColumnBuilder& builder = pending[i].builder;
    const std::string& name = matches[i].request.name;
    if (builder.is_spelled_numbers()) report.spelled_numbers.push_back(name);
    if (builder.keeps_spellings())
      report.spellings[name] = builder.take_spellings(!options.time_zone.empty());
    for (const auto& [dotted, order] : builder.times().orders_found()) {
      // A column that only a report reads must not change the model.
      if (matches[i].request.required) orders[dotted ? 0 : 1].push_back(order);
    }
    table.columns.push_back(std::move(builder).finish(comm));
  }
  if (orders[0].empty() && orders[1].empty()) return {options.date_order, options.date_order};
  return {common_value(orders[0]), common_value(orders[1])};
}

/// Collective. Adds the model's options, and refuses those that cannot be used.
ReadOptions completed(const Communicator& comm, ReadOptions options) {
  if (same_name(options.encoding, "utf-8") || same_name(options.encoding, "utf8")) options.encoding.clear();
  add_trained_options(options);
  comm.together([&] {
    if (options.skip.value_or(0) < 0) throw input_error("[[skip]] must not be negative.");
    const char separator = options.separator.value_or(',');
    if (std::string_view(" \t!#$%&'()*,/:;<=>?@[\\]^_`{|}~").find(separator) == std::string_view::npos)
      throw input_error("[[separator]] takes a space, a tab, or one mark that no number has, such as |.");
    if (options.decimal_mark.value_or('.') != '.' && options.decimal_mark != ',')
      throw input_error("[[decimal]] takes a point or a comma.");
    if (!options.encoding.empty()) const Recoder known(options.encoding);
    if (!options.time_zone.empty()) const TimeZone known(options.time_zone);
  });
  return options;
}

/// A log that is pivoted by V2,V3 has no header, but its first lines may look like one, since its values mix
/// words and numbers.
std::vector<Source> inspect_all(const Communicator& comm, const FileList& list, ReadOptions& options) {
  const auto is_position = [](const std::string& name) {
    return name.size() > 1 && lower_letter(name[0]) == 'v' && count_digits(name.substr(1)) + 1 == name.size();
  };
  const std::vector<std::string>& pivot = options.pivot;
  if (options.header || pivot.size() < 2 || !is_position(pivot[0]) || !is_position(pivot[1]))
    return inspect_files(comm, list, options);
  try {
    std::vector<Source> sources = inspect_files(comm, list, options);
    if (std::ranges::all_of(sources,
                            [&](const Source& one) { return find_name(one.names, pivot[1]).has_value(); }))
      return sources;
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
  }
  options.header = Header::absent;
  return inspect_files(comm, list, options);
}

}  // namespace

Table read_sources(const Communicator& comm, std::span<Source> sources,
                   std::span<const ColumnRequest> requests, const ReadOptions& options,
                   ReadingReport& report) {
  std::vector<MatchedColumn> matches = match_columns(sources, requests);
  for (const MatchedColumn& match : matches) check_units(sources, match);
  Table table;
  read_unchanged(comm, sources, [&] {
    index_rows(comm, sources);
    table = place_rows(comm, sources);
    const double cells = static_cast<double>(table.share.total_rows) * static_cast<double>(matches.size());
    // Finding the limit takes longer than reading a few rows.
    if (cells > 1e5) memory_limit(comm).require(cells * sizeof(double) / comm.size(), "The data alone");
    report.date_orders = read_columns(comm, sources, std::move(matches), options, table, report);
  });
  return table;
}

void resolve_local_times(const Communicator& comm, std::span<const ColumnRequest> requests,
                         const ReadOptions& options, Table& table) {
  std::vector<const Column*> group;
  for (const ColumnRequest& request : requests) {
    const Column* column = request.names_tool ? table.find(request.name) : nullptr;
    if (column != nullptr && !column->time) group.push_back(column);
  }
  const ToolKeys tools(group);
  for (Column& column : table.columns) {
    if (column.time.clock != Clock::local) continue;
    const ColumnRequest& request = *std::ranges::find(requests, column.name, &ColumnRequest::name);
    if (!options.time_zone.empty()) {
      convert_to_utc(comm, table, tools, TimeZone(options.time_zone), column);
    } else if (options.trained.checks_clocks && request.required &&
               (request.orders_rows || request.kind == ColumnKind::time)) {
      check_no_clock_change(comm, table, tools, column);
    }
  }
}

}  // namespace io

DataFiles::DataFiles(const Communicator& comm, const std::vector<std::string>& paths, ReadOptions options)
    : comm_(comm), options_(io::completed(comm, std::move(options))) {
  const FileList list = list_files(comm, paths, options_);
  set_sources(io::inspect_all(comm, list, options_), list);
}

DataFiles::DataFiles(const Communicator& comm, MemoryTable own_rows, ReadOptions options)
    : comm_(comm), options_(io::completed(comm, std::move(options))) {
  set_sources({io::share_memory(comm, std::move(own_rows), options_)}, {});
}

void DataFiles::set_sources(std::vector<io::Source> sources, FileList files) {
  for (const io::Format& format : io::formats()) {
    if (format.complete_names != nullptr) format.complete_names(comm_, sources, options_, reading_);
  }
  sources_ = std::make_shared<std::vector<io::Source>>(std::move(sources));
  column_names_ = io::all_column_names(*sources_);
  add_stages(std::move(files));

  const SavedReading& trained = options_.trained;
  const auto column_named = [&](const char* option, const std::string& name) {
    if (const auto position = find_name(column_names_, name)) return column_names_[*position];
    throw input_error("{}: no column \"{}\" in {}.{}", spell_option(option), name, first_path(),
                      suggestion(column_names_, name));
  };
  for (std::string& name : options_.text) name = column_named("text", name);
  for (const std::string& entry : options_.missing) {
    const std::string name = parse_gap_mark(entry).column;
    if (!name.empty() && std::ranges::count(trained.missing, entry) == 0) column_named("missing", name);
  }
  for (const std::string& name : trained.text) {
    if (const auto position = find_name(column_names_, name))
      options_.text.push_back(column_names_[*position]);
  }
  comm_.together([&] { io::save_options(options_, sources_->front(), reading_); });
  reading_.extraction =
      raw_files().empty() ? io::common_record(*sources_, trained.extraction) : trained.extraction;
  // They tell the tools apart in an extracted table, as they would have in the raw files.
  for (const std::string& name :
       extraction_keys(path_fields_.empty() ? reading_.extraction : "").path_fields) {
    if (find_name(column_names_, name)) path_fields_.push_back({name});
  }
}

const std::string& DataFiles::first_path() const { return sources_->front().path; }

std::string DataFiles::unit_of(const std::string& column) const {
  const io::Source& source = sources_->front();
  const auto position = source.units.empty() ? std::nullopt : find_name(source.names, column);
  return position ? source.units[*position] : "";
}

std::vector<std::string> DataFiles::raw_files() const {
  const auto& memory = sources_->front().memory;
  return memory ? memory->raw_files : std::vector<std::string>();
}

void DataFiles::read_ranges(const std::function<void(std::int64_t, const RangeReader&)>& use) const {
  ReadingReport found;
  io::read_unchanged(comm_, *sources_, [&] {
    io::index_rows(comm_, *sources_);
    const Table whole = io::place_rows(comm_, *sources_);
    use(whole.share.total_rows, [&](std::vector<ColumnRequest> requests, std::int64_t first,
                                    std::int64_t count) {
      for (ColumnRequest& request : requests) {
        if (request.kind == ColumnKind::inferred && std::ranges::count(options_.text, request.name) > 0)
          request.kind = ColumnKind::text;
      }
      Table piece{.share = {whole.share.total_rows, first, static_cast<std::size_t>(count)},
                  .files = whole.files};
      found.date_orders = io::read_columns(Communicator::self(), *sources_,
                                           io::match_columns(*sources_, requests), options_, piece, found);
      return piece;
    });
  });
  finish_reading(std::move(found), nullptr);
}

std::int64_t DataFiles::count_rows() const {
  io::read_unchanged(comm_, *sources_, [&] { io::index_rows(comm_, *sources_); });
  std::int64_t rows = 0;
  for (const io::Source& source : *sources_) rows += std::min(source.rows, INT64_MAX - rows);
  return rows;
}

void DataFiles::finish_reading(ReadingReport found, ReadingReport* report) const {
  reading_.date_orders = found.date_orders;
  io::add_dialect(*sources_, options_, reading_);
  for (const std::string& text : io::remarks_on(*sources_))
    options_.remark({WarningKind::file_reading, text});
  if (report == nullptr) return;
  *report = std::move(found);
  std::ranges::transform(*sources_, std::back_inserter(report->formats), io::describe_format);
}

}  // namespace wearcast
