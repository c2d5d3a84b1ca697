#pragma once

#include <string>
#include <string_view>

namespace wearcast::io {

/// Turns text of another encoding into UTF-8.
class Recoder {
 public:
  /// Throws an input error if iconv does not know the name.
  explicit Recoder(const std::string& encoding);
  Recoder(const Recoder&) = delete;
  Recoder& operator=(const Recoder&) = delete;
  ~Recoder();

  /// Moves whole characters from `bytes` to the end of `text`. Returns false at bytes that are no character.
  bool convert(std::string_view& bytes, std::string& text);

 private:
  /// An `iconv_t`.
  void* descriptor_;
};

}  // namespace wearcast::io
