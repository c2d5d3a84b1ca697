#include "intervals.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "formula/syntax.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/variable.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

bool lists_breaks(const Expression& call) {
  return call.is_call("cut") && constants_of(*call.argument("breaks")).size() > 1;
}

std::vector<double> listed_breaks(const Expression& call) {
  std::vector<double> breaks = constants_of(*call.argument("breaks"));
  std::ranges::sort(breaks);
  if (std::ranges::adjacent_find(breaks) != breaks.end() || breaks.size() > kMostIntervals + 1) {
    throw input_error("The breaks of {} must all differ, and make at most {}.", call.to_string(),
                      counted(kMostIntervals, "interval"));
  }
  return breaks;
}

/// As in R, the outer breaks lie a thousandth of the range beyond it.
std::vector<double> even_breaks(const Moments& seen, std::size_t count) {
  const double range = seen.maximum - seen.minimum;
  const double margin = (range > 0 ? range : std::max(1.0, std::abs(seen.minimum))) / 1000;
  std::vector<double> breaks{seen.minimum - margin};
  for (std::size_t i = 1; i < count; ++i)
    breaks.push_back(seen.minimum + range / static_cast<double>(count) * static_cast<double>(i));
  breaks.push_back(seen.maximum + margin);
  return breaks;
}

std::vector<double> quantile_breaks(const Communicator& comm, std::span<const double> values,
                                    const RowMask& rows, std::size_t count) {
  std::vector<double> probabilities;
  for (std::size_t i = 1; i < count; ++i)
    probabilities.push_back(static_cast<double>(i) / static_cast<double>(count));
  std::vector<double> breaks = quantiles(comm, read_from(values), rows, probabilities);
  breaks.insert(breaks.end(), {-HUGE_VAL, HUGE_VAL});
  sort_present(breaks);
  return breaks;
}

/// Uses three digits, or as many more as tell the breaks apart.
std::vector<std::string> spell_breaks(std::span<const double> breaks) {
  for (int digits = 3;; ++digits) {
    std::vector<std::string> texts;
    for (const double value : breaks) texts.push_back(fmt::format("{:.{}g}", value, digits));
    // R pads the infinities to one width.
    if (std::isinf(breaks.front())) texts.front() = "-Inf";
    if (std::isinf(breaks.back())) texts.back() = std::isinf(breaks.front()) ? " Inf" : "Inf";
    if (std::ranges::adjacent_find(texts) == texts.end()) return texts;
  }
}

std::vector<std::string> given_names(const Expression& call, const Expression& labels, std::size_t count) {
  std::vector<std::string> names;
  names.reserve(labels.arguments.size());
  for (const Expression& label : labels.arguments)
    names.push_back(label.kind == Expression::Kind::text ? label.name : label.to_string());
  const std::set<std::string> distinct(names.begin(), names.end());
  if (!labels.is_call("c") || names.size() != count || distinct.size() != count || distinct.contains("")) {
    throw input_error("{} makes {}, so it needs as many different labels, as in c(\"new\", \"worn\").",
                      call.to_string(), counted(static_cast<std::int64_t>(count), "interval"));
  }
  return names;
}

}  // namespace

std::vector<double> fit_breaks(const Communicator& comm, const Expression& call,
                               std::span<const double> values, const RowMask& rows) {
  if (lists_breaks(call)) return listed_breaks(call);
  std::vector<double> breaks =
      call.is_call("cut")
          ? even_breaks(moments(comm, values, rows), count_argument(call, "breaks", kMostIntervals))
          : quantile_breaks(comm, values, rows, count_argument(call, "q", kMostIntervals));
  breaks.erase(std::unique(breaks.begin(), breaks.end()), breaks.end());
  if (breaks.size() < 2 || std::ranges::any_of(breaks, is_missing))
    throw input_error("The values of {} are too large to divide.", call.to_string());
  return breaks;
}

std::vector<std::string> interval_names(const Expression& call, std::span<const double> breaks) {
  const std::size_t count = breaks.size() - 1;
  if (const Expression* labels = call.argument("labels")) return given_names(call, *labels, count);
  const bool right = logical_argument(call, "right", true);
  const std::vector<std::string> texts = spell_breaks(breaks);
  std::vector<std::string> names(count);
  for (std::size_t i = 0; i < count; ++i)
    names[i] = fmt::format("{}{},{}{}", right ? '(' : '[', texts[i], texts[i + 1], right ? ']' : ')');
  if (logical_argument(call, "include.lowest", false))
    (right ? names.front().front() : names.back().back()) = right ? '[' : ']';
  return names;
}

Buffer<double> find_intervals(const Expression& call, std::span<const double> breaks,
                              std::span<const double> values) {
  const bool right = logical_argument(call, "right", true);
  const bool bounded = lists_breaks(call);
  const double open_end = logical_argument(call, "include.lowest", false) ? kMissing
                          : right                                         ? breaks.front()
                                                                          : breaks.back();
  const std::span<const double> inner = breaks.subspan(1, breaks.size() - 2);
  Buffer<double> intervals(values.size());
  std::ranges::transform(values, intervals.begin(), [&](double value) {
    if (is_missing(value) ||
        (bounded && (value < breaks.front() || value > breaks.back() || value == open_end)))
      return kMissing;
    const auto next = right ? std::ranges::lower_bound(inner, value) : std::ranges::upper_bound(inner, value);
    return static_cast<double>(next - inner.begin());
  });
  return intervals;
}

}  // namespace wearcast
