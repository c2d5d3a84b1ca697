#include "wearcast/core/json.hpp"

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

/// Paths and command lines need not be UTF-8.
std::string on_one_line(const Json& json) {
  return json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void write_indented(const Json& json, std::size_t depth, std::string& text) {
  if (!json.is_structured() || json.empty() || (json.is_array() && json.front().is_primitive())) {
    text += on_one_line(json);
    return;
  }
  text += json.is_array() ? '[' : '{';
  for (auto entry = json.begin(); entry != json.end(); ++entry) {
    text += entry == json.begin() ? "\n" : ",\n";
    text.append(2 * (depth + 1), ' ');
    if (json.is_object()) text += on_one_line(entry.key()) + ": ";
    write_indented(*entry, depth + 1, text);
  }
  text += '\n';
  text.append(2 * depth, ' ');
  text += json.is_array() ? ']' : '}';
}

}  // namespace

std::string to_text(const Json& json) {
  std::string text;
  write_indented(json, 0, text);
  text += '\n';
  return text;
}

namespace saved {

void require(bool holds, std::string_view problem) {
  if (!holds) throw input_error("{}", problem);
}

const Json& list_at(const Json& json, const char* key, std::optional<std::size_t> size) {
  const Json& list = json.at(key);
  if (!list.is_array() || (size && list.size() != *size))
    throw input_error("\"{}\" is not a list of the right length", key);
  return list;
}

std::int64_t integer_in(const Json& json, std::int64_t least, std::int64_t end, std::string_view what) {
  if (!json.is_number_integer() || json.get<std::int64_t>() < least || json.get<std::int64_t>() >= end)
    throw input_error("{} is out of range", what);
  return json.get<std::int64_t>();
}

std::int64_t count_of(const Json& json) {
  return integer_in(json, 0, std::numeric_limits<std::int64_t>::max(), "a count");
}

double number_or_missing(const Json& json) {
  return json.is_null() ? std::numeric_limits<double>::quiet_NaN() : json.get<double>();
}

std::string optional_text(const Json& json, const char* key) {
  return json.value(key, Json()).is_null() ? "" : json[key].get<std::string>();
}

Json one_or_all(Json list) { return list.size() == 1 ? std::move(list[0]) : std::move(list); }

Json entries_at(const Json& json, const char* key, std::size_t count) {
  return count == 1 ? Json::array({json.at(key)}) : list_at(json, key, count);
}

}  // namespace saved
}  // namespace wearcast
