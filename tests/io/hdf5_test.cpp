// fixtures/make.py wrote these files with h5py, and holds the expected values.

#include "io/reading.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::test {
namespace {

std::string show_types(const std::vector<ColumnRequest>& requests) {
  return show(DataFiles(Communicator::world(), {fixture("types.h5")}).read(requests));
}

TEST_CASE("HDF5 columns of every type are read", "[ranks]") {
  CHECK(show_types({{"small"}, {"half"}, {"big_endian"}, {"flag"}, {"fixed"}, {"variable"}}) ==
        "small: -1 0 1 | half: 0.5 _ 2 | big_endian: 0.1 1e+300 -3 | flag: 1 0 1 | fixed: <07> _ <7> | "
        "variable: <\xC2\xB5m> <b> _");
  CHECK(show_types({{"fixed", ColumnKind::number}}) == "fixed: 7 _ 7");
}

TEST_CASE("HDF5 numbers are spelled as in CSV, with all their digits", "[ranks]") {
  CHECK(show_types(
            {{"single", ColumnKind::text}, {"flag", ColumnKind::text}, {"small", ColumnKind::identifier}}) ==
        "single: <1> <0.1> _ | flag: <1> <0> <1> | small: -1 0 1");
  CHECK(show_types({{"serial", ColumnKind::identifier}}) ==
        "serial: <9007199254740992> <9007199254740993> <18446744073709551615>");
}

TEST_CASE("HDF5 columns come in creation order, or else by name") {
  const auto names = [](const char* file) {
    return DataFiles(Communicator::world(), {fixture(file)}).column_names();
  };
  CHECK(names("types.h5").front() == "small");
  CHECK(names("compressed.h5") == Texts{"row", "tool"});
}

TEST_CASE("Compressed HDF5 and CSV are joined", "[ranks]") {
  const ScratchFolder folder;
  const Table table =
      read_all({folder.write("a.csv", "TOOL,row\n0,-1\n"), fixture("compressed.h5")}, ColumnKind::text);
  CHECK(table.column("tool").levels == Texts{"0", "1"});
  CHECK(cells_of(table.column("row")) == generate(2001, [](std::size_t row) {
          return "<" + std::to_string(static_cast<int>(row) - 1) + ">";
        }));
  const std::size_t last = table.share.rows - 1;
  CHECK(table.locate(last) ==
        fixture("compressed.h5") + ", row " + std::to_string(table.share.end_row() - 1));
}

TEST_CASE("A file of format version 1 stays readable") {
  CHECK(show(read_all({fixture("version1.h5")})) == "wear [mm/h]: 0.25 _ -3 | tool: <T1> <\xC2\xB5> _");
}

TEST_CASE("Other HDF5 files are refused with the cause", "[ranks]") {
  const auto column_failure = [](const char* name) { return failure_of([&] { show_types({{name}}); }); };
  CHECK_THAT(column_failure("infinite"),
             mentions("types.h5, row 2, column \"infinite\": \"inf\" is infinite"));
  CHECK_THAT(column_failure("latin"), mentions("row 3, column \"latin\": \"\\xB5m\" is not UTF-8"));
  CHECK_THAT(column_failure("colour"), mentions("column \"colour\": its type"));
  CHECK_THAT(column_failure("lzf"), mentions("lacks compression filter 32000"));
  CHECK_THAT(refusal({fixture("matrix.h5")}), mentions("\"x\" is an array of 2 dimensions"));
  CHECK_THAT(refusal({fixture("group.h5")}), mentions("\"table\" is a group"));
  CHECK_THAT(refusal({fixture("unequal.h5")}), mentions("\"y\" has 2 rows, but \"x\" has 3 rows"));
  CHECK_THAT(refusal({fixture("version2.h5")}), mentions("format version 2"));
  const ScratchFolder folder;
  CHECK_THAT(refusal({folder.write("cut.h5", read_file(fixture("types.h5")).substr(0, 3000))}),
             mentions("cut.h5 is damaged"));
  CHECK_THAT(refusal({folder.write("text.h5", "x\n1\n")}), mentions("not HDF5"));
}

}  // namespace
}  // namespace wearcast::test
