#include "formats.hpp"

#include <algorithm>
#include <ranges>

#include "hdf5/format.hpp"
#include "libsvm/format.hpp"
#include "lvm/format.hpp"
#include "mat/format.hpp"
#include "mtconnect/format.hpp"
#include "npy/format.hpp"
#include "parquet/format.hpp"
#include "text/format.hpp"
#include "wearcast/core/names.hpp"
#include "xlsx/format.hpp"

namespace wearcast::io {
namespace {

/// The first bytes of formats that are not read, and the end of the message about them.
constexpr std::pair<std::string_view, std::string_view> kForeignFormats[] = {
    {"\xD0\xCF\x11\xE0",
     "is an Excel workbook in the older .xls format, or has a password. Save it as .xlsx without one"},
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

/// The files of MATLAB 4 have no signature, so this goes by the name, after all other formats.
bool refuse_old_mat(FileStart& file) {
  if (extension_of(file.path) != ".mat") return false;
  throw input_error("{} is damaged, or in the format of MATLAB 4. Save it with the option '-v7'.", file.path);
}

constexpr Format kFormats[] = {
    {.recognizes = refuse_foreign},
    {.name = "Parquet",
     .extensions = ".parquet",
     .folder_priority = 1,
     .needs_seeking = true,
#ifdef WEARCAST_PARQUET
     .recognizes = is_parquet,
     .inspect = inspect_parquet,
     .read = read_parquet,
     .output_extensions = ".parquet",
     .write = write_parquet},
#else
     .unavailable =
         "this wearcast was built without Apache Arrow. Build it with conda-forge's libparquet, as "
         "\"Parquet\" in docs/installing.md shows, or use CSV or HDF5",
     .recognizes = is_parquet,
     .output_extensions = ".parquet"},
#endif
    {.name = "a NumPy array",
     .extensions = ".npy",
     .folder_priority = 2,
     .needs_seeking = true,
     .recognizes = is_npy,
     .inspect = inspect_npy,
     .read = read_npy},
    {.name = "a workbook",
     .extensions = ".xlsx, .xlsm",
     .folder_priority = 4,
     .needs_seeking = true,
     .recognizes = is_zip_archive,
     .inspect = inspect_xlsx,
     .count_rows = count_xlsx_rows,
     .read = read_xlsx},
    {.name = "a MATLAB file",
     .extensions = ".mat",
     .needs_seeking = true,
     .needs_lock = true,
     .recognizes = is_mat,
     .inspect = inspect_mat,
     .read = read_mat},
    {.name = "HDF5",
     .extensions = ".h5, .hdf5, .hdf",
     .needs_seeking = true,
     .needs_lock = true,
     .recognizes = is_hdf5,
     .inspect = inspect_hdf5,
     .read = read_hdf5,
     .output_extensions = ".h5, .hdf5",
     .write = write_hdf5,
     .holds_record = true},
    {.name = "a LabVIEW measurement file",
     .extensions = ".lvm",
     .folder_priority = 3,
     .recognizes = is_lvm,
     .inspect = inspect_lvm,
     .count_rows = count_lvm_rows,
     .read = read_lvm},
    {.name = "an MTConnect adapter's log",
     .recognizes = is_adapter_log,
     .inspect = inspect_adapter_log,
     .count_rows = count_adapter_readings,
     .read = read_adapter_log},
    {.name = "LIBSVM",
     .extensions = ".libsvm, .svm",
     .recognizes = is_libsvm,
     .inspect = inspect_libsvm,
     .complete_names = name_libsvm_features,
     .read = read_libsvm,
     .has_lines = true},
    {.name = "text",
     .extensions = ".csv, .tsv, .txt, .dat",
     .recognizes = is_text_file,
     .inspect = inspect_delimited,
     .read = read_delimited,
     .has_lines = true,
     .is_delimited = true,
     .output_extensions = ".csv",
     .write = write_csv},
    {.recognizes = refuse_old_mat},
};

}  // namespace

std::span<const Format> formats() { return kFormats; }

std::unique_lock<std::mutex> lock_of(const Format& format) {
  static std::mutex mutex;
  return format.needs_lock ? std::unique_lock(mutex) : std::unique_lock<std::mutex>();
}

void check_available(const Format& format, const std::string& path) {
  if (!format.unavailable.empty())
    throw input_error("{} is {}, and {}.", path, format.name, format.unavailable);
}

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
