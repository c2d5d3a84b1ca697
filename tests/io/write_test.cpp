#include "wearcast/io/write.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <algorithm>
#include <csignal>

#include "io/reading.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast::test {
namespace {

namespace fs = std::filesystem;

std::vector<Column> random_columns(std::size_t rows) {
  const Random random(1, Purpose::row_sample);
  const auto number = [&](std::size_t row) {
    const int exponent = static_cast<int>(random.below(2000, 0, row)) - 1000;
    return row % 7 == 0 ? kMissing : std::ldexp(random.normal(1, row), exponent);
  };
  // The long one makes the writers take several rounds.
  const Texts words{"", "a,b", "\"c\"", "\xC2\xB5m", "d; e", "#f", "007", std::string(3000, 'g')};
  const auto word = [&](std::size_t row) { return words[row == 1 ? 7 : random.below(7, 2, row)]; };
  return {number_column("feed [mm/min]", generate(rows, number)),
          text_column("a tool", generate(rows, word))};
}

/// Makes writes past a size fail in this process, as on a full disk.
class FileSizeLimit {
 public:
  explicit FileSizeLimit(rlim_t bytes) : handler_(std::signal(SIGXFSZ, SIG_IGN)) {
    getrlimit(RLIMIT_FSIZE, &usual_);
    const rlimit lowered{bytes, usual_.rlim_max};
    setrlimit(RLIMIT_FSIZE, &lowered);
  }
  ~FileSizeLimit() {
    setrlimit(RLIMIT_FSIZE, &usual_);
    std::signal(SIGXFSZ, handler_);
  }

 private:
  void (*handler_)(int);
  rlimit usual_{};
};

TEST_CASE("A written table reads back equal, and has the bytes that one rank writes", "[ranks]") {
  const Communicator world = Communicator::world();
  const std::string extension = GENERATE(".csv", ".h5");
  const std::size_t rows = GENERATE(30U, 4000U);
  const ScratchFolder folder;
  const Table table = table_of(random_columns(rows), world);
  const std::string path = (folder.path() / ("all" + extension)).string();
  write_table(world, table, path);
  CHECK(show(read_all({path})) == show(table));

  const fs::path own = folder.path() / (std::to_string(world.rank()) + extension);
  write_table(Communicator::self(), table_of(random_columns(rows), Communicator::self()), own);
  CHECK((read_file(own) == read_file(path)));
}

TEST_CASE("CSV has short numbers, and text that a spreadsheet will not run", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  const Table table = table_of({number_column("=x", {0.1, -2, 1e22, kMissing, -0.0, kMissing, 1}),
                                text_column("y", {"=1+1", "-5", "@a,b", "-x", "\tc", "", "two\nlines"})},
                               world);
  write_table(world, table, folder.path() / "t.csv");
  CHECK(read_file(folder.path() / "t.csv") ==
        "'=x,y\n0.1,'=1+1\n-2,-5\n1e+22,\"'@a,b\"\n,'-x\n0,\"'\tc\"\n\"\",\n1,\"two\nlines\"\n");
}

TEST_CASE("A lone column keeps its missing rows", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  const std::string path = (folder.path() / "t.csv").string();
  write_table(world, table_of({number_column("x", {kMissing, 1, kMissing})}, world), path);
  CHECK(show(read_all({path})) == "x: _ 1 _");
}

TEST_CASE("A failed write is one error on all ranks and leaves the old file alone", "[ranks]") {
  const Communicator world = Communicator::world();
  const std::string name = GENERATE("t.csv", "t.h5");
  const ScratchFolder folder;
  const std::string path = folder.write(name, "old");
  const Table table = table_of(random_columns(4000), world);
  const auto write = [&] {
    const FileSizeLimit limit(20000);
    write_table(world, table, path);
  };
  CHECK(failure_of(write, ExitStatus::failed) == "Cannot write " + path + ": File too large.");
  world.barrier();
  CHECK(read_file(path) == "old");
  CHECK(std::distance(fs::directory_iterator(folder.path()), {}) == 1);
}

TEST_CASE("A bad output path is refused before any work", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  const auto message = [&](const char* name) {
    return failure_of([&] { check_table_path(world, folder.path() / name); });
  };
  CHECK_THAT(message("t.xlsx"), mentions(".csv, .h5 or .parquet"));
  CHECK_THAT(message("absent/t.csv"), mentions("its folder does not exist"));
  CHECK(message("t.HDF5") == "no error");
  world.barrier();
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE("Tables are written and read in a process without MPI", "[no_mpi]") {
  const ScratchFolder folder;
  const Communicator self = Communicator::self();
  const MemoryTable rows{{{"x", std::vector{1.5, 2.0}}, {"tool", Texts{"a", "b"}}}};
  for (const char* name : {"t.csv", "t.h5"}) {
    write_table(self, DataFiles(self, rows).read({{"x"}, {"tool"}}), folder.path() / name);
    const Table table = DataFiles(self, {(folder.path() / name).string()}).read({{"x"}, {"tool"}});
    CHECK(table.column("x").values[0] == 1.5);
    CHECK(table.column("tool").levels == Texts{"a", "b"});
  }
}

TEST_CASE("A pending file appears on commit, with the umask's permissions") {
  const ScratchFolder folder;
  const fs::path path = folder.path() / "model.json";
  const mode_t usual = umask(027);
  PendingFile file(path);
  umask(usual);
  file.append("ab");
  file.append("c");
  CHECK_THAT(failure_of([&] { read_file(path); }), mentions("model.json: No such file"));
  file.commit();
  CHECK(read_file(path) == "abc");
  CHECK(fs::status(path).permissions() == fs::perms{0640});
  CHECK_THAT(failure_of([&] { PendingFile{folder.path()}; }), mentions("it is a folder"));
}

}  // namespace
}  // namespace wearcast::test
