#include "wearcast/dataset/split.hpp"

#include <algorithm>
#include <map>
#include <set>

#include "pipeline/example.hpp"
#include "support/catch.hpp"

namespace wearcast::test {
namespace {

using Counts = std::vector<std::int64_t>;
using Names = std::vector<std::string>;

constexpr std::size_t kToolRows = 100;

Roles by_tool() { return {.group = {"machine", "tool"}}; }

/// With the parts of all rows, which must be those that one rank alone finds.
Split split_of(const std::vector<Column>& columns, const Roles& roles, const SplitOptions& options,
               const std::vector<SourceFile>& files = {{"fleet.h5", 0}}) {
  const auto on = [&](const Communicator& comm) {
    Example example(columns, "life ~ load", roles, comm);
    example.table.files = files;
    Split split = make_split(comm, example.data(), options);
    const std::vector<double> parts = comm.concatenate<double>(split.parts);
    split.parts.assign(parts.begin(), parts.end());
    return split;
  };
  Split split = on(Communicator::world());
  CHECK(std::ranges::equal(split.parts, on(Communicator::self()).parts,
                           [](double a, double b) { return a == b || (is_missing(a) && is_missing(b)); }));
  return split;
}

Split split_tools(std::size_t tools, const SplitOptions& options = {}) {
  return split_of(fleet_columns(tools, kToolRows), by_tool(), options);
}

/// The folds', and last the test set's.
Counts sizes(const Split& split) {
  Counts rows;
  for (const Fold& fold : split.folds) rows.push_back(fold.rows);
  rows.push_back(split.test.rows);
  return rows;
}

TEST_CASE("no tool is on both sides, though machines reuse tool numbers", "[ranks]") {
  const Split split = split_tools(20);
  CHECK(split.by == "group");
  CHECK(split.unseen_tools);
  std::map<double, std::set<std::string>> tools_of_part;
  for (std::size_t row = 0; row < split.parts.size(); ++row) {
    tools_of_part[split.parts[row]].insert(fmt::format("{}/{}", row / kToolRows / 4, row / kToolRows % 4));
  }
  std::size_t listed = 0;
  for (const auto& [part, tools] : tools_of_part) {
    const Fold& fold = part == Split::kTest ? split.test : split.folds.at(static_cast<std::size_t>(part));
    CHECK(fold.members == Names(tools.begin(), tools.end()));
    listed += tools.size();
  }
  CHECK(listed == 20);
  CHECK(split_tools(20, {.seed = 2}).parts != split.parts);
}

TEST_CASE("the folds and the test set follow the number of tools", "[ranks]") {
  CHECK(sizes(split_tools(3)) == Counts{100, 100, 100, 0});
  CHECK(sizes(split_tools(9)) == Counts{200, 200, 200, 200, 100, 0});
  CHECK(sizes(split_tools(10)) == Counts{200, 200, 100, 200, 100, 200});
  CHECK(sizes(split_tools(12, {.folds = 2, .test_fraction = 0.5})) == Counts{300, 300, 600});
  CHECK(sizes(split_tools(12, {.folds = 3, .test_fraction = 0})) == Counts{400, 400, 400, 0});
  CHECK(sizes(split_tools(10, {.train_ratio = 0.75})) == Counts{200, 200});
  CHECK_THROWS_WITH(split_tools(3, {.folds = 4}), mentions("4 folds need as many tools"));
  CHECK_THROWS_WITH(split_tools(1, {.by = "group"}), mentions("two tools"));
}

TEST_CASE("leaving one tool out makes a fold of each and no test set", "[ranks]") {
  const Split split = split_tools(12, {.leave_one_out = true});
  REQUIRE(split.folds.size() == 12);
  CHECK(split.test.rows == 0);
  for (std::size_t tool = 0; tool < 12; ++tool) {
    CHECK(split.folds[tool].members == Names{fmt::format("{}/{}", tool / 4, tool % 4)});
  }
}

TEST_CASE("a fold column and test groups fix the split", "[ranks]") {
  const Split named = split_tools(12, {.test_groups = {"2/3", "0/1"}});
  CHECK(named.test.members == Names{"0/1", "2/3"});
  CHECK(sizes(named) == Counts{200, 200, 200, 200, 200, 200});
  CHECK_THROWS_WITH(split_tools(12, {.test_groups = {"3/0"}}), mentions("no \"3/0\""));

  const Split by_machine = split_tools(12, {.fold_column = "machine", .test_groups = {"1/0"}});
  CHECK(sizes(by_machine) == Counts{400, 300, 400, 100});
  CHECK(by_machine.folds.at(1).members == Names{"1/1", "1/2", "1/3"});
  CHECK(by_machine.unseen_tools);
  const Split by_alloy = split_tools(12, {.fold_column = "alloy"});
  CHECK(by_alloy.folds.at(2).name == "é2");
  CHECK(by_alloy.parts.at(1001) == 2);
  CHECK_FALSE(by_alloy.unseen_tools);
}

TEST_CASE("with no group, files are kept whole, and one file is cut into blocks", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, kToolRows);
  const Split files = split_of(columns, {}, {.leave_one_out = true}, {{"x/a.h5", 0}, {"x/b.h5", 500}});
  CHECK(files.by == "file");
  CHECK(sizes(files) == Counts{500, 700, 0});
  CHECK(files.folds.at(1).members == Names{"b.h5"});
  CHECK_FALSE(files.unseen_tools);

  std::fill_n(columns[0].values.begin(), 200, kMissing);
  const Split blocks = split_of(columns, {}, {.folds = 4, .test_fraction = 0.2});
  CHECK(blocks.by == "blocks");
  CHECK(std::ranges::all_of(std::span(blocks.parts).first(200), is_missing));
  CHECK(std::ranges::is_sorted(std::span(blocks.parts).subspan(200, 800)));
  CHECK(sizes(blocks) == Counts{200, 200, 200, 200, 200});
  CHECK(blocks.parts.at(1000) == Split::kTest);
}

TEST_CASE("shuffling rows is a permutation", "[ranks]") {
  const std::int64_t rows = GENERATE(2, 3, 64, 65, 1000);
  const Split split =
      split_of(fleet_columns(1, static_cast<std::size_t>(rows)), {}, {.by = "rows", .folds = rows});
  CHECK(std::ssize(std::set(split.parts.begin(), split.parts.end())) == rows);
  if (rows > 3) CHECK_FALSE(std::ranges::is_sorted(split.parts));
}

TEST_CASE("a row whose tool is unknown is refused with its place", "[ranks]") {
  std::vector<Column> columns = fleet_columns(12, kToolRows);
  columns[5].values.back() = kMissing;
  CHECK_THROWS_WITH(split_of(columns, by_tool(), {}), mentions("row 1200, column \"tool\""));
}

TEST_CASE("training rows exclude the held-out part and the test set") {
  const std::vector<double> parts{0, 1, Split::kTest, Split::kTrainingOnly, kMissing};
  CHECK(held_out_rows(parts, 1) == RowMask{0, 1, 0, 0, 0});
  CHECK(training_rows(parts, 1) == RowMask{1, 0, 0, 1, 0});
  CHECK(training_rows(parts, Split::kTest) == RowMask{1, 1, 0, 1, 0});
}

}  // namespace
}  // namespace wearcast::test
