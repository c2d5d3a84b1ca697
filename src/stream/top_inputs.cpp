#include "top_inputs.hpp"

#include <algorithm>
#include <numeric>

#include "json_text.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast::stream {
namespace {

constexpr std::size_t kTopInputs = 3;

Explanation explain_rows(const Explainer& explainer, const Table& table, const Design& design,
                         std::span<const std::size_t> rows) {
  if (!design.steps)
    return explainer.explain(
        RowSubset(Communicator::self(), table.share, {rows.begin(), rows.end()}).take_columns(table));
  std::vector<RowWindow> windows(rows.size());
  std::ranges::transform(rows, windows.begin(), [&](std::size_t row) { return design.windows[row]; });
  return explainer.explain_windows(design.with_windows(windows));
}

}  // namespace

std::vector<std::string> top_inputs(const Explainer& explainer, const Table& table, const Design& design,
                                    std::span<const std::size_t> rows) {
  const std::vector<Buffer<double>> contributions =
      explain_rows(explainer, table, design, rows).contributions;
  std::vector<std::string> members(rows.size(), "\"top_inputs\":[");
  for (std::size_t row = 0; row < rows.size(); ++row) {
    std::vector<std::size_t> inputs(contributions.size());
    std::iota(inputs.begin(), inputs.end(), std::size_t{0});
    std::erase_if(inputs, [&](std::size_t input) { return !std::isnormal(contributions[input][row]); });
    std::ranges::stable_sort(inputs, std::greater(),
                             [&](std::size_t input) { return std::abs(contributions[input][row]); });
    inputs.resize(std::min(inputs.size(), kTopInputs));
    std::string& json = members[row];
    for (const std::size_t input : inputs) {
      json += input == inputs.front() ? "{\"input\":" : ",{\"input\":";
      append_string(json, explainer.inputs()[input]);
      json += fmt::format(",\"contribution\":{}}}", contributions[input][row]);
    }
    json += "],";
  }
  return members;
}

}  // namespace wearcast::stream
