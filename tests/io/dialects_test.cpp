// Random tables, written in random dialects by code that shares nothing with the reader.

#include <zlib.h>

#include <array>
#include <cstdio>
#include <ctime>

#include "io/reading.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

class Dice {
 public:
  explicit Dice(std::uint32_t seed) : random_(seed, Purpose::row_sample) {}
  std::uint64_t below(std::uint64_t bound) { return random_.below(bound, 0, draws_++); }
  bool one_in(std::uint64_t times) { return below(times) == 0; }
  double number() { return std::ldexp(random_.normal(1, draws_++), static_cast<int>(below(200)) - 100); }
  template <class Value>
  Value pick(std::initializer_list<Value> values) {
    return values.begin()[below(values.size())];
  }

 private:
  Random random_;
  std::uint64_t draws_ = 0;
};

std::string replaced(const std::string& text, char letter, const std::string& by) {
  std::string result;
  for (const char own : text) result += own == letter ? by : std::string(1, own);
  return result;
}

std::string gzipped(std::string text) {
  z_stream stream{};
  REQUIRE(deflateInit2(&stream, 1, Z_DEFLATED, 31, 8, Z_DEFAULT_STRATEGY) == Z_OK);
  std::string packed(deflateBound(&stream, text.size()), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(text.data());
  stream.avail_in = static_cast<uInt>(text.size());
  stream.next_out = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_out = static_cast<uInt>(packed.size());
  REQUIRE(deflate(&stream, Z_FINISH) == Z_STREAM_END);
  packed.resize(stream.total_out);
  deflateEnd(&stream);
  return packed;
}

/// `latin1` becomes UTF-8 or UTF-16.
std::string encoded(const std::string& latin1, Dice& dice) {
  const std::uint64_t kind = dice.below(6);
  if (kind > 1) return (kind == 2 ? "\xEF\xBB\xBF" : "") + replaced(latin1, '\xB5', "\xC2\xB5");
  std::string wide = kind == 0 ? "\xFF\xFE" : "\xFE\xFF";
  for (const char letter : latin1) wide += kind == 0 ? std::string{letter, '\0'} : std::string{'\0', letter};
  return wide;
}

struct Expected {
  std::vector<double> numbers, times, flags;
  Texts notes, places;
};

class Writer {
 public:
  explicit Writer(Dice& dice)
      : dice_(dice),
        separator_(dice.pick({',', ';', '\t', ' ', '|'})),
        ending_(dice.pick({"\n", "\r\n", "\r"})),
        decimal_comma_(dice.one_in(2)),
        quotes_all_(dice.one_in(4)),
        padded_(dice.one_in(3)),
        trailing_(dice.one_in(4)),
        turn_(dice.below(4)),
        dates_(dice.pick({"%F %T", "%FT%T", "%d.%m.%Y %T", "%d-%b-%Y %T"})),
        gap_(dice.pick({"", "NA", "nan", "NULL", "#N/A"})),
        truths_(dice.pick<std::array<const char*, 2>>({{"0", "1"}, {"FALSE", "TRUE"}, {"no", "Yes"}})) {
    if (dice.one_in(3)) add_line("Wear trial 7");
    if (dice.one_in(3)) add_line("# from the logger");
    add_cells({dice.pick({"x", "X"}), "note", "time", "ok"});
    if (dice.one_in(3)) add_cells({"[mm]", "-", "[date]", "-"});
  }

  void add_row(const std::string& path, Expected& expected) {
    while (dice_.one_in(20)) add_line(std::string(dice_.below(4), separator_));
    expected.places.push_back(fmt::format("{}, line {}", path, line_ + 1));
    const double number = expected.numbers.emplace_back(dice_.one_in(10) ? kMissing : dice_.number());
    std::array<char, 40> digits{};
    std::snprintf(digits.data(), digits.size(), "%.17g", number);

    // Its lines may look like rows, comments or the ends of other quotes.
    std::string note = "T";
    for (std::uint64_t parts = dice_.one_in(200) ? 1500 : dice_.below(4); parts > 0; --parts)
      note +=
          dice_.pick({"\n", "\"", ",", ";", "\t", " ", "\xB5", "\n1,a,2,0\n", "\n# \"", "\"\n\"", "\n\n"});
    expected.notes.push_back("<" + replaced(note += 'z', '\xB5', "\xC2\xB5") + ">");

    const auto seconds = static_cast<std::time_t>(expected.times.emplace_back(dice_.below(2'000'000'000)));
    std::tm parts{};
    std::array<char, 40> date{};
    std::strftime(date.data(), date.size(), dates_, gmtime_r(&seconds, &parts));
    const auto flag = static_cast<std::size_t>(expected.flags.emplace_back(dice_.below(2)));
    add_cells({is_missing(number) ? gap_ : replaced(digits.data(), '.', decimal_comma_ ? "," : "."), note,
               date.data(), truths_[flag]});
  }

  const std::string& text() const { return text_; }

 private:
  void add_cells(Texts cells) {
    std::ranges::rotate(cells, cells.begin() + static_cast<std::ptrdiff_t>(turn_));
    std::string line;
    for (const std::string& cell : cells) {
      const bool quoted = quotes_all_ ||
                          cell.find_first_of(std::string("\"\n\t") + separator_) != std::string::npos ||
                          (cell.empty() && separator_ == ' ');
      if (&cell != cells.data()) line += separator_;
      const char* padding = padded_ ? " " : "";
      line += padding + (quoted ? '"' + replaced(cell, '"', "\"\"") + '"' : cell) + padding;
    }
    add_line(trailing_ ? line + separator_ : line);
  }

  void add_line(const std::string& line) {
    line_ += 1 + std::ranges::count(line, '\n');
    text_ += replaced(line + '\n', '\n', ending_);
  }

  Dice& dice_;
  char separator_;
  const char* ending_;
  bool decimal_comma_, quotes_all_, padded_, trailing_;
  std::uint64_t turn_;
  const char* dates_;
  const char* gap_;
  std::array<const char*, 2> truths_;
  std::string text_;
  std::int64_t line_ = 0;
};

bool same_values(const Column& column, const std::vector<double>& all) {
  return !column.is_text &&
         std::ranges::equal(
             column.values, share_of(all, Communicator::world()),
             [](double one, double other) { return one == other || (is_missing(one) && is_missing(other)); });
}

TEST_CASE("Random tables in random dialects read back with their line numbers", "[ranks]") {
  const Communicator world = Communicator::world();
  const ScratchFolder folder;
  for (std::uint32_t seed = 0; seed < (world.size() == 1 ? 100 : 20); ++seed) {
    CAPTURE(seed);
    Dice dice(seed);
    Expected expected;
    Texts paths;
    for (int file = 0; file < 3; ++file) {
      const std::string name = fmt::format("m{}.csv", file);
      Writer writer(dice);
      for (std::uint64_t rows = file == 1 ? 3 + dice.below(4) : 900 + dice.below(300); rows > 0; --rows)
        writer.add_row((folder.path() / name).string(), expected);
      const std::string bytes = encoded(writer.text(), dice);
      paths.push_back(folder.write(name, dice.one_in(5) ? gzipped(bytes) : bytes));
    }
    const Table table = DataFiles(world, paths).read({{"x"}, {"note"}, {"time"}, {"ok"}});
    CHECK(table.share.rows > 0);
    CHECK(same_values(table.columns[0], expected.numbers));
    CHECK((cells_of(table.columns[1]) == expected.notes));
    CHECK(same_values(table.columns[2], expected.times));
    CHECK(same_values(table.columns[3], expected.flags));
    CHECK((generate(table.share.rows, [&](std::size_t row) { return table.locate(row); }) ==
           share_of(expected.places, world)));
  }
}

TEST_CASE("gzip files may be joined, and one that is cut off is refused", "[ranks]") {
  std::string rows;
  for (int row = 0; row < 50000; ++row) rows += fmt::format("{},1\n", row);
  const std::string packed = gzipped("x,y\n" + rows);
  check_tables(
      {{gzipped("x\n1\n") + gzipped("2\n"), "x: 1 2"}, {gzipped("1 2:3\n"), "label: 1 | V1: 0 | V2: 3"}});
  check_refusals({{packed.substr(0, packed.size() - 100), "t.csv is cut off"},
                  {packed.substr(0, packed.size() - 8) + "12345678", "t.csv is damaged"}});
}

}  // namespace
}  // namespace wearcast::test
