#include <fmt/format.h>
#include <fmt/ranges.h>

#include <limits>

#include "io/reading.hpp"

namespace wearcast::test {
namespace {

using Numbers = std::vector<double>;

/// This rank's rows when rank r starts at `start(r)`.
MemoryTable own_part(MemoryTable all, const std::function<std::size_t(std::size_t rank)>& start) {
  const Communicator world = Communicator::world();
  const auto rank = static_cast<std::size_t>(world.rank());
  for (MemoryColumn& column : all.columns) {
    const auto keep_own = [&](auto& values) {
      if (world.rank() + 1 < world.size()) values.resize(std::min(values.size(), start(rank + 1)));
      values.erase(values.begin(),
                   values.begin() + static_cast<std::ptrdiff_t>(std::min(values.size(), start(rank))));
    };
    if (auto* numbers = std::get_if<std::vector<double>>(&column.values)) {
      keep_own(*numbers);
    } else {
      keep_own(std::get<std::vector<std::string>>(column.values));
    }
  }
  return all;
}

std::string csv_of(const MemoryTable& table) {
  std::string header;
  Texts lines;
  for (const MemoryColumn& column : table.columns) {
    header += column.name + ',';
    const auto* numbers = std::get_if<Numbers>(&column.values);
    lines.resize(numbers != nullptr ? numbers->size() : std::get<Texts>(column.values).size());
    for (std::size_t row = 0; row < lines.size(); ++row) {
      lines[row] += numbers != nullptr ? Column().spell((*numbers)[row]) + ','
                                       : '"' + std::get<Texts>(column.values)[row] + "\",";
    }
  }
  // The last column keeps a row of gaps from being an empty line.
  return fmt::format("{}last\n{}0\n", header, fmt::join(lines, "0\n"));
}

/// The cells, their spellings and what a model would save, or the error from its column on.
std::string outcome(const DataFiles& data, const std::vector<ColumnRequest>& requests) {
  try {
    ReadingReport report;
    const Table table = data.read(requests, &report);
    Texts spellings;
    for (const auto& [name, of_column] : report.spellings) {
      for (std::size_t row = 0; row < table.share.rows; ++row)
        spellings.emplace_back(of_column.at(row).value_or("_"));
    }
    const SavedReading& saved = data.reading();
    return fmt::format("{} / {} / {} / {} {} {}", show(table),
                       fmt::join(Communicator::world().concatenate(spellings), " "),
                       fmt::join(report.spelled_numbers, " "), saved.separator.has_value(),
                       saved.date_orders.dotted.has_value(), saved.date_orders.other.has_value());
  } catch (const Error& error) {
    const std::string text = error.what();
    return text.substr(text.find("column \""));
  }
}

TEST_CASE("Columns in memory are read as a CSV file with the same cells is", "[ranks]") {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  const MemoryTable all{{{"wear", Numbers{0.1, kMissing, 1.0 / 3, 999}},
                         {"count", Numbers{3, 3, 10, 1e20}},
                         {"infinite", Numbers{1, -kInfinity, 2, 3}},
                         {"empty", Numbers(4, kMissing)},
                         {"grade", Texts{"a", " b ", "", "NA"}},
                         {"digits", Texts{"007", "1.50", "-", "999"}},
                         {"serial", Texts{"12345678901234567890", "1", "2", "3"}},
                         {"stray", Texts{"1", "2", "oops", "4"}},
                         {"flag", Texts{"yes", "no", "Yes", ""}},
                         {"time", Texts{"2024-03-01 10:00:00", "2024-03-01 10:00:01.5", "", "2024-03-02"}},
                         {"day", Texts{"01/02/2024", "13/02/2024", "14/02/2024", "15/02/2024"}}}};
  const ScratchFolder folder;
  const Communicator world = Communicator::world();
  const std::string path = folder.write("t.csv", csv_of(all));
  for (const ReadOptions& options :
       {ReadOptions(), ReadOptions{.missing = {"wear=999", "oops", "-inf"}, .time_zone = "Europe/Berlin"},
        ReadOptions{.missing = {"", "999"}, .text = {"COUNT"}}}) {
    ReadOptions with_header = options;
    with_header.header = Header::names;
    const DataFiles file(world, {path}, with_header);
    const DataFiles memory(world, own_part(all, [](std::size_t rank) { return rank; }), options);
    for (const MemoryColumn& column : all.columns) {
      for (const ColumnKind kind : {ColumnKind::inferred, ColumnKind::number, ColumnKind::time,
                                    ColumnKind::text, ColumnKind::identifier}) {
        for (const KeepAsText keep : {KeepAsText(), KeepAsText{.spellings = true},
                                      KeepAsText{.yes_and_no = true, .leading_zeros = true}}) {
          CAPTURE(column.name, kind, keep.spellings, options.missing);
          const std::vector<ColumnRequest> requests{{column.name, kind, true, keep, {"0,1", "b"}}};
          CHECK(outcome(memory, requests) == outcome(file, requests));
        }
      }
    }
  }
}

TEST_CASE("The ranks' rows are joined in order and shared out again", "[ranks]") {
  const Communicator world = Communicator::world();
  const MemoryTable all{
      {{"Row", generate(2000, [](std::size_t row) { return static_cast<double>(row); })},
       {"tool", generate(2000, [](std::size_t row) { return std::string(row % 5, 'T'); })},
       {"x", generate(2000, [](std::size_t row) { return std::string(row == 1500 ? "12 A" : "1"); })}}};
  const ScratchFolder folder;
  const std::vector<ColumnRequest> requests{{"ROW"}, {"absent", ColumnKind::number, false}, {"tool"}};
  const std::string expected = show(DataFiles(world, {folder.write("t.csv", csv_of(all))}).read(requests));
  for (const std::size_t rows_each : {0U, 1U, 256U, 700U, 2000U}) {
    MemoryTable own = own_part(all, [&](std::size_t rank) { return rank * rows_each; });
    if (rows_each != 700 && std::get<Numbers>(own.columns[0].values).empty()) own.columns.clear();
    const DataFiles data(world, own);
    CHECK(data.column_names() == Texts{"Row", "tool", "x"});
    const Table table = data.read(requests);
    CHECK(table.share.first_row == Share::of(2000, world).first_row);
    CHECK(show(table) == expected);
    CHECK_THAT(failure_of([&] { data.read({{"x"}}); }),
               mentions("the data, row 1501, column \"x\": \"12 A\" is not a number."));
    CHECK(failure_of([&] { data.read({{"tol"}}); }) ==
          "No column \"tol\" in the data. Did you mean \"tool\"?");
  }
}

TEST_CASE("Strings in memory take the decimal mark of the options", "[ranks]") {
  const MemoryTable own = own_part({{{"a", Texts{"1,5", "1.500"}}, {"b", Numbers{1.5, 0.125}}}},
                                   [](std::size_t rank) { return rank; });
  const Communicator world = Communicator::world();
  CHECK(show(DataFiles(world, own, {.decimal_mark = ','}).read({{"a"}, {"b"}})) ==
        "a: 1.5 1500 | b: 1.5 0.125");
  CHECK_THAT(failure_of([&] { DataFiles(world, own).read({{"a"}}); }), mentions("give --decimal"));
}

TEST_CASE("Every rank refuses a malformed table in memory", "[ranks]") {
  const Communicator world = Communicator::world();
  const MemoryTable good{{{"a", Numbers{1}}, {"b", Numbers{2}}}};
  const auto refused = [&](const MemoryTable& own) {
    return failure_of([&] { DataFiles(world, own).read({{"a"}}); });
  };
  const auto on_last = [&](const MemoryTable& own) {
    return refused(world.rank() + 1 == world.size() ? own : good);
  };
  CHECK(refused({}) == "The data has no columns.");
  CHECK_THAT(refused({{{"a", Numbers()}}}), mentions("no rows in the data"));
  CHECK_THAT(refused({{{"a", Numbers{1}}, {"a ", Numbers{2}}}}), mentions("more than one column \"a \""));
  CHECK_THAT(refused({{{"a", Texts{"\xFF"}}}}), mentions("row 1, column \"a\": \"\\xFF\" is not UTF-8"));
  CHECK_THAT(on_last({{{"a", Numbers{1}}, {"b", Numbers{2, 3}}}}),
             mentions("column \"b\" has 2 rows, but \"a\" has 1 row"));
  if (world.size() == 1) return;
  CHECK_THAT(on_last({{{"a", Numbers{1}}}}), mentions("The data has 1 column on rank"));
  CHECK_THAT(on_last({{{"a", Numbers{1}}, {"c", Numbers{2}}}}), mentions("\"c\" (numbers) on rank"));
  CHECK_THAT(on_last({{{"a", Numbers{1}}, {"b", Texts{"2"}}}}), mentions("but \"b\" (numbers) on rank 0"));
}

}  // namespace
}  // namespace wearcast::test
