// The codes are those of Python's pickletools.

#include "hdf5/pickle.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <optional>
#include <unordered_map>

#include "wearcast/core/format.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {
namespace {

template <class Number>
Number number_in(std::string_view text, int base = 10) {
  Number number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number, base);
  return number;
}

/// Latin-1, with \uXXXX and \UXXXXXXXX for other characters.
std::string unescape(std::string_view text) {
  std::u32string codes;
  while (!text.empty()) {
    const std::size_t digits = text.starts_with("\\u") ? 4 : text.starts_with("\\U") ? 8 : 0;
    codes += static_cast<char32_t>(digits == 0 ? static_cast<unsigned char>(text[0])
                                               : number_in<std::uint32_t>(text.substr(2, digits), 16));
    text.remove_prefix(digits == 0 ? 1 : std::min(2 + digits, text.size()));
  }
  std::string_view bytes(reinterpret_cast<const char*>(codes.data()), sizeof(char32_t) * codes.size());
  std::string plain;
  Recoder("WCHAR_T").convert(bytes, plain);
  return plain;
}

class Scanner {
 public:
  explicit Scanner(std::string_view bytes) : rest_(bytes) {}

  Pickle run() && {
    while (!rest_.empty() && rest_[0] != '.') {
      if (!step(take(1)[0])) return std::move(found_);
    }
    found_.is_plain = rest_ == "." && !has_objects_;
    return std::move(found_);
  }

 private:
  /// Returns whether the code is known.
  bool step(char code) {
    switch (code) {
      case 'V':
        return add(unescape(take_line()));
      case '\x8C':
        return add(std::string(take(take_unsigned(1))));
      case 'X':
        return add(std::string(take(take_unsigned(4))));
      case 'I':
      case 'F':
        return add(std::string(take_line()));
      case 'K':
        return add(std::to_string(take_unsigned(1)));
      case 'M':
        return add(std::to_string(take_unsigned(2)));
      case 'J':
        return add(std::to_string(static_cast<std::int32_t>(take_unsigned(4))));
      case 'G':
        return add(fmt::format("{}", std::bit_cast<double>(__builtin_bswap64(take_unsigned(8)))));
      case 'N':
        return add("");
      case '\x88':
        return add("True");
      case '\x89':
        return add("False");
      case 'p':
        return remember(number_in<std::uint64_t>(take_line()));
      case 'q':
        return remember(take_unsigned(1));
      case 'r':
        return remember(take_unsigned(4));
      case '\x94':
        return remember(memo_.size());
      case 'g':
        return recall(number_in<std::uint64_t>(take_line()));
      case 'h':
        return recall(take_unsigned(1));
      case 'j':
        return recall(take_unsigned(4));
      case '\x95':
        return take(8).size() == 8;
      default:
        return pass_over(code);
    }
  }

  /// Codes that give no item.
  bool pass_over(char code) {
    top_.reset();
    if (code == ']' && !in_list_) found_.before_list = found_.items.size();
    in_list_ = in_list_ || code == ']';
    if (code == '\x80') take(1);
    if (code == 'C') take(take_unsigned(1));
    if (code == 'c') {
      take_line();
      found_.classes.push_back({std::string(take_line()), found_.items.size()});
    }
    const bool is_object = std::string_view("RCc\x93\x81}").find(code) != std::string_view::npos;
    has_objects_ = has_objects_ || (in_list_ && is_object);
    return is_object || std::string_view("\x80]()ladsteub\x85\x86\x87").find(code) != std::string_view::npos;
  }

  bool add(std::string text) {
    top_ = static_cast<std::uint32_t>(found_.texts.size());
    found_.texts.push_back(std::move(text));
    found_.items.push_back(*top_);
    return true;
  }
  bool remember(std::uint64_t key) {
    memo_[key] = top_;
    return true;
  }
  bool recall(std::uint64_t key) {
    const auto entry = memo_.find(key);
    if (entry == memo_.end()) return false;
    top_ = entry->second;
    if (top_) found_.items.push_back(*top_);
    has_objects_ = has_objects_ || (in_list_ && !top_);
    return true;
  }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }
  std::string_view take_line() {
    const std::string_view line = take(rest_.find('\n'));
    take(1);
    return line;
  }
  std::uint64_t take_unsigned(std::size_t count) {
    const std::string_view bytes = take(count);
    std::uint64_t value = 0;
    for (std::size_t at = bytes.size(); at-- > 0;) value = value << 8 | static_cast<unsigned char>(bytes[at]);
    return value;
  }

  std::string_view rest_;
  Pickle found_;
  /// The text on top of Python's stack, if that is one.
  std::optional<std::uint32_t> top_;
  std::unordered_map<std::uint64_t, std::optional<std::uint32_t>> memo_;
  bool in_list_ = false;
  bool has_objects_ = false;
};

}  // namespace

Pickle scan_pickle(std::string_view bytes) { return Scanner(bytes).run(); }

}  // namespace wearcast::io
