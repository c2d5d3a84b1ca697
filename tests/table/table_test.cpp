#include "wearcast/table/table.hpp"

#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"
#include "wearcast/table/row_subset.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("shares tile the rows in whole blocks") {
  for (const std::int64_t rows : {0, 3, 256, 257, 100001}) {
    for (const int ranks : {1, 2, 7, 500}) {
      std::int64_t next = 0;
      for (int rank = 0; rank < ranks; ++rank) {
        const Share share = Share::of(rows, rank, ranks);
        REQUIRE(share.first_row == next);
        REQUIRE((share.rows == 0 || share.first_row % 256 == 0));
        next = share.end_row();
      }
      CHECK(next == rows);
    }
  }
}

TEST_CASE("a row is located by file and line") {
  const Table table{.share = {30, 5, 25},
                    .files = {{"a.csv", 0}, {"empty.csv", 10}, {"b.h5", 10}},
                    .lines = {{5, 7}, {8, 12}}};
  CHECK(table.locate(2) == "a.csv, line 9");
  CHECK(table.locate(4) == "a.csv, line 13");
  CHECK(table.locate(5) == "b.h5, row 1");
}

TEST_CASE("a wide table finds its columns after they have moved") {
  Table table;
  for (int i = 0; i < 100; ++i) table.columns.push_back({"x" + std::to_string(i)});
  CHECK(table.find("x7") == &table.columns[7]);
  table.columns.insert(table.columns.begin(), {"first"});
  CHECK(table.find("x7") == &table.columns[8]);
  CHECK(table.find("X50") == &table.columns[51]);
  table.columns[8].name = "renamed";
  table.columns.resize(60);
  CHECK(table.find("x7") == nullptr);
  CHECK(table.find("x90") == nullptr);
  CHECK(table.find("renamed") == &table.columns[8]);
}

TEST_CASE("a subset of rows keeps their values, files and places", "[ranks]") {
  const Communicator world = Communicator::world();
  Table table = table_of(
      {number_column("x", generate(2000, [](std::size_t row) { return static_cast<double>(row); }))}, world);
  table.files = {{"a.h5", 0}, {"unused.h5", 1000}, {"b.h5", 1002}};
  std::vector<std::size_t> rows;
  for (std::size_t row = 0; row < table.share.rows; ++row) {
    if (std::fmod(table.columns[0].values[row], 3) == 0) rows.push_back(row);
  }
  const RowSubset subset(world, table.share, rows);
  const Table taken = subset.take(table);
  REQUIRE(taken.share.total_rows == 667);
  const Buffer<double> numbers = subset.row_numbers();
  for (std::size_t row = 0; row < taken.share.rows; ++row) {
    const std::int64_t source = 3 * (taken.share.first_row + static_cast<std::int64_t>(row));
    REQUIRE(taken.columns[0].values[row] == static_cast<double>(source));
    REQUIRE(numbers[row] == static_cast<double>(source + 1));
    REQUIRE(taken.locate(row) == (source < 1000 ? "a.h5, row " + std::to_string(source + 1)
                                                : "b.h5, row " + std::to_string(source - 1001)));
  }
  const Buffer<double> back = subset.put_back(taken.columns[0].values);
  for (std::size_t row = 0; row < back.size(); ++row)
    REQUIRE((std::ranges::binary_search(rows, row) ? back[row] == table.columns[0].values[row]
                                                   : is_missing(back[row])));
}

TEST_CASE("every rank can fetch the whole table", "[ranks]") {
  const Communicator world = Communicator::world();
  const Column all =
      number_column("x", generate(1500, [](std::size_t row) { return static_cast<double>(row); }));
  const Table copy = fetch_share(world, table_of({all}, world), Share::of(1500, 0, 1));
  CHECK(copy.column("x").values == all.values);
}

TEST_CASE("moments skip gaps and masked rows, and survive a large offset", "[ranks]") {
  const Communicator world = Communicator::world();
  // The rows that count hold 1e12 + 0, 3, 6, ... 2997.
  const auto values = generate(
      3000, [](std::size_t row) { return row % 3 == 1 ? kMissing : 1e12 + static_cast<double>(row); });
  const auto mask = generate(3000, [](std::size_t row) { return static_cast<std::uint8_t>(row % 3 != 2); });
  const Moments found = moments(world, share_of(values, world), share_of(mask, world));
  CHECK(found.count == 1000);
  CHECK(found.mean == 1e12 + 1498.5);
  CHECK(found.squares == 9 * 1000 * (1000.0 * 1000 - 1) / 12);
  CHECK(found.minimum == 1e12);
  CHECK(found.maximum == 1e12 + 2997);
}

TEST_CASE("moments and samples do not depend on the ranks", "[ranks]") {
  const Communicator world = Communicator::world();
  const Random random(5, Purpose::sensor_noise);
  constexpr std::size_t kRows = 400000;
  const auto values = generate(kRows, [&](std::size_t row) { return random.normal(0, row); });
  const RowMask mask(kRows, 1);
  const Moments alone = moments(Communicator::self(), values, mask);
  const Moments shared = moments(world, share_of(values, world), share_of(mask, world));
  CHECK(shared.mean == alone.mean);
  CHECK(shared.squares == alone.squares);

  const Share share = Share::of(kRows, world);
  std::vector<std::size_t> rows = sample_rows(world, share, share_of(mask, world), 100000);
  for (std::size_t& row : rows) row += static_cast<std::size_t>(share.first_row);
  rows = world.concatenate(rows);
  CHECK(rows.size() == kRows / 4);
  CHECK((rows == sample_rows(Communicator::self(), Share::of(kRows, 0, 1), mask, 100000)));
}

}  // namespace
}  // namespace wearcast::test
