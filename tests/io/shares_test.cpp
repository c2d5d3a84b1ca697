#include <fmt/format.h>

#include <map>

#include "io/reading.hpp"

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

TEST_CASE("Every rank reports the earliest bad row, wherever it is", "[ranks]") {
  const ScratchFolder folder;
  const auto message = [&](const std::map<int, std::string>& replaced) {
    return refusal({folder.write("m.csv", long_file(replaced))});
  };
  const std::string path = (folder.path() / "m.csv").string();
  CHECK_THAT(message({{2999, "1,12 A,T1"}}),
             mentions(path + ", line 3001, column \"x\": \"12 A\" is not a number."));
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

TEST_CASE("Names match in any letter case, and units must agree") {
  const ScratchFolder folder;
  const std::string first = folder.write("a.csv", "Zużycie,Сила\nµm,N\n1,2\n");
  CHECK(show(read_all({first, folder.write("b.csv", "СИЛА,ZUŻYCIE\n[N],[um]\n4,3\n")})) ==
        "Zużycie: 1 3 | Сила: 2 4");
  CHECK_THAT(refusal({first, folder.write("c.csv", "Zużycie,Сила\nmm,N\n1,2\n")}),
             mentions("c.csv, line 2, column \"Zużycie\": the unit is \"mm\""));
}

TEST_CASE("A file's name becomes a column, with its folder if it needs that", "[ranks]") {
  const ScratchFolder folder;
  const ScratchFolder other;
  const auto shown = [](const Texts& paths) {
    return show(read_all(paths, ColumnKind::inferred, {.file_column = "tool"}));
  };
  const std::string first = folder.write("T1.2.csv", "x\n1\n2\n");
  CHECK(shown({first, folder.write("T1.3.txt", "x\n3\n")}) == "x: 1 2 3 | tool: <T1.2> <T1.2> <T1.3>");
  CHECK_THAT(shown({first, other.write("T1.2.csv", "x\n3\n")}),
             mentions("/T1.2> <" + other.path().filename().string() + "/T1.2>"));
  CHECK_THAT(refusal({first}, ColumnKind::inferred, {.file_column = "X"}),
             mentions("has a column \"X\" already"));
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
  folder.write("machine10.csv.gz", "");
  CHECK_THAT(refusal({path}), mentions("would count twice"));
  CHECK_THAT(refusal({path + "/machine4.csv"}), mentions("machine4.csv: No such file"));
}

}  // namespace
}  // namespace wearcast::test
