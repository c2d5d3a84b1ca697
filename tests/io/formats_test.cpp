// Files as other libraries write them (fixtures/make_formats.py). tests/cli/test_formats.py has the rules.

#include "formats.hpp"

#include <random>

#include "reading.hpp"
#include "text/row_index.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::test {
namespace {

constexpr const char* kFrame =
    "time: 2024-02-29 08:00:00 2024-02-29 08:00:01 2024-02-29 08:00:59 | alloy: <Stähl> _ <Ti> | vb: 0.1 _ "
    "0.25";

std::string show_fixture(const std::string& name) { return show(read_all({fixture(name)})); }

bool has_parquet() {
  return io::format_by_extension("a.parquet", &io::Format::extensions)->unavailable.empty();
}

/// Reads random ranges of the last column from one opened file, and compares them with a whole read.
void check_ranges(const std::string& path) {
  CAPTURE(path);
  const Communicator self = Communicator::self();
  io::Source source = io::inspect_file(path, {});
  io::index_rows(self, {&source, 1});
  const ColumnRequest request{source.names.back()};
  const Table whole = DataFiles(self, {path}).read({request});
  std::mt19937_64 draw(5);
  for (int trial = 0; trial < 20; ++trial) {
    const std::size_t first = draw() % whole.share.rows;
    const std::size_t count = 1 + draw() % (whole.share.rows - first);
    io::ColumnBuilder builder(request, count, GapMarks(), {});
    source.format->read(
        {source, static_cast<std::int64_t>(first), {0, count}, {{source.names.size() - 1, &builder}}});
    CHECK(std::ranges::equal(std::span(builder.values(), count),
                             std::span(whole.columns[0].values).subspan(first, count)));
  }
}

}  // namespace

TEST_CASE("NumPy's arrays keep their values", "[ranks]") {
  CHECK(show_fixture("npy/by_column.npy") == "V1: 1 3 5 | V2: 2 4 -6");
  CHECK(show_fixture("npy/half.npy") == "V1: 0.5 -65504 5.960464477539063e-08 _");
  CHECK(show_fixture("npy/fields.npy") ==
        "time: 2024-02-29 08:00:00 _ | µ: <Stähl> _ | ok: 1 0 | force_1: 1.5 3 | force_2: 2 _ | span: 1.5 "
        "-0.001 | "
        "id: <9223372036854775809> <7>");
}

TEST_CASE("SciPy's MATLAB files keep their values", "[ranks]") {
  for (const char* name : {"mat/struct.mat", "mat/packed_struct.mat"})
    CHECK(show_fixture(name) == "cut: 1 2 3 | alloy: <Stähl> _ <Ti> | grade: <é1> <b> <c3> | ok: 1 0 1");
  CHECK(show_fixture("mat/matrix.mat") == "a: 1 3 5 | b: 2 4 -6");
  CHECK(show_fixture("mat/cuts.mat") ==
        "run: 1 1 2 2 2 | VB: 0.25 0.25 _ _ _ | AE: 1 2 3 4 5 | mode: <dry> <dry> <wet> <wet> <wet>");
}

TEST_CASE("Workbooks of three programs keep their values", "[ranks]") {
  CHECK(show_fixture("xlsx/openpyxl.xlsx") == kFrame);
  const std::string typed =
      "tool: <T1> <T1> <T2> | time: 2024-02-29 08:00:00 2024-02-29 08:00:01 2024-02-29 08:00:59 | vb: 0.1 "
      "0.2 0.25";
  CHECK(show_fixture("xlsx/libreoffice.xlsx") == typed + " | twice: 0.2 0.4 0.5");
  const DataFiles uncomputed(Communicator::world(), {fixture("xlsx/xlsxwriter.xlsx")});
  CHECK(show(uncomputed.read({{"tool"}, {"time"}, {"vb"}})) == typed);
  CHECK_THAT(failure_of([&] { uncomputed.read({{"twice"}}); }),
             mentions("line 4, column \"twice\": its formula has no saved result"));
}

TEST_CASE("pyarrow's Parquet files keep their values", "[ranks]") {
  if (!has_parquet()) {
    CHECK_THAT(refusal({fixture("parquet/pandas.parquet")}), mentions("conda-forge's libparquet"));
    return;
  }
  CHECK(show_fixture("parquet/pandas.parquet") == kFrame);
  CHECK(show_fixture("parquet/range_index.parquet") == "vb: 0.1 _ 0.25 | cut: 10 12 14");
  const DataFiles spark(Communicator::world(), {fixture("parquet/spark.parquet")});
  CHECK(show(spark.read({{"code"}, {"time"}, {"day"}, {"vb"}, {"id"}, {"ok"}})) ==
        "code: <01> <2> <3> | time: 2024-02-29 08:00:00Z 2024-02-29 08:00:01Z 2024-02-29 08:00:59Z | "
        "day: 2024-02-29 2024-02-29 2024-02-29 | vb: 0.1 _ -2.25 | id: <9223372036854775809> <7> _ | ok: 1 _ "
        "0");
  CHECK_THAT(failure_of([&] { spark.read({{"features"}}); }),
             mentions("column \"features\": it holds values of"));
}

TEST_CASE("An open file gives any range of its rows, in any order") {
  for (const char* name : {"npy/by_column.npy", "mat/matrix.mat", "xlsx/libreoffice.xlsx"})
    check_ranges(fixture(name));
  const ScratchFolder folder;
  std::string text = "LabVIEW Measurement\t\n***End_of_Header***\n";
  for (int row = 0; row < 3000; ++row)
    text += fmt::format("{}{}\t{}\n", row % 700 == 0 ? "Channels\t1\nX_Value\tF\n" : "", row, 3 * row);
  check_ranges(folder.write("t.lvm", text));
  if (!has_parquet()) return;
  const auto numbers = generate(300'000, [](std::size_t row) { return static_cast<double>(row); });
  write_table(Communicator::self(), table_of({number_column("x", numbers)}, Communicator::self()),
              folder.path() / "t.parquet");
  check_ranges(folder.path() / "t.parquet");
}

TEST_CASE("R's write.table is read with its row names and quotes", "[ranks]") {
  // As R 4.2 writes them.
  check_tables({
      {"\"tool\" \"vb\"\n\"1\" \"end mill\" 0.1\n\"4\" NA 0.2\n",
       "V1: 1 4 | tool: <end mill> _ | vb: 0.1 0.2"},
      {"\"vb\"\n\"1\" 0.1\n\"2\" 0.2\n", "V1: 1 2 | vb: 0.1 0.2"},
      {"tool vb\n1 A 0.1\n2 B 0.2\n", "V1: 1 2 | tool: <A> <B> | vb: 0.1 0.2"},
      {"\"x\"\t\"vb\"\n\"a\"\t1\t\n\"b\"\t2\t0,2\n", "V1: <a> <b> | x: 1 2 | vb: _ 0.2"},
      {"\"\",\"vb\"\n\"1\",0.1\n\"2\",0.2\n", "V1: 1 2 | vb: 0.1 0.2"},
      {"\"tool\" \"vb\"\n\"1\" \"1/2\\\" drill\" 0.1\n\"2\" \"\\\"x\\\"\" 0.2\n",
       "V1: 1 2 | tool: <1/2\" drill> <\"x\"> | vb: 0.1 0.2"},
      {"\"folder\",\"vb\"\n\"C:\\\",0.1\n\"D:\\\",0.2\n", "folder: <C:\\> <D:\\> | vb: 0.1 0.2"},
  });
  // A name may as well be missing at the end.
  check_refusals({{"cut,force\n1,300,0.1\n2,310,0.2\n", "row.names = FALSE"},
                  {"cut,force,\n1,300,0.1,\n2,310,0.2,\n", "one name short"},
                  {"t force\n10 300 0.1\n20 310 0.2\n", "3 cells"}});
}

TEST_CASE("Given names go to files without a header", "[ranks]") {
  const ReadOptions named{.names = {"tool", "vb"}};
  check_tables({{"1,0.5\n2,0.7\n", "tool: 1 2 | vb: 0.5 0.7"},
                {"1,\n2,\n", "tool: 1 2 | vb: _ _"},
                {"Trial 7\n\nVB,Tool\n0.5,1\n0.7,2\n", "VB: 0.5 0.7 | Tool: 1 2"}},
               ColumnKind::inferred, named);
  check_refusals({{"1,2,3\n4,5,6\n", "has 3 columns, but"},
                  {"a,b\n1,2\n", "has names of its own (a, b)"},
                  {"1 1:0.5\n0 1:0.7\n", "is LIBSVM"}},
                 ColumnKind::inferred, named);
  check_tables({{"a,b\n1,2\n", "tool: 1 | vb: 2"}}, ColumnKind::inferred,
               {.header = Header::names, .names = named.names});
  check_refusals({{"1,2\n", "has \"a\" twice"}}, ColumnKind::inferred, {.names = {"a", "a"}});
  check_refusals({{"1,2\n", "an empty name"}}, ColumnKind::inferred, {.names = {"a", ""}});
}

}  // namespace wearcast::test
