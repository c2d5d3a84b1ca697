#include "model_file/model_checksum.hpp"

#include <algorithm>
#include <boost/crc.hpp>
#include <cmath>

#include "wearcast/core/format.hpp"

namespace wearcast {
namespace {

void add(const Json& json, boost::crc_32_type& crc) {
  const auto add_text = [&](std::string_view text) { crc.process_bytes(text.data(), text.size()); };
  if (json.is_object()) {
    std::vector<std::pair<std::string, const Json*>> members;
    for (const auto& entry : json.items()) members.emplace_back(entry.key(), &entry.value());
    std::ranges::sort(members);
    add_text("{");
    for (const auto& [key, value] : members) {
      if (key == "checksum") continue;
      add(key, crc);
      add(*value, crc);
    }
    add_text("}");
  } else if (json.is_array()) {
    add_text("[");
    for (const Json& element : json) add(element, crc);
    add_text("]");
  } else if (json.is_number() && std::isfinite(json.get<double>())) {
    const double number = json.get<double>() + 0.0;
    crc.process_bytes(&number, sizeof number);
  } else {
    // As it is written: null for a number that is not finite, and text with invalid bytes replaced.
    add_text(json.dump(-1, ' ', false, Json::error_handler_t::replace));
  }
}

}  // namespace

std::string model_checksum(const Json& model) {
  boost::crc_32_type crc;
  add(model, crc);
  return fmt::format("{:08x}", crc.checksum());
}

}  // namespace wearcast
