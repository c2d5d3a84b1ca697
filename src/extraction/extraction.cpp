#include "wearcast/extraction/extraction.hpp"

#include <algorithm>
#include <set>

#include "all_files.hpp"
#include "cut_table.hpp"
#include "recipe.hpp"
#include "sampling_rate.hpp"
#include "table_reading.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast {
namespace extraction {
namespace {

using Log = std::function<void(const std::string&)>;

/// Spells the fields as the table will read them.
void spell_fields(std::vector<PathField>& fields, const std::vector<std::string>& text_columns) {
  for (PathField& field : fields) {
    if (find_name(text_columns, field.name)) {
      field.cells = field.written;
      continue;
    }
    for (std::string& cell : field.cells) {
      if (io::parse_cell(cell, io::Decimal::comma).type == io::CellType::number)
        std::ranges::replace(cell, ',', '.');
    }
  }
}

/// Adds a column of the files' names, unless the fields of their paths do as well.
void name_files(Plan& plan, Recipe& recipe) {
  std::set<std::vector<std::string>> distinct;
  for (std::size_t file = 0; file < plan.files.size(); ++file) {
    std::vector<std::string> cells(plan.fields.size());
    std::ranges::transform(plan.fields, cells.begin(), [&](const PathField& one) { return one.cells[file]; });
    distinct.insert(std::move(cells));
  }
  const bool has_recordings = plan.divides_files() && plan.files.size() > 1;
  // Several fields are no group, since they may hold a label or a setting.
  const bool are_enough = !plan.fields.empty() && distinct.size() == plan.files.size() &&
                          !(has_recordings && plan.fields.size() > 1);
  std::string& column = recipe.reading.file_column;
  if (column.empty() && !are_enough) column = kFileColumn;
  if (!column.empty()) {
    const std::vector<std::string> names = short_file_names(plan.files);
    plan.fields.push_back({column, names, names});
  }
  recipe.recording = has_recordings ? plan.fields.back().name : "";
}

/// Collective. Also sets how the `recipe` reads raw files. If that is a model's, `is_saved` is set.
Plan make_plan(const Communicator& comm, const std::vector<std::string>& paths, const ReadOptions& reading,
               bool is_saved, Recipe& recipe, std::optional<MemoryTable> table = {}) {
  constexpr std::int64_t kUsualHarmonics = 3;
  if (!reading.pivot.empty())
    throw input_error(
        "A log that needs [[pivot]] is not evenly sampled. Import it first, and extract from that table.");
  FileList list = table ? FileList{.files = {table->name}} : list_files(comm, paths, reading);
  for (const std::string& text : list.remarks) reading.remark({WarningKind::file_reading, text});
  const ExtractOptions& options = recipe.options;
  const ReadOptions for_file = for_one_file(reading);
  Plan plan{.options = options,
            .files = std::move(list.files),
            .fields = std::move(list.fields),
            .table = std::move(table)};
  const DataFiles first = plan.open(comm, 0, for_file);
  plan.columns = choose_columns(first, options, is_saved);
  for (const std::size_t signal : plan.columns.signals) {
    std::string& unit = plan.columns.units[signal];
    const std::string& name = plan.columns.name(signal);
    if (!unit.empty() || recipe.units.contains(name))
      unit = recipe.units.try_emplace(name, unit).first->second;
  }
  SavedReading& saved = recipe.reading = first.reading();
  saved.text = for_file.trained.text;
  saved.path = list.pattern;
  saved.file_column = reading.file_column.empty() ? reading.trained.file_column : reading.file_column;
  spell_fields(plan.fields, saved.text);
  if (!plan.table) name_files(plan, recipe);

  SpectrumSettings& spectrum = plan.options.spectrum;
  if (!options.teeth.empty() && spectrum.harmonics == 0) spectrum.harmonics = kUsualHarmonics;
  const bool needs_hertz = !options.teeth.empty() || spectrum.envelope_band || spectrum.envelope_range ||
                           !spectrum.band_edges.empty();
  if (needs_hertz && options.rate == 0 && !plan.columns.time) {
    throw input_error(
        "Frequencies in Hz need the sampling rate, and {} has no column of times. Give [[rate]], or name the "
        "column with [[time]].",
        plan.files[0]);
  }
  return plan;
}

/// Collective. Where the rates differ, a band must still be the same frequencies in every row. That is known
/// only once all cuts have been read, and they are then measured again.
MeasuredCuts measure_with_common_bands(const Communicator& comm, Plan& plan, const ReadOptions& reading) {
  SpectrumSettings& spectrum = plan.options.spectrum;
  MeasuredCuts cuts = measure_files(comm, plan, reading);
  if (spectrum.rate_of_bands > 0 || !spectrum.band_edges.empty() || spectrum.bands == 0) return cuts;
  double highest = 0;
  for (const CutRow& row : cuts.rows) highest = std::max(highest, row.rate);
  spectrum.rate_of_bands = to_digits(comm.max(highest), 3);
  const auto has_other_rate = [&](const CutRow& row) {
    return row.rate > 0 && !are_same_rate(row.rate, spectrum.rate_of_bands);
  };
  return comm.sum(std::ranges::count_if(cuts.rows, has_other_rate)) > 0 ? measure_files(comm, plan, reading)
                                                                        : cuts;
}

void describe(const Plan& plan, const MeasuredCuts& cuts, const ExtractOptions& settled, const Log& log) {
  log(fmt::format("Found {} in {}, with the signals {}.",
                  counted(std::ssize(cuts.rows), settled.window > 0 ? "window" : "cut"),
                  counted(std::ssize(plan.files), "file"), list_names(settled.signals)));
  const auto [slowest, fastest] = std::ranges::minmax_element(cuts.rows, {}, &CutRow::rate);
  if (settled.rate == 0 && settled.time.empty()) {
    log(message("There is no [[rate]] and no column of times, so frequencies are in cycles per sample."));
  } else if (settled.rate == 0) {
    log(fmt::format("The column \"{}\" gives a rate of {}{:g} samples per second.", settled.time,
                    slowest->rate < fastest->rate ? fmt::format("{:g} to ", slowest->rate) : "",
                    fastest->rate));
  }
  if (!settled.finds_steady_part) return;
  const auto [shortest, longest] = std::ranges::minmax_element(cuts.rows, {}, &CutRow::used_share);
  log(fmt::format("The steady part ranges from {:.0f}% of a cut (in {}) to {:.0f}%.",
                  100 * shortest->used_share, plan.files[shortest->file], 100 * longest->used_share));
}

void warn_of_rows(const Plan& plan, const MeasuredCuts& cuts, const WarningHandler& warn) {
  constexpr std::size_t kMostRemarks = 3;
  for (const std::string& text : std::span(cuts.remarks).first(std::min(kMostRemarks, cuts.remarks.size())))
    warn({WarningKind::file_reading, text});
  if (cuts.remarks.size() > kMostRemarks)
    warn({WarningKind::file_reading,
          fmt::format("{} more remarks on the files are not shown.", cuts.remarks.size() - kMostRemarks)});
  if (cuts.unused.without_key > 0)
    warn({WarningKind::rows_left_out,
          message("Left out {} with no value for [[by]].", counted(cuts.unused.without_key, "row"))});
  if (cuts.unused.after_last_window > 0)
    warn({WarningKind::rows_left_out, fmt::format("Left out {} after the last whole windows.",
                                                  counted(cuts.unused.after_last_window, "row"))});
  const auto has_gaps = [](const CutRow& row) { return row.gaps > 0; };
  if (const auto first = std::ranges::find_if(cuts.rows, has_gaps); first != cuts.rows.end()) {
    warn({WarningKind::filled_gaps,
          fmt::format(
              "The signals have missing values in {}, first in {}. For the spectra, those are interpolated "
              "linearly. If over a tenth of a cut is missing, its spectral features are left empty.",
              counted(std::ranges::count_if(cuts.rows, has_gaps), "cut"), plan.files[first->file])});
  }
}

/// Collective. Settles the `recipe`, and returns the rows on rank 0.
MemoryTable extract_table(const Communicator& comm, Plan& plan, const ReadOptions& reading,
                          const std::string& first_path, const Log& log, Recipe& recipe) {
  const MeasuredCuts cuts = measure_with_common_bands(comm, plan, reading);
  MemoryTable table;
  std::string record;
  comm.together([&] {
    if (!comm.is_root()) return;
    if (cuts.rows.empty() && cuts.unused.after_last_window > 0)
      throw input_error("No recording in {} is as long as one [[window]] of {}.", first_path,
                        counted(plan.options.window, "row"));
    if (cuts.rows.empty()) throw input_error("No row of {} has a value for [[by]].", first_path);
    CutTable made = table_of(plan, cuts.rows);
    describe(plan, cuts, made.options, log);
    std::ranges::for_each(made.remarks, log);
    warn_of_rows(plan, cuts, reading.remark);
    recipe.options = std::move(made.options);
    table = std::move(made.table);
    record = text_of(recipe);
  });
  comm.broadcast(record);
  recipe = read_recipe(record);
  table.name = "the extracted table";
  table.raw_files = plan.files;
  return table;
}

/// Collective. Whether the first of the files is a table of the recipe's features, and no raw file.
bool holds_features(const Communicator& comm, const std::vector<std::string>& paths,
                    const ReadOptions& reading, const Recipe& recipe) {
  try {
    const DataFiles first(comm, {list_files(comm, paths, reading).files[0]}, for_one_file(reading));
    const WaveformAnalyzer analyzer(recipe.options.spectrum);
    const std::vector<std::string>& signals = recipe.options.signals;
    const auto has = [&](const std::string& name) {
      return find_name(first.column_names(), name).has_value();
    };
    const auto has_feature = [&](const std::string& feature) {
      return std::ranges::any_of(signals,
                                 [&](const std::string& signal) { return has(signal + '_' + feature); });
    };
    // A recorder may have a channel AE_rms beside AE, but it has no AE_envelope_frequency.
    return std::ranges::all_of(signals, has) ? has_feature(analyzer.names().back())
                                             : std::ranges::any_of(analyzer.names(), has_feature);
  } catch (const Error& error) {
    // Raw files may need their own options. If they are at fault, that shows again with those.
    if (error.status() != ExitStatus::bad_input) throw;
    return false;
  }
}

}  // namespace
}  // namespace extraction

ExtractedCuts extract_cuts(const Communicator& comm, const std::vector<std::string>& paths,
                           const ReadOptions& reading, const ExtractOptions& options,
                           const GapMarks& readings, const extraction::Log& log,
                           std::optional<MemoryTable> in_memory) {
  using namespace extraction;
  check_options(options);
  Recipe recipe{options};
  Plan plan = make_plan(comm, paths, reading, false, recipe, std::move(in_memory));
  plan.readings = readings;
  MemoryTable rows = extract_table(comm, plan, reading, plan.table ? plan.files[0] : paths[0], log, recipe);
  const DataFiles table =
      open_table(comm, std::move(rows), reading, plan.columns.all_names, {.extraction = text_of(recipe)});
  recipe.reading.joins = table.reading().joins;
  return {table, text_of(recipe)};
}

DataFiles open_as_extracted(const Communicator& comm, const std::vector<std::string>& paths,
                            const ReadOptions& reading) {
  using namespace extraction;
  Recipe recipe = read_recipe(reading.trained.extraction);
  if (holds_features(comm, paths, reading, recipe)) return {comm, paths, reading};
  ReadOptions raw = reading;
  raw.trained = recipe.reading;
  SavedReading trained = reading.trained;
  trained.joins.insert(trained.joins.end(), recipe.reading.joins.begin(), recipe.reading.joins.end());
  Plan plan = make_plan(comm, paths, raw, true, recipe);
  MemoryTable rows = extract_table(
      comm, plan, raw, paths[0], [](const std::string& /*text*/) {}, recipe);
  trained.extraction = text_of(recipe);
  return open_table(comm, std::move(rows), raw, plan.columns.all_names, std::move(trained));
}

}  // namespace wearcast
