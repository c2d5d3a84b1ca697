#include "formats.hpp"

#include <algorithm>
#include <ranges>

#include "hdf5/format.hpp"
#include "libsvm/format.hpp"
#include "text/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// The first bytes of formats that are not read, and the end of the message about them.
constexpr std::pair<std::string_view, std::string_view> kForeignFormats[] = {
    {"PK\x03\x04", "is an Excel workbook or a zip archive. Save the table as CSV"},
    {"\xD0\xCF\x11\xE0", "is an Excel workbook. Save the table as CSV"},
    {"PAR1\x15", "is a Parquet file. Save the table as CSV or HDF5"},
    {"MATLAB 5.0 MAT-file", "is in MATLAB's older format. Save it with the option '-v7.3'"},
    {"BZh91AY", "is compressed with bzip2. Unpack it, or use gzip"},
    {"\xFD\x37zXZ", "is compressed with xz. Unpack it, or use gzip"},
    {"\x28\xB5\x2F\xFD", "is compressed with zstd. Unpack it, or use gzip"},
    {"\x1F\x8B", "is compressed twice. Unpack it"},
};

/// Recognises no file. It throws for those that users could convert.
bool refuse_foreign(FileStart& file) {
  for (const auto& [signature, advice] : kForeignFormats) {
    if (file.bytes.starts_with(signature)) throw input_error("{} {}.", file.path, advice);
  }
  return false;
}

/// A new binary format goes first, ahead of the refusal of its files.
constexpr Format kFormats[] = {
    {.recognizes = refuse_foreign},
    {.extensions = ".h5, .hdf5, .hdf, .mat",
     .recognizes = is_hdf5,
     .inspect = inspect_hdf5,
     .read = read_hdf5,
     .output_extensions = ".h5, .hdf5",
     .write = write_hdf5},
    {.extensions = ".libsvm, .svm",
     .recognizes = is_libsvm,
     .inspect = inspect_libsvm,
     .complete_names = name_libsvm_features,
     .read = read_libsvm,
     .has_lines = true},
    {.extensions = ".csv, .tsv, .txt, .dat",
     .recognizes = is_text_file,
     .inspect = inspect_delimited,
     .read = read_delimited,
     .has_lines = true,
     .is_delimited = true,
     .output_extensions = ".csv",
     .write = write_csv},
};

}  // namespace

std::span<const Format> formats() { return kFormats; }

const Format* format_by_extension(const std::filesystem::path& path, std::string_view Format::*list) {
  for (const Format& format : kFormats) {
    if (path.has_extension() && std::ranges::count(split_list(format.*list), extension_of(path)) > 0)
      return &format;
  }
  return nullptr;
}

std::string extension_of(const std::filesystem::path& path) { return lower_case(path.extension().string()); }

std::string list_extensions(std::string_view Format::*list, std::size_t most_each) {
  std::string text;
  for (const Format& format : std::views::reverse(kFormats)) {
    const std::vector<std::string> own = split_list(format.*list);
    for (std::size_t i = 0; i < std::min(most_each, own.size()) && !own[i].empty(); ++i)
      text += ", " + own[i];
  }
  return text.replace(text.rfind(','), 1, " or").substr(2);
}

}  // namespace wearcast::io
