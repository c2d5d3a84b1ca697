#include "source.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "as_trained.hpp"
#include "listing.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

using namespace std::string_view_literals;

struct Signature {
  std::string_view bytes;
  std::string_view meaning;
};

constexpr std::array<Signature, 8> kForeignFormats{{
    {"PK\x03\x04", "is an Excel workbook or a zip archive. Save the table as CSV"},
    {"\xD0\xCF\x11\xE0", "is an Excel workbook. Save the table as CSV"},
    {"PAR1\x15", "is a Parquet file. Save the table as CSV or HDF5"},
    {"MATLAB 5.0 MAT-file", "is in MATLAB's older format. Save it with the option '-v7.3'"},
    {"BZh91AY", "is compressed with bzip2. Unpack it, or use gzip"},
    {"\xFD\x37zXZ", "is compressed with xz. Unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd. Unpack it, or use gzip"},
    {"\x1F\x8B", "is compressed twice. Unpack it"},
}};

constexpr std::array<Signature, 5> kByteOrderMarks{{{kByteOrderMark, ""},
                                                    {"\xFF\xFE\0\0"sv, "UTF-32LE"},
                                                    {"\0\0\xFE\xFF"sv, "UTF-32BE"},
                                                    {"\xFF\xFE", "UTF-16LE"},
                                                    {"\xFE\xFF", "UTF-16BE"}}};

bool has_hdf5_signature(std::string_view head) {
  // It may follow a block of the writer's own, as in MATLAB's files.
  for (std::size_t at = 0; at < head.size(); at = at == 0 ? 512 : 2 * at) {
    if (head.substr(at).starts_with("\x89HDF\r\n\x1A\n")) return true;
  }
  return false;
}

std::string head_of(const std::string& path, const Coding& coding) {
  std::string head(8192, '\0');
  head.resize(open_text(path, coding)->read(head));
  return head;
}

Source inspect_by_format(const std::string& path, const ReadOptions& options) {
  Coding coding;
  std::string head = head_of(path, coding);
  coding.gzip = head.starts_with("\x1F\x8B");
  if (coding.gzip) head = head_of(path, coding);
  if (head.empty()) throw input_error("{} is empty.", path);
  for (const auto& [signature, advice] : kForeignFormats) {
    if (head.starts_with(signature)) throw input_error("{} {}.", path, advice);
  }
  if (has_hdf5_signature(head) || has_hdf5_extension(path)) {
    if (coding.gzip)
      throw input_error("{} is HDF5 inside gzip, which cannot be read in parts. Unpack it.", path);
    return inspect_hdf5(path, options);
  }
  const auto mark =
      std::ranges::find_if(kByteOrderMarks, [&](auto& one) { return head.starts_with(one.bytes); });
  coding.encoding = mark == kByteOrderMarks.end() ? options.encoding : mark->meaning;
  if (!coding.encoding.empty()) head = head_of(path, coding);
  if (head.find('\0') != std::string::npos) {
    throw input_error(
        "{} has zero bytes in it, so it is binary, damaged, or UTF-16 without a byte-order mark. For the "
        "last, "
        "add --encoding utf-16le.",
        path);
  }
  return inspect_text(path, coding, head.starts_with(kByteOrderMark) ? std::ssize(kByteOrderMark) : 0,
                      options);
}

/// Gives each column a name of its own. A repeated x becomes x.1, as in pandas and R.
void settle_names(Source& source) {
  const std::string place = source.dialect.header_line > 0
                                ? fmt::format("{}, line {}", source.path, source.dialect.header_line)
                                : source.path;
  for (std::string& name : source.names) {
    std::ranges::replace(name, '\n', ' ');
    name = std::string(trim(name));
    if (is_valid_text(name)) continue;
    throw input_error("{}: the column name {} {}.", place, in_quotes(name), kNotUtf8);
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
  source.remarks.push_back(
      fmt::format("{}: the header repeats a name, so later columns of that name are called {}.", place,
                  list_names(renamed, 5)));
}

Source inspect_file(const std::string& path, const ReadOptions& options) {
  Source source = inspect_by_format(path, options);
  settle_names(source);
  return source;
}

/// The parts of a source that have a fixed size, and the sizes of the others.
struct Outline {
  Format format;
  Dialect dialect;
  bool gzip;
  bool splits_numbers;
  FileStamp stamp;
  std::int64_t rows;
  std::array<std::ptrdiff_t, 5> list_sizes;
};

auto lists_of(Source& source) {
  return std::array{&source.names, &source.heading, &source.units, &source.datasets, &source.remarks};
}

/// All ranks' sources, in rank order.
std::vector<Source> concatenate(const Communicator& comm, std::vector<Source> own) {
  std::vector<Outline> outlines;
  std::vector<std::string> texts;
  for (Source& source : own) {
    Outline outline{source.format,
                    source.dialect,
                    source.coding.gzip,
                    source.coding.splits_numbers,
                    source.stamp,
                    source.rows,
                    {}};
    texts.insert(texts.end(), {source.path, source.coding.encoding, source.description,
                               std::string(source.declared_text.begin(), source.declared_text.end())});
    auto size = outline.list_sizes.begin();
    for (std::vector<std::string>* list : lists_of(source)) {
      *size++ = std::ssize(*list);
      std::ranges::move(*list, std::back_inserter(texts));
    }
    outlines.push_back(outline);
  }
  texts = comm.concatenate(texts);

  std::vector<Source> sources;
  auto text = texts.begin();
  for (const Outline& outline : comm.concatenate(outlines)) {
    Source source{.path = text[0],
                  .format = outline.format,
                  .dialect = outline.dialect,
                  .coding = {outline.gzip, text[1], outline.splits_numbers},
                  .rows = outline.rows,
                  .declared_text = {text[3].begin(), text[3].end()},
                  .description = text[2],
                  .stamp = outline.stamp};
    text += 4;
    auto size = outline.list_sizes.begin();
    for (std::vector<std::string>* list : lists_of(source)) {
      list->assign(text, text + *size);
      text += *size++;
    }
    sources.push_back(std::move(source));
  }
  return sources;
}

/// The files that this rank inspects.
template <class File>
std::span<const File> own_files(const Communicator& comm, std::span<const File> files) {
  const auto start_of = [&](int rank) {
    return files.size() * static_cast<std::size_t>(rank) / static_cast<std::size_t>(comm.size());
  };
  return files.first(start_of(comm.rank() + 1)).subspan(start_of(comm.rank()));
}

void check_unchanged(const Communicator& comm, std::span<const Source> sources) {
  comm.together([&] {
    for (const Source& source : own_files(comm, sources)) {
      if (!stamp_of(source.path).has_content_of(source.stamp)) throw changed_file_error(source.path);
    }
  });
}

}  // namespace

std::vector<Source> inspect_files(const Communicator& comm, const std::vector<std::string>& paths,
                                  const ReadOptions& options) {
  Listing listing;
  comm.together([&] {
    if (comm.is_root()) listing = list_data_files(paths);
  });
  const std::vector<std::string> files = comm.concatenate(listing.files);
  const auto own_paths = own_files<std::string>(comm, files);
  const std::vector<FileStamp> stamps = stamp_before_reading(own_paths);
  std::vector<Source> own;
  comm.together([&] {
    for (std::size_t file = 0; file < own_paths.size(); ++file) {
      const std::string& path = own_paths[file];
      own.push_back(inspect_as_trained(path, options, std::bind_front(inspect_file, path)));
      own.back().stamp = stamps[file];
    }
  });
  std::vector<Source> sources = concatenate(comm, std::move(own));
  sources.front().folder_remarks = comm.concatenate(listing.remarks);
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
  check_unchanged(comm, sources);
}

Error changed_file_error(const std::string& path) {
  return input_error("{} changed while it was being read. Wait until it has been written, or work on a copy.",
                     path);
}

void check_column_count(const std::string& place, std::size_t columns) {
  if (columns <= kMostColumns) return;
  throw input_error(
      "{}: there are more than the limit of {}. If each row is a signal, save the table transposed.", place,
      counted(kMostColumns, "column"));
}

}  // namespace wearcast::io
