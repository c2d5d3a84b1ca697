#include "wearcast/io/recoder.hpp"

#include <iconv.h>

#include <cerrno>
#include <cstdint>

#include "wearcast/core/error.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::io {

Recoder::Recoder(const std::string& encoding) : descriptor_(iconv_open("UTF-8", encoding.c_str())) {
  if (reinterpret_cast<std::intptr_t>(descriptor_) == -1) {
    throw input_error(
        "There is no encoding {}. Usual ones are windows-1252, latin1, utf-16le and shift-jis, and \"iconv "
        "-l\" lists all.",
        in_quotes(encoding));
  }
}

Recoder::~Recoder() { iconv_close(static_cast<iconv_t>(descriptor_)); }

bool Recoder::convert(std::string_view& bytes, std::string& text) {
  // No encoding turns one byte into more.
  constexpr std::size_t kGrowth = 12;
  std::size_t room = kGrowth * bytes.size();
  text.resize(text.size() + room);
  char* to = text.data() + text.size() - room;
  char* from = const_cast<char*>(bytes.data());
  std::size_t left = bytes.size();
  const bool stopped =
      iconv(static_cast<iconv_t>(descriptor_), &from, &left, &to, &room) == static_cast<std::size_t>(-1);
  const bool failed = stopped && errno != EINVAL;
  bytes.remove_prefix(bytes.size() - left);
  text.resize(text.size() - room);
  return !failed;
}

}  // namespace wearcast::io
