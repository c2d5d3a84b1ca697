#pragma once

#include <cstdint>
#include <limits>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

using Json = nlohmann::ordered_json;

/// Indented JSON text, with each list of plain values on one line.
std::string to_text(const Json& json);

/// For reading saved files. Each function throws an input error, or the JSON library's, at a wrong value.
namespace saved {

void require(bool holds, std::string_view problem);
const Json& list_at(const Json& json, const char* key, std::optional<std::size_t> size = {});
/// An integer in [least, end). `what` names it in the error.
std::int64_t integer_in(const Json& json, std::int64_t least, std::int64_t end, std::string_view what);
std::int64_t count_of(const Json& json);
/// Null is read as NaN.
double number_or_missing(const Json& json);

/// Empty if the key is absent or null.
std::string optional_text(const Json& json, const char* key);
/// An absent key gives an empty list.
template <class T>
std::vector<T> optional_list(const Json& json, const char* key) {
  return json.contains(key) ? list_at(json, key).get<std::vector<T>>() : std::vector<T>();
}

/// A list of one entry is saved as that entry alone, and `entries_at` gives the list back.
Json one_or_all(Json list);
Json entries_at(const Json& json, const char* key, std::size_t count);

}  // namespace saved
}  // namespace wearcast
