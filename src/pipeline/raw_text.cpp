#include "pipeline/raw_text.hpp"

#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

constexpr const char* kMarker = "latin1_texts";

template <class Visit>
void for_each_text(Json& json, const Visit& visit) {
  if (json.is_string()) visit(json.get_ref<std::string&>());
  if (!json.is_structured()) return;
  for (Json& member : json) for_each_text(member, visit);
}

bool is_utf8(const std::string& text) {
  const Json json = text;
  return json.dump(-1, ' ', false, Json::error_handler_t::ignore) ==
         json.dump(-1, ' ', false, Json::error_handler_t::replace);
}

void widen(std::string& text) {
  std::string wide;
  for (const char character : text) {
    const auto byte = static_cast<unsigned char>(character);
    if (byte >= 0x80) wide += static_cast<char>(0xc0 | (byte >> 6));
    wide += static_cast<char>(byte & (byte >= 0x80 ? 0xbf : 0xff));
  }
  text = std::move(wide);
}

/// The parser has checked that `text` is UTF-8.
void narrow(std::string& text) {
  std::string bytes;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const auto lead = static_cast<unsigned char>(text[i]);
    if (lead > 0xc3) throw input_error("a text is not Latin-1");
    bytes += lead < 0x80 ? text[i] : static_cast<char>((lead << 6) | (text[i + 1] & 0x3f));
    if (lead >= 0x80) ++i;
  }
  text = std::move(bytes);
}

}  // namespace

void widen_raw_text(Json& model) {
  bool all_utf8 = true;
  for_each_text(model, [&](const std::string& text) { all_utf8 = all_utf8 && is_utf8(text); });
  if (all_utf8) return;
  for_each_text(model, widen);
  model[kMarker] = true;
}

void restore_raw_text(Json& model) {
  if (model.value(kMarker, false)) for_each_text(model, narrow);
}

}  // namespace wearcast
