// Not Boost's reader, which cuts a value at any # and knows no line numbers.
#include "cli/config.hpp"

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <sstream>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::cli {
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
    std::string name = lower_case(boost::trim_copy(line.substr(0, equals)));
    name.erase(0, name.find_first_not_of('-'));
    std::ranges::replace(name, '_', '-');
    if (name.empty() || name.size() > 40 ||
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-") != std::string::npos) {
      throw input_error("{}, line {}: expected NAME = VALUE{}.", path, number,
                        line.starts_with('[') ? "; there are no sections" : "");
    }
    Setting& setting = settings.emplace_back(Setting{.name = name, .line = number});
    if (equals != std::string::npos) setting.value = unquoted(boost::trim_copy(line.substr(equals + 1)));
  }
  return settings;
}

std::string switch_value(const Setting& setting) {
  const std::vector<std::string> spellings{"true", "false", "yes", "no", "on", "off", "1", "0"};
  const std::string value = setting.value.value_or("true");
  const auto position = find_name(spellings, value);
  if (!position) throw input_error("{} must be true or false, not \"{}\".", setting.name, value);
  return spellings[*position % 2];
}

}  // namespace wearcast::cli
