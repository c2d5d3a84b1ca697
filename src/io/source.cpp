#include "source.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "as_trained.hpp"
#include "extraction_record.hpp"
#include "formats.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/file_list.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::io {
namespace {

/// Saves or restores what other ranks need of a source, apart from its format.
void transfer(auto& archive, Source& source) {
  archive(source.path, source.names, source.declared_text, source.units, source.description, source.remark,
          source.rows, source.datasets, source.dialect, source.coding.gzip, source.coding.encoding,
          source.coding.splits_numbers, source.coding.escapes_quotes, source.heading, source.places,
          source.partition_values, source.extraction, source.stamp);
}

void check_unchanged(const Communicator& comm, std::span<const Source> sources) {
  comm.together([&] {
    for (const Source& source : own_files(comm, sources)) {
      if (!source.memory && !stamp_of(source.path).has_content_of(source.stamp))
        throw changed_file_error(source.path);
    }
  });
}

void check_given_names(const std::vector<std::string>& names) {
  std::set<std::string_view> taken;
  for (const std::string& name : names) {
    if (trim(name).empty()) throw input_error("[[names]] has an empty name. Give one for each column.");
    if (!taken.insert(trim(name)).second)
      throw input_error("[[names]] has {} twice. Give each column its own name.", in_quotes(name));
  }
}

}  // namespace

void give_names(Source& source, const ReadOptions& options) {
  const bool has_own = extent(source.names) > 0;
  const bool are_given = !options.names.empty();
  const std::vector<std::string>& names = are_given ? options.names : options.trained.names;
  if (names.empty() || (has_own && !are_given)) return;
  check_given_names(names);
  if (has_own && options.header.value_or(Header::absent) == Header::absent) {
    // Often only the first of a logger's files has the header.
    const NameIndex own(source.names);
    if (std::ranges::all_of(names, [&](const std::string& name) { return own.find(name).has_value(); }))
      return;
    throw input_error(
        "{} has names of its own ({}), which differ from [[names]]. Add [[header yes]] to replace them{}.",
        source.path, printable(list_names(source.names, 5)),
        source.dialect.header_line > 0
            ? message(", or [[header no]] if line {} is a row", source.dialect.header_line)
            : "");
  }
  // Without a header, last columns that are still empty look like separators that end each line.
  if (std::size_t& spare = source.dialect.spare_cells;
      !has_own && names.size() > source.names.size() && names.size() <= source.names.size() + spare) {
    spare -= names.size() - source.names.size();
    source.names.resize(names.size());
  }
  if (names.size() != source.names.size()) {
    throw input_error("{} has {}, but {} {} ({}). Give [[names]] with one for each column.", source.path,
                      counted(std::ssize(source.names), "column"),
                      are_given ? message("[[names]] has") : "the model remembers",
                      counted(std::ssize(names), "name"), printable(list_names(names)));
  }
  source.names = names;
}

void clean_names(Source& source) {
  const std::string place = source.dialect.header_line > 0
                                ? fmt::format("{}, line {}", source.path, source.dialect.header_line)
                                : source.path;
  for (std::string& name : source.names) {
    std::ranges::replace(name, '\n', ' ');
    name = std::string(trim(name));
    if (is_valid_text(name)) continue;
    throw input_error("{}: the column name {} {}.", place, in_quotes(name), complaint_about_encoding());
  }
  std::set<std::string> taken(source.names.begin(), source.names.end());
  std::map<std::string, int> uses;
  std::vector<std::string> renamed;
  for (std::size_t position = 0; position < source.names.size(); ++position) {
    std::string& name = source.names[position];
    const bool is_named = !name.empty();
    if (is_named && uses.try_emplace(name, 0).second) continue;
    const std::string stem = is_named ? name : fmt::format("V{}", position + 1);
    int suffix = is_named ? uses[stem] : 0;
    for (name = stem; !taken.insert(name).second;) name = fmt::format("{}.{}", stem, ++suffix);
    if (!is_named) continue;
    uses[stem] = suffix;
    renamed.push_back(in_quotes(name));
  }
  if (renamed.empty()) return;
  source.remark = fmt::format("{}: the header repeats a name, so later columns of that name are called {}.",
                              place, list_names(renamed, 5));
}

Source inspect_file(const std::string& path, const ReadOptions& options) {
  FileStart file{path, options, false, first_bytes(path, {})};
  file.gzip = file.bytes.starts_with(kGzipSignature);
  if (file.gzip) file.bytes = first_bytes(path, {.gzip = true});
  if (file.bytes.empty()) throw input_error("{} is empty.", path);
  for (const Format& format : formats()) {
    const auto lock = lock_of(format);
    if (!format.recognizes(file)) continue;
    if (file.gzip && format.needs_seeking)
      throw input_error("{} is {} inside gzip, which cannot be read in parts. Unpack it.", path, format.name);
    check_available(format, path);
    Source source = format.inspect(file);
    source.format = &format;
    if (!format.holds_record) source.extraction = read_record_beside(path);
    if (format.complete_names == nullptr) {
      give_names(source, options);
    } else if (!options.names.empty()) {
      throw input_error("{} is {}, which numbers its columns. Leave [[names]] out.", path, format.name);
    }
    clean_names(source);
    return source;
  }
  throw input_error(
      "{} has zero bytes in it, so it is binary, damaged, or UTF-16 without a byte-order mark. For the last, "
      "add [[encoding utf-16le]].",
      path);
}

std::vector<Source> inspect_files(const Communicator& comm, const FileList& list,
                                  const ReadOptions& options) {
  const auto own_paths = own_files<std::string>(comm, list.files);
  const std::vector<FileStamp> stamps = stamp_before_reading(own_paths);
  std::vector<std::string> packed(own_paths.size());
  comm.together([&] {
    for (std::size_t file = 0; file < own_paths.size(); ++file) {
      Source source = inspect_as_trained(own_paths[file], options);
      source.stamp = stamps[file];
      ByteWriter writer{packed[file]};
      writer(static_cast<std::size_t>(source.format - formats().data()));
      transfer(writer, source);
    }
  });
  std::vector<Source> sources;
  const auto open_files = std::make_shared<OpenFiles>();
  for (const std::string& bytes : comm.concatenate(packed)) {
    ByteReader reader{bytes};
    transfer(reader, sources.emplace_back(
                         Source{.format = &formats()[reader.take<std::size_t>()], .open_files = open_files}));
  }
  sources.front().folder_remarks = list.remarks;
  return sources;
}

void read_unchanged(const Communicator& comm, std::span<const Source> sources,
                    const std::function<void()>& read) {
  try {
    read();
  } catch (const Error&) {
    check_unchanged(comm, sources);
    throw;
  }
  for (const Source& source : sources) source.open_files->close();
  check_unchanged(comm, sources);
}

Error changed_file_error(const std::string& path) {
  return input_error("{} changed while it was being read. Wait until it has been written, or work on a copy.",
                     path);
}

Error damaged_file_error(const std::string& path, std::string_view kind) {
  return input_error("{} is damaged, cut off or not {}. Copy or export it again.", path, kind);
}

void check_column_count(const std::string& place, std::size_t columns) {
  if (columns <= kMostColumns) return;
  throw input_error(
      "{}: there are more than the limit of {}. If each row is a signal, save the table transposed.", place,
      counted(kMostColumns, "column"));
}

}  // namespace wearcast::io
