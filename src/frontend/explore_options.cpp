#include "wearcast/frontend/explore_options.hpp"

#include "wearcast/frontend/display_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/problem_options.hpp"
#include "wearcast/frontend/suggestion.hpp"

namespace wearcast::frontend {

std::vector<OptionGroup> explore_options() {
  OptionGroup columns = problem_options();
  columns.title = "Columns. What is not given is guessed";
  return {columns,
          input_options(),
          display_options(),
          {"Advice on a forecaster or a detector",
           {option_of(declared_option("effort")),
            {"latency-budget", "MS",
             "the time in milliseconds within which a record must be scored. With it, each model's speed is "
             "measured"}}}};
}

ExploreOptions explore_wanted(const Arguments& arguments) {
  return {
      .report = true,
      .spell_advice =
          [&](std::span<const Advice> advice) { return suggested_config(arguments, advice, false); },
      .effort = arguments.text("effort") ? arguments.choice<Effort>(declared_option("effort")) : std::nullopt,
      .latency_budget = arguments.number(declared_option("latency-budget"))};
}

}  // namespace wearcast::frontend
