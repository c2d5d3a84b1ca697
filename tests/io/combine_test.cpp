#include <filesystem>

#include "reading.hpp"
#include "wearcast/io/file_list.hpp"
#include "wearcast/io/join.hpp"

namespace wearcast::test {
namespace {

/// Writes a file of one row under each name, and returns the folder.
std::string folder_with(const ScratchFolder& folder, const Texts& names) {
  const std::filesystem::path top = std::filesystem::path(folder.write(".hidden", "")).parent_path();
  for (const std::string& name : names) {
    if (Communicator::world().is_root()) std::filesystem::create_directories((top / name).parent_path());
    folder.write(name, "x\n1\n");
  }
  return top;
}

std::string fields_of(const Texts& names, const std::string& pattern) {
  const ScratchFolder folder;
  const std::string top = folder_with(folder, names);
  std::string shown;
  const std::string failure = failure_of([&] {
    for (const PathField& field : list_files(Communicator::world(), {top}, {.path = pattern}).fields) {
      shown += (shown.empty() ? "" : " | ") + field.name + ":";
      for (const std::string& cell : field.cells) shown += " " + cell;
    }
  });
  return failure == "no error" ? shown : failure;
}

/// The joined column y, or the message.
std::string joined(const std::string& data, const std::string& table, ReadOptions options = {}) {
  const ScratchFolder folder;
  options.joins = {{folder.write("table.csv", table)}};
  const std::string path = folder.write("data.csv", data);
  std::string shown;
  const std::string failure =
      failure_of([&] { shown = show(DataFiles(Communicator::world(), {path}, options).read({{"y"}})); });
  return failure == "no error" ? shown : failure;
}

TEST_CASE("A path's pattern picks files and splits their names", "[ranks]") {
  CHECK(fields_of({"T2/cut_10.csv", "T10/cut_01.CSV", "T2/cut_2.csv", "T2/notes.txt", "T2/old/cut_3.csv"},
                  "{tool}/cut_{cut}.csv") == "tool: T2 T2 T10 | cut: 2 10 1");
  CHECK(fields_of({"a/run_1.csv", "b/c/run_2.csv", "run_3.csv"}, "run_{No}.csv") == "No: 1 2 3");
  CHECK(fields_of({"raw/T1/1.csv"}, "{tool}/{cut}") == "tool: T1 | cut: 1");
  CHECK(fields_of({"a_b_1.csv"}, "{tool}_{cut}.csv") == "tool: a_b | cut: 1");
  CHECK(fields_of({"T1_2024_03.csv"}, "{tool}_*.csv") == "tool: T1");
  CHECK(fields_of({"a/a_1.csv", "a/b_2.csv"}, "{tool}/{tool}_{cut}.csv") == "tool: a | cut: 1");
  CHECK(fields_of({"01.csv", "1.csv", "README"}, "{No}") == "No: 01 1");
  CHECK_THAT(fields_of({"a/run_1.csv", "b/run_1.csv"}, "run_{No}.csv"),
             mentions("no field tells them apart"));
  CHECK_THAT(fields_of({"a.csv"}, "run_{No}.csv"), mentions("It has \"a.csv\""));
  CHECK_THAT(fields_of({std::string(200, 'a')}, "*a*a*a*a*a*a*a*a*a*a*a*a*b"), mentions("no file in"));
  for (const char* pattern : {"{a", "a}", "{}", "{a}{b}", "{a}*", "/{a}", "{a}/", "{a}_{a}"})
    CHECK_THAT(fields_of({"a.csv"}, pattern), mentions("A pattern looks like"));
}

TEST_CASE("Keys match as a person would expect", "[ranks]") {
  for (const auto& [in_data, in_table] : Cases{{"01", "1.0"},
                                               {"run_01", "1"},
                                               {"7", "Run 007"},
                                               {"T01", "t-1"},
                                               {"run_1", "run_01.csv"},
                                               {"Bearing1_02", "bearing 1-2"},
                                               {"0.50", "0,5"},
                                               {"90071992547409931", "090071992547409931"},
                                               {"2024-03-14T09:00:00", "14.03.2024 09:00"}}) {
    CAPTURE(in_data, in_table);
    CHECK(joined("key,x\n" + in_data + ",1\n", "KEY;y\n" + in_table + ";5\n") == "y: 5");
  }
  for (const auto& [in_data, in_table] : Cases{{"a1", "b1"},
                                               {"1_1", "11"},
                                               {"v1.05", "v1.5"},
                                               {"A-", "A"},
                                               {"-1", "1"},
                                               {"90071992547409931", "90071992547409932"}}) {
    CAPTURE(in_data, in_table);
    CHECK_THAT(joined("key,x\n" + in_data + ",1\n", "key;y\n" + in_table + ";5\n"), mentions("no row of"));
  }
  CHECK_THAT(joined("key,x\na1,1\nb1,1\n", "key,y\n1,5\n"), mentions("would both take the same row"));
  CHECK_THAT(joined("key,x\n1,1\n", "key,y\na1,5\nb1,6\n"), mentions("could be \"a1\" or \"b1\""));
  CHECK_THAT(joined("key,x\n1,1\n", "key,y\n1,5\n01,6\n"), mentions("line 3: the key key = 01 is repeated"));
  CHECK(joined("key,x\n01,1\n,2\n", "key,y\n1,5\n01,6\n,7\n,8\n", {.text = {"key"}}) == "y: 6 _");
  const std::string in_utc = "key,y\n2024-03-14T08:00:00Z,5\n";
  CHECK_THAT(joined("key,x\n2024-03-14 09:00:00,1\n", in_utc),
             mentions("only one of the two has a time zone"));
  CHECK(joined("key,x\n2024-03-14 09:00:00,1\n", in_utc, {.time_zone = "Europe/Berlin"}) == "y: 5");
}

TEST_CASE("A joined table finds a row by its keys' texts", "[ranks]") {
  const ScratchFolder folder;
  const JoinedTable table(Communicator::world(),
                          {folder.write("t.csv", "ID,cut,rpm\n1,1,900\n2,1,1200\n"), {"tool=ID", "cut"}},
                          {"Tool", "cut", "force"}, {});
  CHECK(table.keys() == Texts{"Tool", "cut"});
  CHECK(table.columns() == Texts{"rpm"});
  CHECK(table.find(Texts{"T02", "001"}) == 1);
  CHECK(!table.find(Texts{"T02", "2"}));
  CHECK(table.read({{"rpm"}}).columns[0].values[1] == 1200);
}

TEST_CASE("Columns in memory are joined, and get their next failures", "[ranks]") {
  const ScratchFolder folder;
  const Communicator world = Communicator::world();
  MemoryTable own;
  if (world.is_root())
    own.columns = {{"tool", Texts{"T1", "T1", "T2"}}, {"cut", std::vector<double>{1, 2, 1}}};
  const DataFiles files(world, own,
                        {.joins = {{folder.write("alloys.csv", "tool,alloy\n1,steel\n3,brass\n")}},
                         .failures = folder.write("failures.csv", "tool,cut\n1,1.5\n2,9\n")});
  const Table table = files.read({{kNextFailure}, {"absent", ColumnKind::number, false}, {"alloy"}, {"cut"}});
  CHECK(show(table) == "next_failure_time: 1.5 _ 9 | alloy: <steel> <steel> _ | cut: 1 2 1");
  CHECK(table.column("alloy").levels == Texts{"steel"});
}

TEST_CASE("A pivot tells a log's other columns apart", "[ranks]") {
  const ReadOptions pivot{.pivot = {"tag", "value"}};
  check_tables(
      {{"time,tag,value,unit\n1,a,5,N\n1,b,x,-\n2,a,6,N\n2,a,7,N\n", "time: 1 2 | a: 5 7 | b: <x> <x>"},
       {"time;tag;value\n1;a;0,5\n3;a;1,500\n2;b;NA\n1;b;4\n", "time: 1 2 3 | a: 0.5 0.5 1.5 | b: 4 _ _"},
       {"n,time,device,tag,value\n1,1,A,a,5\n2,1,B,a,6\n3,2,B,b,7\n4,3,A,b,8\n",
        "n: 1 2 3 4 | time: 1 1 2 3 | device: <A> <B> <B> <A> | a: 5 6 6 5 | b: _ _ 7 8"},
       {"date,clock,tag,value\n2024-03-14,23:59:00,a,1\n2024-03-15,00:01:00,b,2\n",
        "date: 2024-03-14 2024-03-15 | clock: 23:59:00 00:01:00 | a: 1 1 | b: _ 2"}},
      ColumnKind::inferred, pivot);
  check_refusals({{"time,tag,value\n1,a,1\n2,b,on\n3,a,oops\n4,a,2\n", "line 4, column \"a\": \"oops\""},
                  {"time,tag,value\n1,a,1\n,a,2\n", "line 3, column \"time\": the cell is empty"},
                  {"time,tag,value\n23:59:00,a,1\n00:01:00,a,2\n", "no date that would show a new day"},
                  {"tag,value\na,1\n", "each line's time"},
                  {"p,q,tag,value\n1,1,a,1\n", "which of p, q is the time?"}},
                 ColumnKind::inferred, pivot);
}

}  // namespace
}  // namespace wearcast::test
