#include "json_text.hpp"

#include <fmt/compile.h>

#include <array>

#include "wearcast/io/cells.hpp"

namespace wearcast::stream {

void append_string(std::string& json, std::string_view text) {
  const bool is_utf8 = io::is_valid_text(text);
  json += '"';
  for (const char letter : text) {
    const auto code = static_cast<unsigned char>(letter);
    if (code < ' ' || code == 0x7F || (code > 0x7F && !is_utf8)) {
      json += fmt::format("\\u{:04x}", code);
      continue;
    }
    if (letter == '"' || letter == '\\') json += '\\';
    json += letter;
  }
  json += '"';
}

void append_number(std::string& json, double value) {
  if (!std::isfinite(value)) {
    json += "null";
    return;
  }
  std::array<char, 32> digits{};
  json.append(digits.data(), fmt::format_to(digits.data(), FMT_COMPILE("{}"), value + 0.0));
}

void append_value(std::string& json, const Column& column, double value) {
  if (is_missing(value) || !(column.is_text || column.time)) return append_number(json, value);
  append_string(json, column.spell(value));
}

std::string member_start(std::string_view name) {
  std::string json;
  append_string(json, name);
  return json + ':';
}

}  // namespace wearcast::stream
