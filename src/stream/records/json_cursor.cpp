#include "records/json_cursor.hpp"

#include <utf8proc.h>

#include <array>
#include <charconv>

#include "wearcast/core/error.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::stream {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

bool is_control(char letter) { return static_cast<unsigned char>(letter) < ' '; }

}  // namespace

void JsonCursor::refuse() const {
  if (next_ >= text_.size())
    throw input_error("The JSON is cut short. Each record must be one whole object.");
  throw input_error("The record stops being one JSON object at byte {}: {}.", next_ + 1,
                    io::in_quotes(text_.substr(next_, 20)));
}

void JsonCursor::expect_end() {
  peek();
  if (next_ < text_.size()) refuse();
}

std::string_view JsonCursor::take_string() {
  expect('"');
  unescaped_.clear();
  for (std::size_t first = next_;;) {
    skip_while([](char letter) { return letter != '"' && letter != '\\' && !is_control(letter); });
    if (next_ == text_.size() || is_control(text_[next_])) refuse();
    const char letter = text_[next_++];
    const std::string_view plain = text_.substr(first, next_ - 1 - first);
    if (letter == '"') return unescaped_.empty() ? plain : unescaped_.append(plain);
    unescaped_ += plain;
    take_escape();
    first = next_;
  }
}

void JsonCursor::take_escape() {
  constexpr std::string_view kLetters = "\"\\/bfnrt";
  constexpr std::string_view kMeanings = "\"\\/\b\f\n\r\t";
  if (skip_one_of(kLetters)) {
    unescaped_ += kMeanings[kLetters.find(text_[next_ - 1])];
    return;
  }
  char32_t code = take_code_unit();
  if (code >= 0xD800 && code < 0xDC00) {
    if (!skip_one_of("\\")) refuse();
    const char32_t low = take_code_unit();
    if (low < 0xDC00 || low > 0xDFFF) refuse();
    code = 0x10000 + ((code - 0xD800) << 10) + (low - 0xDC00);
  }
  std::array<utf8proc_uint8_t, 4> utf8{};
  unescaped_.append(utf8.begin(),
                    utf8.begin() + utf8proc_encode_char(static_cast<std::int32_t>(code), utf8.data()));
}

char32_t JsonCursor::take_code_unit() {
  if (!skip_one_of("u") || text_.size() - next_ < 4) refuse();
  unsigned code = 0;
  const char* first = text_.data() + next_;
  if (std::from_chars(first, first + 4, code, 16).ptr != first + 4) refuse();
  next_ += 4;
  return code;
}

bool JsonCursor::skip_one_of(std::string_view letters) {
  for (const char letter : letters) {
    if (next_ < text_.size() && text_[next_] == letter) return ++next_ > 0;
  }
  return false;
}

bool JsonCursor::skip_digits() {
  const std::size_t first = next_;
  skip_while(is_digit);
  return next_ > first;
}

bool JsonCursor::skip_number() {
  skip_one_of("-");
  if (!skip_one_of("0") && !skip_digits()) return false;
  if (skip_one_of(".") && !skip_digits()) return false;
  if (!skip_one_of("eE")) return true;
  skip_one_of("+-");
  return skip_digits();
}

std::string_view JsonCursor::take_word() {
  const bool starts_with_digit = is_digit(peek());
  const std::size_t first = next_;
  if (!starts_with_digit) {
    for (const std::string_view word : {"null", "true", "false", "NaN", "Infinity", "-Infinity"}) {
      if (!text_.substr(first).starts_with(word)) continue;
      next_ += word.size();
      return word;
    }
  }
  if (!skip_number()) refuse();
  return text_.substr(first, next_ - first);
}

void JsonCursor::skip_value(int depth) {
  const char first = peek();
  if (first != '{' && first != '[') {
    first == '"' ? take_string() : take_word();
    return;
  }
  if (depth == kDeepestJson) throw input_error("The JSON is nested more than {} deep.", kDeepestJson);
  const char closing = first == '{' ? '}' : ']';
  ++next_;
  if (take(closing)) return;
  do {
    if (first == '{') {
      take_string();
      expect(':');
    }
    skip_value(depth + 1);
  } while (take(','));
  expect(closing);
}

}  // namespace wearcast::stream
