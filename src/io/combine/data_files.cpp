// The part of `DataFiles` that puts the stages together.

#include <algorithm>

#include "combine/path_pattern.hpp"
#include "combine/stages.hpp"
#include "read_sources.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace io {
namespace {

/// The first stage: the files' own columns.
class OwnColumns final : public Stage {
 public:
  OwnColumns(const Communicator& comm, const ReadOptions& options, const std::vector<std::string>& names,
             std::shared_ptr<std::vector<Source>> sources)
      : Stage(comm, options, names), sources_(std::move(sources)) {}

  Table read(const std::vector<ColumnRequest>& requests, ReadingReport& report) const override {
    return read_sources(comm(), *sources_, requests, options(), report);
  }

 private:
  std::shared_ptr<std::vector<Source>> sources_;
};

/// A model of a pivoted log scores other logs, and tables that have its columns already.
bool needs_trained_pivot(const SavedReading& trained, const std::vector<std::string>& names) {
  const auto has = [index = NameIndex(names)](const std::string& name) {
    return index.find(name).has_value();
  };
  return trained.pivot.size() >= 2 && has(trained.pivot[0]) && has(trained.pivot[1]) &&
         (trained.columns.empty() || !std::ranges::all_of(trained.columns, has));
}

}  // namespace

std::string origin_in_training(const SavedReading& trained, const std::string& column) {
  for (const SavedJoin& join : trained.joins) {
    if (find_name(join.columns, column)) return spell_option("join", join.file);
  }
  if (!trained.path.empty() && find_name(PathPattern(trained.path).fields(), column))
    return spell_option("path", '\'' + trained.path + '\'');
  return trained.pivot.size() < 2 ? "" : spell_option("pivot", trained.pivot[0] + ',' + trained.pivot[1]);
}

}  // namespace io

void DataFiles::add_stages(FileList files) {
  const SavedReading& trained = options_.trained;
  if (options_.file_column.empty() && !find_name(column_names_, trained.file_column))
    options_.file_column = trained.file_column;
  // Such files may have been imported, and then have the fields as columns.
  if (options_.path.empty())
    std::erase_if(files.fields, [&](const PathField& field) { return find_name(column_names_, field.name); });
  reading_.path = files.pattern;
  path_fields_ = files.fields;

  stage_ = std::make_shared<io::OwnColumns>(comm_, options_, column_names_, sources_);
  stage_ = io::with_file_names(stage_, std::move(files.fields), options_.file_column);
  if (options_.pivot.empty() && io::needs_trained_pivot(trained, stage_->names()))
    options_.pivot = trained.pivot;
  if (!options_.pivot.empty()) stage_ = io::pivoted(stage_, options_.pivot, sources_, pivoted_names_);
  for (const Join& join : options_.joins) stage_ = io::with_join(stage_, join, reading_.joins.emplace_back());
  if (!options_.failures.empty()) stage_ = io::with_failures(stage_, failure_keys_);
  column_names_ = stage_->names();
  std::erase_if(path_fields_, [&](const PathField& field) { return !find_name(column_names_, field.name); });
}

Table DataFiles::read(const std::vector<ColumnRequest>& columns, ReadingReport* report) const {
  const NameIndex index(column_names_);
  std::vector<ColumnRequest> requests = columns;
  for (ColumnRequest& request : requests) {
    if (request.kind == ColumnKind::inferred && std::ranges::count(options_.text, request.name) > 0)
      request.kind = ColumnKind::text;
    const auto is_of_reports = [&](const std::string& name) { return reports_column(name) == request.name; };
    if (!request.required || index.find(request.name) || std::ranges::any_of(pivoted_names_, is_of_reports))
      continue;
    // A pivot that has been made names its columns itself.
    SavedReading trained = options_.trained;
    if (!options_.pivot.empty()) trained.pivot.clear();
    if (const std::string origin = io::origin_in_training(trained, request.name); !origin.empty()) {
      throw input_error(
          "No column \"{}\" in {}. In training it came from {}. Give that option for this data, or "
          "add the column.",
          request.name, first_path(), origin);
    }
  }
  ReadingReport found;
  Table table = stage_->read(requests, found);
  io::resolve_local_times(comm_, requests, options_, table);
  finish_reading(std::move(found), report);
  return table;
}

}  // namespace wearcast
