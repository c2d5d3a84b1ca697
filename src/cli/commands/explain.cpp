#include "wearcast/api/explain.hpp"

#include <algorithm>

#include "console.hpp"
#include "output/scored_table.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/pipeline/explanation.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::cli {
namespace {

/// Collective. The inputs with the largest mean absolute contribution. For a single row, they have their
/// sign.
std::string largest_contributions(const Communicator& world, const Table& table) {
  constexpr std::string_view kPrefix = "contribution_";
  constexpr std::size_t kMostInputs = 5;
  const bool is_one_row = table.share.total_rows == 1;
  std::vector<std::pair<std::string, double>> inputs;
  for (const Column& column : table.columns) {
    if (!column.name.starts_with(kPrefix) || column.name == "contribution_filter_and_bounds") continue;
    Buffer<double> sizes = column.values;
    for (double& size : sizes) size = is_one_row ? size : std::abs(size);
    const double mean = moments(world, sizes, RowMask(sizes.size(), 1)).mean;
    if (std::isnormal(mean)) inputs.emplace_back(column.name.substr(kPrefix.size()), mean);
  }
  std::ranges::stable_sort(inputs, std::greater(), [](const auto& input) { return std::abs(input.second); });
  std::vector<std::string> texts;
  for (const auto& [name, mean] : std::span(inputs).first(std::min(inputs.size(), kMostInputs)))
    texts.push_back(fmt::format("{} ({}{})", name, is_one_row && mean > 0 ? "+" : "", figure(mean)));
  if (texts.empty()) return "";
  return fmt::format("\nThe largest{}: {}.", is_one_row ? "" : ", by their mean size", list_names(texts));
}

void run_explain(const Communicator& world, const Arguments& arguments) {
  std::string largest;
  const auto [model, rows] = write_scored_table(
      world, arguments, [&](const Pipeline& own, const PredictOptions& options, const Context& context) {
        Table table = explain(own, data_source(arguments), explain_wanted(arguments, options), context);
        largest = largest_contributions(world, table);
        return table;
      });
  const std::string scale = Explainer(model).scale().name;
  tell(world,
       fmt::format("Wrote the contributions for {} to {}.{}{}", counted(rows, "row"), arguments.word("out"),
                   scale.empty() ? "" : fmt::format(" They add up to the {}.", scale), largest));
}

}  // namespace

Command explain_command() {
  return {.name = "explain",
          .summary = "Write how much each input column adds to each row's prediction",
          .usage = "MODEL DATA... --out FILE.csv|FILE.h5",
          .takes_model = true,
          .takes_data = true,
          .groups = joined(explain_options(), {scored_table_options()}),
          .examples = {"wearcast explain study new_cuts.csv --out why.csv",
                       "mpirun -n 4 wearcast explain study fleet --per-group last --out why.csv"},
          .run = run_explain};
}

}  // namespace wearcast::cli
