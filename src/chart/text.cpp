#include "wearcast/chart/text.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "wearcast/core/names.hpp"
#include "wearcast/core/unicode.hpp"

namespace wearcast::chart {
namespace {

/// Character widths in thousandths of the font's size, from the space to the tilde.
constexpr std::array<short, 95> kWidths{
    278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333,  278, 278, 556, 556, 556,
    556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
    611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667,  611, 722, 667, 944, 667,
    667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278,  556, 556, 222, 222, 500,
    222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500,  500, 334, 260, 334, 584};

constexpr std::string_view kMinus = "−";
constexpr std::string_view kEllipsis = "…";

/// The bytes of the first character, or 0 if it is not UTF-8 or a page must not hold it.
std::size_t printable_size(std::string_view text) {
  const auto [code, size] = first_character(text);
  const bool is_control = (code < ' ' && code != '\n') || (code >= 0x7f && code < 0xa0);
  const bool sets_direction = (code >= 0x202a && code <= 0x202e) || (code >= 0x2066 && code <= 0x2069);
  const bool is_noncharacter = (code & 0xfffe) == 0xfffe;
  return is_control || sets_direction || is_noncharacter ? 0 : size;
}

/// Takes the first character off `text`.
std::string_view next_letter(std::string_view& text) {
  const std::string_view letter = text.substr(0, std::max<std::size_t>(1, printable_size(text)));
  text.remove_prefix(letter.size());
  return letter;
}

double letter_width(std::string_view letter) {
  if (printable_size(letter) == 0) return 1.95;
  if (letter.size() == 1) return kWidths[static_cast<std::size_t>(std::max(letter[0], ' ') - ' ')] / 1000.0;
  return letter == kMinus ? 0.584 : letter.size() == 2 ? 0.72 : letter.size() == 3 ? 1 : 1.3;
}

}  // namespace

std::string escaped(std::string_view text) {
  std::string safe;
  while (!text.empty()) {
    const std::string_view letter = next_letter(text);
    if (printable_size(letter) == 0) {
      safe += fmt::format("\\x{:02x}", static_cast<unsigned char>(letter[0]));
    } else if (const std::size_t special = std::string_view("<>&\"'").find(letter[0]); special < 5) {
      safe += std::array{"&lt;", "&gt;", "&amp;", "&quot;", "&#39;"}[special];
    } else {
      safe += letter;
    }
  }
  return safe;
}

bool is_legible(std::string_view text) {
  while (!text.empty() && text[0] != '\n' && printable_size(text) > 0) next_letter(text);
  return text.empty();
}

double text_width(std::string_view text, double size) {
  double width = 0;
  while (!text.empty()) width += letter_width(next_letter(text));
  return width * size;
}

std::string shortened(std::string_view text, double width, double size) {
  if (text_width(text, size) <= width) return std::string(text);
  std::vector<std::string_view> letters;
  for (std::string_view rest = text; !rest.empty();) letters.push_back(next_letter(rest));
  std::array<std::size_t, 2> kept_bytes{};
  double room = width / size - letter_width(kEllipsis);
  for (std::size_t i = 0; i < letters.size(); ++i) {
    const std::string_view letter = letters[i % 2 == 0 ? i / 2 : letters.size() - 1 - i / 2];
    room -= letter_width(letter);
    if (room < 0) break;
    kept_bytes[i % 2] += letter.size();
  }
  return fmt::format("{}{}{}", text.substr(0, kept_bytes[0]), kEllipsis,
                     text.substr(text.size() - kept_bytes[1]));
}

std::vector<std::string> in_two_lines(std::string_view text, double width) {
  if (text_width(text) <= width) return {std::string(text)};
  std::size_t end = 0;
  for (std::size_t space = text.find(' ');
       space != std::string_view::npos && text_width(text.substr(0, space)) <= width;
       space = text.find(' ', space + 1)) {
    // A unit's bracket or a comma is a better place than a later space.
    const bool is_settled = end > 0 && (text[end - 1] == ',' || text[end + 1] == '(') &&
                            text_width(text.substr(end + 1)) <= width;
    if (!is_settled) end = space;
  }
  if (end == 0) return {shortened(text, width)};
  return {std::string(text.substr(0, end)), shortened(text.substr(end + 1), width)};
}

std::string fixed_text(double value, int decimals) {
  if (!std::isfinite(value)) return "–";
  std::string text = with_thousands(fmt::format("{:.{}f}", std::abs(value), decimals));
  if (value < 0 && text.find_first_not_of("0.") != std::string::npos) text.insert(0, kMinus);
  return text;
}

std::string number_text(double value, int digits, bool keeps_zeros) {
  if (!std::isfinite(value)) return "–";
  const std::string scientific = fmt::format("{:.{}e}", std::abs(value), digits - 1);
  const std::size_t split = scientific.find('e');
  const int exponent = std::stoi(scientific.substr(split + 1));
  const bool is_plain = exponent >= -4 && exponent < 7;
  std::string text = is_plain ? fixed_text(std::abs(value), std::max(0, digits - 1 - exponent))
                              : scientific.substr(0, split);
  if (!keeps_zeros && text.find('.') != std::string::npos) text.erase(text.find_last_not_of('0') + 1);
  if (text.ends_with('.')) text.pop_back();
  if (!is_plain) text += fmt::format("e{}{}", exponent < 0 ? kMinus : "", std::abs(exponent));
  return value < 0 ? std::string(kMinus) + text : text;
}

std::string percent_text(double share) {
  if (!std::isfinite(share)) return "–";
  return number_text(100 * share, share > 0.99 && share < 1 ? 4 : 2) + '%';
}

}  // namespace wearcast::chart
