// The shortcuts for common cells, each against a plain way of doing the same.

#include <bit>
#include <cstdlib>
#include <ctime>

#include "cells/levels.hpp"
#include "reading.hpp"
#include "text/rows.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

/// Up to 20 digits, with or without a sign, a point and an exponent.
std::string random_number(std::size_t index) {
  const Random random(1, Purpose::sensor_noise);
  std::string text;
  const std::size_t digits = 1 + random.below(20, 0, index);
  for (std::size_t i = 0; i < digits; ++i) text += static_cast<char>('0' + random.below(10, 4 + i, index));
  if (const std::size_t point = random.below(digits + 2, 1, index); point <= digits)
    text.insert(point, 1, '.');
  if (random.below(3, 2, index) == 0) text.insert(0, 1, '-');
  return random.below(10, 3, index) == 0 ? text + "e-3" : text;
}

TEST_CASE("numbers of every length have the bits that strtod gives") {
  constexpr std::size_t kColumns = 3;
  const Texts cells = generate(6000, random_number);
  std::string text = "a,b,c";
  for (std::size_t i = 0; i < cells.size(); ++i)
    text += (i % kColumns == 0 ? "\n" : ",") + (i % 7 == 0 ? '"' + cells[i] + '"' : cells[i]);
  const ScratchFolder folder;
  const std::string path = folder.write("t.csv", text + '\n');
  on_each_simd_target([&](const std::string& target) {
    const Table table = read_all({path}, ColumnKind::number);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      CAPTURE(target, cells[i]);
      REQUIRE(std::bit_cast<std::uint64_t>(table.columns[i % kColumns].values[i / kColumns]) ==
              std::bit_cast<std::uint64_t>(std::strtod(cells[i].c_str(), nullptr)));
    }
  });
}

TEST_CASE("a cell that only looks like a short number is not taken for one") {
  for (const std::string cell : {"1.2.3", "1-2", "--1", "-.", "1x", "\"1\"2", "\"1x\"", "1\xB5"}) {
    CAPTURE(cell);
    const ScratchFolder folder;
    CHECK_THAT(refusal({folder.write("t.csv", "a,b\n1.5,2\n" + cell + ",3\n4.5,5\n")}, ColumnKind::number),
               mentions("line 3"));
  }
}

TEST_CASE("a quote opens a cell only at its start") {
  const auto by_each_letter = [](std::string_view line, bool inside, char separator) {
    bool at_start = !inside;
    for (std::size_t at = 0; at < line.size(); ++at) {
      if (line[at] != '"') {
        at_start =
            !inside && (line[at] == separator || (io::is_blank(line[at]) && (at_start || separator == ' ')));
      } else if (!inside) {
        inside = std::exchange(at_start, false);
      } else if (line.substr(at).starts_with("\"\"")) {
        ++at;
      } else {
        inside = false;
      }
    }
    return inside;
  };
  const Random random(2, Purpose::sensor_noise);
  for (std::size_t i = 0; i < 6000; ++i) {
    std::string line;
    while (line.size() < i % 23) line += "\"\",, \taa"[random.below(8, line.size(), i)];
    const char separator = ",\t "[i % 3];
    CAPTURE(line, separator);
    REQUIRE(io::ends_inside_quotes(line, i % 2 == 0, separator) ==
            by_each_letter(line, i % 2 == 0, separator));
  }
}

TEST_CASE("usual timestamps are read and written as the C library does") {
  const Random random(3, Purpose::sensor_noise);
  for (std::size_t i = 0; i < 2000; ++i) {
    const auto seconds = static_cast<std::time_t>(random.below(9'000'000'000, 0, i)) - 2'000'000'000;
    std::tm fields{};
    std::array<char, 32> text{};
    REQUIRE(std::strftime(text.data(), text.size(), "%F %T.250", gmtime_r(&seconds, &fields)) > 0);
    const double time = static_cast<double>(seconds) + 0.25;
    REQUIRE(parse_timestamp(text.data()).value_or(Timestamp()).seconds[0] == time);
    REQUIRE(spell_time(time, {Clock::local, 3}) == text.data());
  }
  for (const char* wrong : {"2023-02-29 08:00:00", "2024-01-31 08:60:00", "2024-01-3x 08:00:00"})
    CHECK_FALSE(parse_timestamp(wrong));
  CHECK(spell_time(123 * 3600 + 4, {Clock::time_of_day, 0}) == "123:00:04");
}

TEST_CASE("too many texts are found without sharing them, however the ranks hold them", "[ranks]") {
  const Communicator world = Communicator::world();
  const io::CellConverter cells({}, GapMarks(), {});
  constexpr std::size_t kLimit = 1000;
  for (const std::size_t count : {kLimit, kLimit + 1}) {
    // Each rank has its own texts, and all have the first hundred.
    io::Levels levels(kLimit);
    for (std::size_t i = 0; i < count; ++i) {
      if (i < 100 || static_cast<int>(i) % world.size() == world.rank())
        levels.position_of(i, "part " + std::to_string(i));
    }
    CHECK(levels.are_too_many(world, cells) == (count > kLimit));
  }
}

TEST_CASE("a column of many texts keeps each row's own") {
  const Texts texts =
      generate(130000, [](std::size_t row) { return "part" + std::to_string(row * row % 120011); });
  std::string content = "id\n";
  for (const std::string& text : texts) content += text + '\n';
  const ScratchFolder folder;
  const Column column = read_all({folder.write("t.csv", content)}).columns[0];
  CHECK(column.levels.size() == 60006);
  CHECK(generate(texts.size(), [&](std::size_t row) { return column.spell(column.values[row]); }) == texts);
}

}  // namespace
}  // namespace wearcast::test
