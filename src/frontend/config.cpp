// Not Boost's reader, which cuts a value at any # and knows no line numbers.
#include "wearcast/frontend/config.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <charconv>
#include <sstream>

#include "wearcast/chart/text.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::frontend {
namespace {

/// A comment starts at a # that follows a space and stands outside quotes.
std::string without_comment(const std::string& line) {
  char quote = 0;
  for (std::size_t i = 0; i < line.size(); ++i) {
    const char before = i == 0 ? ' ' : line[i - 1];
    const bool starts_word = before == ' ' || before == '\t';
    if (quote != 0) {
      quote = line[i] == quote ? '\0' : quote;
    } else if (line[i] == '`' || ((line[i] == '"' || line[i] == '\'') && (starts_word || before == '='))) {
      quote = line[i];
    } else if (line[i] == '#' && starts_word) {
      return line.substr(0, i);
    }
  }
  return line;
}

std::string unquoted(const std::string& value) {
  const bool quoted =
      value.size() > 1 && value.front() == value.back() && (value[0] == '"' || value[0] == '\'');
  return quoted ? value.substr(1, value.size() - 2) : value;
}

/// Turns each % and two hexadecimal digits into that byte.
std::string decoded(const std::string& value) {
  std::string bytes;
  for (std::size_t i = 0; i < value.size(); ++i) {
    const char* digits = value.data() + i + 1;
    unsigned char byte = 0;
    const bool is_code = value[i] == '%' && i + 2 < value.size() &&
                         std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    bytes += is_code ? static_cast<char>(byte) : value[i];
    i += is_code ? 2 : 0;
  }
  return bytes;
}

}  // namespace

std::vector<Setting> parse_config(std::string text, const std::string& path) {
  if (text.find('\0') != std::string::npos)
    throw input_error("{} is not UTF-8 text. Save it as UTF-8.", path);
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::vector<Setting> settings;
  std::istringstream lines(text);
  std::string line;
  for (std::size_t number = 1; std::getline(lines, line); ++number) {
    if (boost::trim_copy(line).find('\r') != std::string::npos) {
      throw input_error("{}: its lines end in CR alone. Save it with LF or CRLF.", path);
    }
    line = boost::trim_copy(without_comment(line));
    if (line.empty() || line.starts_with(';')) continue;
    const std::size_t equals = line.find('=');
    const bool is_encoded = equals != std::string::npos && equals > 0 && line[equals - 1] == '%';
    std::string name = lower_case(boost::trim_copy(line.substr(0, is_encoded ? equals - 1 : equals)));
    name.erase(0, name.find_first_not_of('-'));
    std::ranges::replace(name, '_', '-');
    if (name.empty() || name.size() > 40 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
      throw input_error("{}, line {}: expected NAME = VALUE{}.", path, number,
                        line.starts_with('[') ? "; there are no sections" : "");
    }
    Setting& setting = settings.emplace_back(Setting{.name = name, .line = number});
    if (equals == std::string::npos) continue;
    const std::string value = unquoted(boost::trim_copy(line.substr(equals + 1)));
    setting.value = is_encoded ? decoded(value) : value;
  }
  return settings;
}

std::string config_line(const std::string& name, const std::string& value) {
  for (const char* quote : {"", "'", "\""}) {
    const std::string line = fmt::format("{0} = {1}{2}{1}\n", name, quote, value);
    if (chart::is_legible(value) && parse_config(line, "").front().value == value) return line;
  }
  std::string line = name + " %= ";
  for (const char letter : value) {
    const auto byte = static_cast<unsigned char>(letter);
    line += byte > ' ' && byte < 0x7f && std::string_view("%#'\"").find(letter) == std::string::npos
                ? std::string(1, letter)
                : fmt::format("%{:02X}", byte);
  }
  return line + '\n';
}

std::string switch_value(const Setting& setting) {
  const std::vector<std::string> spellings{"true", "false", "yes", "no", "on", "off", "1", "0"};
  const std::string value = setting.value.value_or("true");
  const auto position = find_name(spellings, value);
  if (!position) throw input_error("{} must be true or false, not \"{}\".", setting.name, value);
  return spellings[*position % 2];
}

}  // namespace wearcast::frontend
