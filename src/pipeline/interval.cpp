#include "wearcast/pipeline/interval.hpp"

#include "wearcast/core/message.hpp"

#include <algorithm>
#include <cmath>

#include "wearcast/core/names.hpp"

namespace wearcast {

std::pair<double, double> Interval::around(double prediction) const {
  if (std::isnan(prediction)) return {prediction, prediction};
  const auto after =
      static_cast<std::size_t>(std::ranges::upper_bound(predictions, prediction) - predictions.begin());
  const std::size_t low = after - std::min<std::size_t>(after, 1);
  const std::size_t high = std::min(after, predictions.size() - 1);
  const double share =
      low == high ? 0 : (prediction - predictions[low]) / (predictions[high] - predictions[low]);
  const auto reach = [&](const std::vector<double>& at) { return at[low] + share * (at[high] - at[low]); };
  return {std::min(prediction, std::clamp(prediction - reach(below), least, most)),
          std::max(prediction, std::clamp(prediction + reach(above), least, most))};
}

std::string Interval::caveat() const {
  if (tools == 0) {
    return message(
        "Warning: the interval was calibrated on blocks of rows, so if a tool has several, it may not "
        "hold on unseen tools. For "
        "that, name the tools' "
        "column with [[group]].");
  }
  const auto needed = static_cast<std::int64_t>(std::ceil(level / (1 - level) - 1e-9));
  if (tools >= needed) return {};
  return fmt::format(
      "Warning: too few tools for a {:g}% interval: it takes {}, and {} can vouch for {:.0f}%. The interval "
      "spans all their errors.",
      100 * level, needed, counted(tools, "tool"),
      std::floor(100.0 * static_cast<double>(tools) / static_cast<double>(tools + 1)));
}

}  // namespace wearcast
