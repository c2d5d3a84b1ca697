#include "wearcast/frontend/input_options.hpp"

#include <algorithm>

#include "wearcast/frontend/file_options.hpp"

namespace wearcast::frontend {

OptionGroup input_options() {
  OptionGroup group{
      "Input",
      {{"where", "CONDITION",
        "use only the rows that meet this condition, as in 'tool != 3 & material == \"steel\"'"},
       {"per-group", "WORD",
        "use only the first or the last row of each tool, after --where. History terms are still computed "
        "from all rows"}}};
  std::ranges::move(file_options().options, std::back_inserter(group.options));
  return group;
}

Option remaining_option() {
  return {"remaining", "FILE|COLUMN|X",
          "for a remaining() label: the life that each tool had left after its last row. 0 means that all "
          "failed at their last row"};
}

DataSource data_source(const Arguments& arguments) {
  const Parameter life{.default_value = 0.0, .minimum = -std::numeric_limits<double>::infinity()};
  const std::string remaining = arguments.word("remaining");
  const auto number = life.try_parse(remaining);
  return {
      .paths = arguments.data,
      .reading = read_options(arguments),
      .not_missing = arguments.list("not-missing"),
      .where = arguments.word("where"),
      .per_group = arguments.choice<PerGroup>(declared_option("per-group")),
      .remaining = {number ? std::optional(std::get<double>(*number)) : std::nullopt, remaining, remaining}};
}

}  // namespace wearcast::frontend
