#include "partitions.hpp"

#include <charconv>

namespace wearcast::io {
namespace {

/// 08%3A00 stands for 08:00.
std::string without_percent_codes(std::string_view text) {
  std::string plain;
  for (std::size_t at = 0; at < text.size(); ++at) {
    unsigned char code = 0;
    const char* digits = text.data() + at + 1;
    const bool is_code = text[at] == '%' && at + 2 < text.size() &&
                         std::from_chars(digits, digits + 2, code, 16).ptr == digits + 2;
    plain += is_code ? static_cast<char>(code) : text[at];
    if (is_code) at += 2;
  }
  return plain;
}

}  // namespace

bool is_partition_name(std::string_view folder) {
  const std::size_t equals = folder.find('=');
  return equals != 0 && equals != std::string_view::npos;
}

std::vector<Partition> partitions_of(const std::filesystem::path& file) {
  std::vector<Partition> partitions;
  for (const std::filesystem::path& step : file.lexically_normal().parent_path()) {
    const std::string_view name = step.native();
    if (!is_partition_name(name)) {
      partitions.clear();
      continue;
    }
    const std::string_view value = name.substr(name.find('=') + 1);
    partitions.push_back({without_percent_codes(name.substr(0, name.find('='))),
                          value == "__HIVE_DEFAULT_PARTITION__" ? "" : without_percent_codes(value)});
  }
  return partitions;
}

}  // namespace wearcast::io
