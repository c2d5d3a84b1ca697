#include "wearcast/core/format.hpp"

#include "io/reading.hpp"

namespace wearcast::test {
namespace {

std::string shown(const std::string& content, const ReadOptions& options = {}) {
  const ScratchFolder folder;
  const DataFiles files(Communicator::world(), {folder.write("t.txt", content)}, options);
  std::vector<ColumnRequest> requests;
  for (const std::string& name : files.column_names()) requests.push_back({name});
  return show(files.read(requests));
}

TEST_CASE("LIBSVM reads the same from either base and in every spelling", "[ranks]") {
  for (const char* content :
       {"1 1:0.5 3:2\n-1 2:7\n1\n", "1 0:0.5 2:2\n-1 1:7\n1\n",
        "\xEF\xBB\xBF# by scikit-learn\r\n+1 qid:3 3:2\t1:5e-1  # first\r\n\r\n -1  2:7 \r\n1.0"}) {
    CAPTURE(content);
    CHECK(shown(content) == "label: 1 -1 1 | V1: 0.5 0 0 | V2: 0 7 0 | V3: 2 0 0");
  }
}

TEST_CASE("a LIBSVM file's base and width come from all of it, or from the training data", "[ranks]") {
  std::string content;
  for (int row = 0; row < 3000; ++row) content += fmt::format("{} 1:{}\n", row % 2, row);
  const ScratchFolder folder;
  const DataFiles files(Communicator::world(), {folder.write("a.txt", content + "1 0:4 5:1\n")});
  CHECK(files.libsvm().value_or(LibsvmLayout()).base == 0);
  CHECK(files.column_names().back() == "V6");
  CHECK(shown("1 1:5\n", {.libsvm = LibsvmLayout{0, 3}}) == "label: 1 | V1: 0 | V2: 5 | V3: 0");
  CHECK_THAT(failure_of([] {
               shown("1 1:5\n1 0:5\n", {.libsvm = LibsvmLayout{1, 3}});
             }),
             mentions("line 2: it has the index 0"));
}

TEST_CASE("a damaged LIBSVM line is refused with its place", "[ranks]") {
  for (const auto& [line, cause] : {std::pair("1 2:3 4", "line 3: \"4\" is not INDEX:VALUE"),
                                    {"1 2:", "line 3: \"2:\" is not"},
                                    {"1 2:3 2:4", "index 2 is there twice"},
                                    {"1:4 2:3", "does not start with a label"},
                                    {"1 1:x", "line 3, column \"V1\": \"x\" is not a number"},
                                    {"1 99999999999:1", "at most 10,000 features"}}) {
    const std::string content = fmt::format("1 1:2\n0 1:3\n{}\n", line);
    CHECK_THAT(failure_of([&] { shown(content); }), mentions(cause));
  }
}

TEST_CASE("skipped lines may hold anything, and still count in messages", "[ranks]") {
  CHECK(shown("B0 1 2\n\"\n\ny x\n1 2\n", {.skip = 3}) == "y: 1 | x: 2");
  CHECK_THAT(failure_of([] { shown("a\nb\ny,x\n1,2\n3,4\n5,z\n", {.skip = 2}); }), mentions("line 6"));
  CHECK_THAT(failure_of([] { shown("y,x\n1,2\n", {.skip = 2}); }),
             mentions("has 2 lines, so --skip 2 leaves none"));
}

}  // namespace
}  // namespace wearcast::test
