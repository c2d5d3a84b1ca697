#include "wearcast/core/names.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <numeric>

namespace wearcast {
namespace {

bool same_letter(char a, char b) { return lower_letter(a) == lower_letter(b); }

std::size_t edit_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j < row.size(); ++j) {
      const std::size_t replaced = diagonal + (same_letter(letter, b[j - 1]) ? 0 : 1);
      diagonal = row[j];
      row[j] = std::min({replaced, row[j] + 1, row[j - 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), lower_letter);
  return result;
}

std::optional<std::size_t> find_name(std::span<const std::string> names, std::string_view wanted) {
  const auto exact = std::ranges::find(names, wanted);
  if (exact != names.end()) return static_cast<std::size_t>(exact - names.begin());
  const auto alike = [&](const std::string& name) { return std::ranges::equal(name, wanted, same_letter); };
  if (std::ranges::count_if(names, alike) != 1) return std::nullopt;
  return static_cast<std::size_t>(std::ranges::find_if(names, alike) - names.begin());
}

std::string suggestion(std::span<const std::string> names, std::string_view wanted) {
  constexpr std::size_t kLongest = 100;
  const std::string* closest = nullptr;
  std::size_t least = kLongest;
  for (const std::string& name : names) {
    const std::size_t length = std::max(name.size(), wanted.size());
    if (length > kLongest) continue;
    const std::size_t distance = edit_distance(name, wanted);
    if (distance < least && (2 * distance <= length || name.starts_with(wanted))) {
      closest = &name;
      least = distance;
    }
  }
  return closest == nullptr ? "" : fmt::format(" Did you mean \"{}\"?", *closest);
}

std::string list_names(std::span<const std::string> names, std::size_t most) {
  std::string list;
  for (std::size_t i = 0; i < std::min(most, names.size()); ++i) list += (i == 0 ? "" : ", ") + names[i];
  if (names.size() > most) list += fmt::format(" and {} more", names.size() - most);
  return list;
}

std::vector<std::string> split_list(std::string_view text) {
  std::vector<std::string> pieces;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    std::string_view piece = text.substr(start, end - start);
    while (piece.starts_with(' ')) piece.remove_prefix(1);
    while (piece.ends_with(' ')) piece.remove_suffix(1);
    pieces.emplace_back(piece);
    start = end + 1;
  }
  return pieces;
}

std::string printable(std::string_view text) {
  std::string shown;
  for (const char byte : text) {
    const auto code = static_cast<unsigned char>(byte);
    shown +=
        (code < ' ' && byte != '\n') || code == 0x7F ? fmt::format("\\x{:02X}", code) : std::string(1, byte);
  }
  return shown;
}

std::string counted(std::int64_t count, std::string_view noun) {
  std::string digits = std::to_string(count);
  for (std::size_t end = digits.size(); end > 3; end -= 3) digits.insert(end - 3, 1, ',');
  return fmt::format("{} {}{}", digits, noun, count == 1 ? "" : "s");
}

}  // namespace wearcast
