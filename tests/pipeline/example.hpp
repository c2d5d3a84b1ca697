#pragma once

#include "wearcast/core/format.hpp"

#include <cmath>
#include <string>
#include <vector>

#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/dataset/classes.hpp"
#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast::test {

/// A problem with this rank's share of its rows.
struct Example {
  Table table;
  Problem problem;
  Labels labels;

  Example(std::vector<Column> columns, const std::string& formula, Roles roles = {},
          const Communicator& comm = Communicator::world(),
          const TaskChoice& choice = {.task = Task::regression})
      : table(table_of(std::move(columns), comm)),
        problem{formula, expand_formula(parse_formula(formula), table.names(), {}, "fleet.h5"),
                std::move(roles)} {
    table.files = {{"fleet.h5", 0}};
    settle_problem(comm, table, choice, problem);
    labels = settle_labels(comm, table, problem);
  }
  // The labels refer to the table.
  Example(const Example&) = delete;
  Example& operator=(const Example&) = delete;
  ~Example() = default;

  Dataset data() const { return {problem, table, labels}; }
};

template <class Value>
Column numbers(const std::string& name, std::size_t rows, Value value) {
  return number_column(name,
                       generate(rows, [&](std::size_t row) { return static_cast<double>(value(row)); }));
}

/// Tools numbered 0 to 3 on each machine, with a life that `load`, `heat` and `alloy` explain.
inline std::vector<Column> fleet_columns(std::size_t tools, std::size_t rows_per_tool) {
  const std::size_t rows = tools * rows_per_tool;
  const Random random(1, Purpose::sensor_noise);
  const auto load = [&](std::size_t row) { return random.uniform(0, row); };
  const auto heat = [&](std::size_t row) { return 50 + 10 * random.normal(1, row); };
  const auto life = [&](std::size_t row) {
    return std::exp(3 - load(row) + heat(row) / 100 + (row % 3 == 1 ? 0.5 : 0) + 0.1 * random.normal(2, row));
  };
  return {numbers("life", rows, life),
          numbers("load", rows, load),
          numbers("heat", rows, [&](std::size_t row) { return row % 17 == 0 ? kMissing : heat(row); }),
          text_column("alloy", generate(rows, [](std::size_t row) { return fmt::format("é{}", row % 3); })),
          numbers("machine", rows, [&](std::size_t row) { return row / rows_per_tool / 4; }),
          numbers("tool", rows, [&](std::size_t row) { return row / rows_per_tool % 4; }),
          numbers("failed", rows, [&](std::size_t row) { return row / rows_per_tool % 5 != 2; })};
}

}  // namespace wearcast::test
