#include <fmt/format.h>

#include <array>
#include <cstdio>
#include <map>

#include "io/reading.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

/// 3,000 rows, so that each of 7 ranks holds some. Row r is on line r + 2.
std::string long_file(const std::map<int, std::string>& replaced) {
  std::string content = "row,x,tool\n";
  for (int row = 0; row < 3000; ++row) {
    content += (replaced.contains(row) ? replaced.at(row) : fmt::format("{},0.5,T{}", row, row / 100)) + "\n";
  }
  return content;
}

TEST_CASE("Random tables in random dialects read back with their line numbers", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  for (std::uint32_t seed = 0; seed < 8; ++seed) {
    CAPTURE(seed);
    const Random random(seed, Purpose::row_sample);
    std::uint64_t draws = 0;
    const auto below = [&](std::uint64_t bound) { return random.below(bound, 0, draws++); };
    Texts paths, tools, places;
    std::vector<double> numbers;
    for (int file = 0; file < 3; ++file) {
      const char separator = ",;\t "[below(4)];
      const bool decimal_comma = separator != ',' && below(2) == 0;
      const bool swapped = below(2) == 0;
      const std::string ending = below(2) == 0 ? "\n" : "\r\n";
      const auto join = [&](const std::string& x, const std::string& tool) {
        return fmt::format("{}{}{}{}", swapped ? tool : x, separator, swapped ? x : tool, ending);
      };
      const std::string name = fmt::format("m{}.csv", file);
      std::string content = join("x", "tool");
      int line = 1;
      for (std::uint64_t rows = file == 1 ? below(3) + 2 : 1000 + below(500); rows > 0; --rows) {
        for (; below(20) == 0; ++line) content += ending;
        numbers.push_back(std::ldexp(random.normal(1, draws++), static_cast<int>(below(200)) - 100));
        std::array<char, 40> digits{};
        std::snprintf(digits.data(), digits.size(), "%.17g", numbers.back());
        if (decimal_comma) std::ranges::replace(digits, '.', ',');
        const std::uint64_t tool = below(300);
        tools.push_back(fmt::format("<T \"{}\">", tool));
        content += join(digits.data(), fmt::format("\"T \"\"{}\"\"\"", tool));
        places.push_back(fmt::format("{}, line {}", (folder.path() / name).string(), ++line));
      }
      paths.push_back(folder.write(name, content));
    }
    const Table table = DataFiles(world, paths).read({{"x"}, {"tool"}});
    CHECK(table.share.rows > 0);
    CHECK(std::ranges::equal(table.columns[0].values, share_of(numbers, world)));
    CHECK(cells_of(table.columns[1]) == tools);
    CHECK(generate(table.share.rows, [&](std::size_t row) { return table.locate(row); }) ==
          share_of(places, world));
  }
}

TEST_CASE("Every rank reports the earliest bad row, wherever it is", "[ranks]") {
  const ScratchFolder folder;
  const auto message = [&](const std::map<int, std::string>& replaced) {
    return refusal({folder.write("m.csv", long_file(replaced))});
  };
  const std::string path = (folder.path() / "m.csv").string();
  CHECK(message({{2999, "1,12 A,T1"}}) == path + ", line 3001, column \"x\": \"12 A\" is not a number.");
  CHECK_THAT(message({{1500, "1,oops,T1"}, {1501, "bad,1,T1"}, {2900, "1,2"}}),
             mentions("line 1502, column \"x\""));
  CHECK_THAT(message({{1500, "1,oops"}, {2900, "bad,1,T1"}}), mentions("line 1502: 2 cells"));
}

TEST_CASE("A column's type comes from all ranks' rows", "[ranks]") {
  const ScratchFolder folder;
  std::map<int, std::string> numbered_tools, worded_values;
  for (int row = 2000; row < 3000; ++row) {
    numbered_tools[row] = "1,2,0.50";
    worded_values[row] = "1,off,T1";
  }
  const Texts tools = cells_of(read_all({folder.write("a.csv", long_file(numbered_tools))}).column("tool"));
  CHECK(tools.front() == "<T0>");
  CHECK(tools.back() == "<0.50>");
  CHECK_THAT(refusal({folder.write("b.csv", long_file(worded_values))}), mentions("line 2002, column \"x\""));
}

TEST_CASE("Files are matched by column name", "[ranks]") {
  const ScratchFolder folder;
  const DataFiles files(
      Communicator::world(),
      {folder.write("a.csv", "time,Voltage,junk\n1,10,1\n2,20,\xFF\n"),
       folder.write("b.csv", "time,Voltage\n"), folder.write("c.csv", "voltage;extra;TIME\n30;0;3\n")});
  CHECK(files.column_names() == Texts{"time", "Voltage", "junk", "extra"});
  const Table table = files.read(
      {{"VOLTAGE"}, {"tool", ColumnKind::identifier, false}, {"time"}, {"time", ColumnKind::text}});
  CHECK(show(table) == "VOLTAGE: 10 20 30 | time: 1 2 3 | time: <1> <2> <3>");
  CHECK(table.files.at(2).first_row == 2);
  CHECK(failure_of([&] { files.read({{"voltag"}}); }) ==
        "No column \"voltag\" in " + table.files[0].path + ". Did you mean \"Voltage\"?");
  CHECK_THAT(failure_of([&] {
               files.read({{"junk", ColumnKind::text, false}});
             }),
             mentions("b.csv. Its columns are time, Voltage."));
}

TEST_CASE("t does not stand in for T when a file has both") {
  const ScratchFolder folder;
  CHECK_THAT(refusal({folder.write("a.csv", "t,x\n1,2\n"), folder.write("b.csv", "t,T,x\n1,2,3\n")}),
             mentions("No column \"T\" in"));
}

TEST_CASE("A folder stands for its data files in natural order", "[ranks]") {
  const ScratchFolder folder;
  const std::string path = folder.path().string();
  folder.write("notes.md", "x\n0\n");
  folder.write(".machine3.csv", "x\n3\n");
  CHECK_THAT(refusal({path}), mentions("has no data files"));
  folder.write("machine10.csv", "x\n10\n");
  folder.write("Machine2.CSV", "x\n2\n");
  folder.write("machine1.txt", "x\n1\n");
  CHECK(show(read_all({path})) == "x: 1 2 10");
  CHECK_THAT(refusal({path + "/machine4.csv"}), mentions("machine4.csv: No such file"));
}

}  // namespace
}  // namespace wearcast::test
