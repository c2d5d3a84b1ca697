#include "io/source.hpp"

#include <array>
#include <set>

#include "io/input_file.hpp"
#include "io/listing.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {
namespace {

using namespace std::string_view_literals;

struct ForeignFormat {
  std::string_view signature;
  std::string_view advice;
};

constexpr std::array<ForeignFormat, 6> kForeignFormats{{
    {"\x1F\x8B", "is compressed with gzip. Unpack it first"},
    {"\xFF\xFE", "is UTF-16 text. Save it as UTF-8"},
    {"\xFE\xFF", "is UTF-16 text. Save it as UTF-8"},
    {"PK\x03\x04", "is an Excel workbook or a zip archive. Save the table as CSV"},
    {"\xD0\xCF\x11\xE0", "is an Excel workbook. Save the table as CSV"},
    {"PAR1\x15", "is a Parquet file. Save the table as CSV or HDF5"},
}};

bool has_hdf5_signature(std::string_view head) {
  // It may follow a block of the writer's own, as in MATLAB's files.
  for (std::size_t at = 0; at < head.size(); at = at == 0 ? 512 : 2 * at) {
    if (head.substr(at).starts_with("\x89HDF\r\n\x1A\n")) return true;
  }
  return false;
}

Source inspect_by_format(const std::string& path, std::int64_t skip) {
  std::string head(8192, '\0');
  head.resize(InputFile(path).read(head));
  if (head.empty()) throw input_error("{} is empty.", path);
  if (has_hdf5_signature(head) || has_hdf5_extension(path)) return inspect_hdf5(path);
  for (const auto& [signature, advice] : kForeignFormats) {
    if (head.starts_with(signature)) throw input_error("{} {}.", path, advice);
  }
  if (head.find('\0') != std::string::npos) {
    throw input_error("{} has zero bytes in it, so it is binary, UTF-16 or damaged. Save it as UTF-8 CSV.",
                      path);
  }
  constexpr auto kByteOrderMark = "\xEF\xBB\xBF"sv;
  return inspect_text(path, head.starts_with(kByteOrderMark) ? std::ssize(kByteOrderMark) : 0, skip);
}

}  // namespace

Source inspect_file(const std::string& path, std::int64_t skip) {
  Source source = inspect_by_format(path, skip);
  const std::string place =
      source.format == Format::text ? fmt::format("{}, line {}", path, source.dialect.first_line - 1) : path;
  std::set<std::string_view> seen;
  for (std::size_t position = 0; position < source.names.size(); ++position) {
    std::string& name = source.names[position];
    if (name.empty()) name = fmt::format("V{}", position + 1);
    if (!is_valid_text(name)) {
      throw input_error("{}: the column name {} is not UTF-8. Save the file as UTF-8.", place,
                        in_quotes(name));
    }
    if (!seen.insert(name).second) {
      throw input_error("{}: two columns are named {}. Rename one of them.", place, in_quotes(name));
    }
  }
  return source;
}

}  // namespace wearcast::io
