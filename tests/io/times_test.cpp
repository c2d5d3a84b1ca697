#include <ctime>

#include "io/reading.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("Timestamps that strftime writes give its seconds") {
  const Random random(1, Purpose::row_sample);
  for (std::uint64_t draw = 0; draw < 300; ++draw) {
    const auto seconds = static_cast<std::time_t>(random.below(3'000'000'000, 0, draw));
    std::tm parts{};
    gmtime_r(&seconds, &parts);
    const auto written = [&](const char* format) {
      std::string text(100, '\0');
      text.resize(std::strftime(text.data(), text.size(), format, &parts));
      return text;
    };
    using enum DateOrder;
    for (const auto& [format, order] : {std::pair("%F %T", dmy),
                                        {"%FT%TZ", mdy},
                                        {"%Y/%m/%d %T +0000", dmy},
                                        {"%Y%m%dT%H%M%S", dmy},
                                        {"%Y-%m-%d_%H-%M-%S", dmy},
                                        {"%d.%m.%Y %T", dmy},
                                        {"%-m/%-d/%Y %-I:%M:%S %p", mdy},
                                        {"%d/%m/%y, %T", dmy},
                                        {"%y-%m-%d %T", ymd},
                                        {"%d-%b-%Y %T", mdy},
                                        {"%B %-d, %Y %T", dmy},
                                        {"%a, %d %b %Y %T GMT", ymd}}) {
      CAPTURE(written(format));
      CHECK(parse_timestamp(written(format)).value_or(Timestamp()).in(order) == static_cast<double>(seconds));
    }
    CHECK(spell_time(static_cast<double>(seconds), {Clock::local}) == written("%F %T"));
  }
}

TEST_CASE("What only resembles a time is none") {
  for (const char* text : {"", "20240115", "2024-02-30", "2024-13-01", "1.2.10", "10.0.0.1", "1:20",
                           "4711-01-02", "May", "Mar 5", "2024-01-01 25:00", "2024-01-01 10:60",
                           "2024-01-01 10:00 CET", "2024-01-01x", "13:00:00 PM"}) {
    CAPTURE(text);
    CHECK_FALSE(parse_timestamp(text));
  }
}

TEST_CASE("A column's dates settle the order of day and month", "[ranks]") {
  check_tables({
      {"t\n01/02/2024\n13/02/2024\n", "t: 2024-02-01 2024-02-13"},
      {"t\n01/02/2024\n1/13/2024\n", "t: 2024-01-02 2024-01-13"},
      {"t\n01.02.24\n02.02.24\n", "t: 2024-02-01 2024-02-02"},
      {"t\n03/03/2024\nNaT\n", "t: 2024-03-03 _"},
      {"t\n2024-03-31T01:59:59.5+01:00\n2024-03-31T03:00:00+02:00\n",
       "t: 2024-03-31 00:59:59.500Z 2024-03-31 01:00:00.000Z"},
      {"t;x\n0:00:01,000001;1\n26:00:00;2\n", "t: 00:00:01.000001 26:00:00.000000 | x: 1 2"},
      {"2024-01-01 10:00,a\n2024-01-01 11:00,b\n",
       "V1: 2024-01-01 10:00:00 2024-01-01 11:00:00 | V2: <a> <b>"},
      {"t\nnew\nworn\nnew\n2024-01-01\n", "t: <new> <worn> <new> <2024-01-01>"},
  });
  check_tables({{"t\n01/02/2024\n", "t: 2024-01-02"}}, ColumnKind::inferred, {.date_order = DateOrder::mdy});
  check_refusals({{"t\n13/02/2024\n", "line 2, column \"t\": \"13/02/2024\" is no date in the order mdy"}},
                 ColumnKind::inferred, {.date_order = DateOrder::mdy});
  check_refusals({
      {"t\n01/01/2024\n01/02/2024\n",
       "line 3, column \"t\": \"01/02/2024\" does not show the order of day, month and year"},
      {"t\n15/01/24\n16/01/24\n", "Add --date-order"},
      {"t\n13/02/2024\n02/14/2024\n15/02/2024\n",
       "line 3, column \"t\": \"02/14/2024\" is no date in the order dmy"},
      {"t\n2024-01-01\n2024-01-02\nsoon\n", "line 4, column \"t\": \"soon\" is not a date or time"},
      {"t\n2024-01-01\n2024-01-02\n45293\n", "line 4, column \"t\": \"45293\" is not a date or time"},
      {"t\n2024-01-01 10:00\n2024-01-01 11:00\n2024-01-01 12:00Z\n",
       "line 4, column \"t\": \"2024-01-01 12:00Z\" stands among"},
  });
}

TEST_CASE("The last rank's rows settle the dates of the first, and other files those of one day", "[ranks]") {
  const ScratchFolder folder;
  std::string content = "t\n";
  for (int row = 0; row < 3000; ++row) content += "01/02/2024\n";
  const std::string european = folder.write("a.csv", content + "13/02/2024\n");
  const std::string american = folder.write("b.csv", content + "02/13/2024\n");
  const std::string one_day = folder.write("c.csv", "t\n03/04/2024\n");
  const Texts both = cells_of(read_all({european, american}).columns[0]);
  CHECK(both[0] == "2024-02-01");
  CHECK(both[3001] == "2024-01-02");
  CHECK(cells_of(read_all({one_day, american}).columns[0])[0] == "2024-03-04");
  CHECK_THAT(refusal({european, american, one_day}), mentions("c.csv, line 2"));
}

}  // namespace
}  // namespace wearcast::test
