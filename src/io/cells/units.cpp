#include "wearcast/io/units.hpp"

#include <algorithm>

#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::io {
namespace {

constexpr std::string_view kPrefixes[] = {"", "k", "m", "u", "\u00b5", "\u03bc", "c", "n", "g"};
constexpr std::string_view kMetric[] = {"m",  "g",  "s", "a", "v",  "w",   "n",  "nm",
                                        "hz", "pa", "j", "l", "wh", "ohm", "bar"};
constexpr std::string_view kOthers[] = {
    "sec",    "secs",    "seconds", "min",     "minutes", "h",    "hr",     "hours",  "d",
    "days",   "rpm",     "rev",     "u",       "tooth",   "rad",  "deg",    "\u00b0", "k",
    "c",      "degc",    "degf",    "\u00b0c", "\u00b0f", "%",    "db",     "in",     "inch",
    "ft",     "lbf",     "psi",     "ipm",     "sfm",     "hrc",  "cycles", "count",  "counts",
    "micron", "microns", "volt",    "volts",   "amp",     "amps", "newton"};

bool is_simple_unit(std::string_view text) {
  for (const std::string_view power : {"^2", "^3", "^-1", "-1", "2", "3", "\u00b2", "\u00b3"}) {
    if (text.ends_with(power)) text.remove_suffix(power.size());
  }
  const auto is_metric = [&](std::string_view prefix) {
    return text.starts_with(prefix) && std::ranges::count(kMetric, text.substr(prefix.size())) > 0;
  };
  return std::ranges::count(kOthers, text) > 0 || std::ranges::any_of(kPrefixes, is_metric);
}

}  // namespace

bool is_unit(std::string_view text) {
  constexpr std::size_t kLongest = 24;
  if (text.size() > kLongest) return false;
  const std::string lower = lower_case(text.starts_with("1/") ? text.substr(2) : text);
  for (std::size_t start = 0; start <= lower.size();) {
    const std::size_t end = std::min(lower.find_first_of("/* ", start), lower.size());
    if (!is_simple_unit(std::string_view(lower).substr(start, end - start))) return false;
    start = end + 1;
  }
  return true;
}

bool is_same_unit(std::string_view one, std::string_view other) {
  const auto plain = [](std::string_view unit) {
    const bool is_micro = unit.starts_with("\u00b5") || unit.starts_with("\u03bc");
    return is_micro ? 'u' + lower_case(unit.substr(2)) : lower_case(unit);
  };
  return plain(one) == plain(other);
}

std::string_view without_brackets(std::string_view text) {
  const bool bracketed =
      (text.starts_with('[') && text.ends_with(']')) || (text.starts_with('(') && text.ends_with(')'));
  return bracketed ? text.substr(1, text.size() - 2) : text;
}

bool is_dashes(const std::string& cell) { return cell.find_first_not_of("-=") == std::string::npos; }

std::size_t extent(std::span<const std::string> cells) {
  std::size_t count = cells.size();
  while (count > 0 && cells[count - 1].empty()) --count;
  return count;
}

bool has_only_words(std::span<const std::string> cells) {
  return std::ranges::none_of(cells, [](const std::string& cell) {
    return parse_cell(cell, Decimal::unsettled).type == CellType::number;
  });
}

bool has_mostly_units(std::span<const std::string> cells) {
  const auto is_a_unit = [](const std::string& cell) {
    return without_brackets(cell) != cell || is_unit(cell);
  };
  return 2 * static_cast<std::size_t>(std::ranges::count_if(cells, is_a_unit)) > extent(cells);
}

}  // namespace wearcast::io
