// tests/cli compares each term with pandas.

#include "wearcast/features/history.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>
#include <stdexcept>

#include "history/terms.hpp"
#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/random.hpp"

namespace wearcast::test {
namespace {

constexpr std::array kTerms{"roll_mean(x, 7)",
                            "roll_sd(x, 20)",
                            "roll_min(x, 1)",
                            "roll_max(x, 700)",
                            "roll_rms(x, 3)",
                            "roll_slope(x, 16)",
                            "ewm(x, 9)",
                            "lag(x, 5)",
                            "diff(x, 300)",
                            "cumsum(x)",
                            "drift(x, 40)",
                            "roll_sd(drift(x, 9) * lag(x), 4)",
                            "roll_median(x, 12)",
                            "baseline(x, 30, 5)",
                            "drift_ratio(x, 400)",
                            "age(x)",
                            "ffill(x)",
                            "time_since(x)",
                            "report_count(x, 12.5)",
                            "time_slope(x)",
                            "roll_median(diff(when(x, x > 0.4)), 5)"};

std::vector<double> draws(std::uint32_t seed, std::size_t rows, double gaps = 0) {
  const Random random(seed, Purpose::sensor_noise);
  return generate(rows, [&](std::size_t row) {
    return random.uniform(0, row) < gaps ? kMissing : random.uniform(1, row);
  });
}

std::vector<std::uint64_t> bits_of(std::span<const double> values) {
  return generate(values.size(), [&](std::size_t row) {
    return is_missing(values[row]) ? 1 : std::bit_cast<std::uint64_t>(values[row]);
  });
}

double time_of(std::size_t row) {
  const std::size_t skipped = row / 3;
  return 0.5 * static_cast<double>(row + skipped);
}

std::vector<double> through(const char* term, std::vector<double> values) {
  history_state(parse_expression(term))->take_at(values, generate(values.size(), time_of));
  return values;
}

/// Tool a has most rows, and the others are mixed in among them. Times are uneven, and have ties.
struct Log {
  std::vector<std::string> tools;
  std::vector<double> times;
  std::vector<double> values = draws(1, 1500, 0.1);

  explicit Log(bool shuffled) {
    const std::vector<double> chances = draws(2, values.size());
    for (std::size_t row = 0; row < values.size(); ++row) {
      const double place = shuffled ? chances[row] : static_cast<double>(row) / 1500;
      tools.emplace_back(shuffled && row % 5 == 0 ? "d" : place < 0.1 ? "b" : place < 0.9 ? "a" : "c");
      times.push_back(std::floor(2000 * place * place));
    }
  }

  std::vector<double> term(const char* text, double step,
                           const Communicator& comm = Communicator::self()) const {
    Table table =
        table_of({text_column("tool", tools), number_column("t", times), number_column("x", values)}, comm);
    const Column tool = table.columns[0];
    const Buffer<double> order = table.columns[1].values;
    add_history(comm, {tool, order, step}, std::array{parse_expression(text)}, table);
    return comm.concatenate<double>(table.columns.back().values);
  }
};

TEST_CASE("every history term is among those tested here, and no other call has a state") {
  for (const HistoryTerm& term : history_terms()) {
    CAPTURE(term.signature.name);
    CHECK(std::ranges::any_of(
        kTerms, [&](const char* text) { return history_term(parse_expression(text)) == &term; }));
  }
  CHECK_THROWS_AS(history_state(parse_expression("round(x, 2)")), std::logic_error);
}

TEST_CASE("history terms have the same bits on any ranks", "[ranks]") {
  const Log log(GENERATE(false, true));
  const double step = GENERATE(0.0, 2.5);
  for (const char* term : kTerms) {
    CAPTURE(term, step);
    CHECK(bits_of(log.term(term, step, Communicator::world())) == bits_of(log.term(term, step)));
  }
}

TEST_CASE("later rows and other tools never change a value") {
  const Log log(true);
  const double step = GENERATE(0.0, 2.5);
  const double now = GENERATE(30.0, 411.0, 1200.0);
  const auto is_past = [&](std::size_t row) { return log.tools[row] == "a" && log.times[row] <= now; };
  Log changed = log;
  const std::vector<double> others = draws(3, log.values.size(), 0.3);
  for (std::size_t row = 0; row < others.size(); ++row) {
    if (is_past(row)) continue;
    changed.values[row] = 1e9 * others[row];
    changed.times[row] += static_cast<double>(row % 7);
  }
  for (const char* term : kTerms) {
    CAPTURE(term, step, now);
    std::vector<double> before = log.term(term, step);
    std::vector<double> after = changed.term(term, step);
    CHECK(bits_of(before) != bits_of(after));
    for (std::size_t row = 0; row < before.size(); ++row) {
      if (!is_past(row)) before[row] = after[row] = 0;
    }
    CHECK(bits_of(before) == bits_of(after));
  }
}

TEST_CASE("a state goes on exactly after it is saved and restored") {
  const std::vector<double> values = draws(4, 800, 0.1);
  for (const char* term : kTerms) {
    CAPTURE(term);
    std::vector<double> results = values;
    std::vector<double> saved;
    for (std::size_t row = 0; row < results.size(); ++row) {
      const auto state = history_state(parse_expression(term));
      state->restore(saved);
      state->take_at({&results[row], 1}, std::array{time_of(row)});
      saved = state->save();
    }
    CHECK(bits_of(results) == bits_of(through(term, values)));
  }
}

TEST_CASE("a rolling median is that of the sorted window, with ties and runs of gaps") {
  const std::size_t length = GENERATE(1U, 2U, 3U, 8U, 101U, 5000U);
  std::vector<double> values = draws(5, 1200, GENERATE(0.0, 0.6));
  for (std::size_t row = 0; row < values.size(); ++row)
    values[row] =
        row % 400 > 380 ? kMissing : std::round(40 * values[row] - static_cast<double>(row % 300) / 9);
  const std::vector<double> expected = generate(values.size(), [&](std::size_t row) {
    const std::span<const double> last = std::span(values).first(row + 1).last(std::min(length, row + 1));
    std::vector<double> window(last.begin(), last.end());
    sort_present(window);
    return window.empty() ? kMissing : (window[(window.size() - 1) / 2] + window[window.size() / 2]) / 2;
  });
  const std::string term = "roll_median(x, " + std::to_string(length) + ")";
  CHECK(bits_of(through(term.c_str(), values)) == bits_of(expected));
}

TEST_CASE("a long run, a high level and a past outlier cost no digits") {
  // Steps of 1/8 on a level of 2^40 are exact.
  std::vector<double> values =
      generate(1000000, [](std::size_t row) { return 0x1p40 + static_cast<double>(row) / 8; });
  values[17] = 1e150;
  CHECK(through("roll_mean(x, 9)", values).back() == values.back() - 0.5);
  CHECK_THAT(through("roll_sd(x, 9)", values).back(), WithinRel(std::sqrt(7.5) / 8, 1e-14));
  CHECK_THAT(through("roll_slope(x, 1000)", values).back(), WithinRel(0.125, 1e-13));
  CHECK_THAT(through("cumsum(x)", std::vector(1000000, 0.1)).back(), WithinRel(1e5, 2e-16));
}

}  // namespace
}  // namespace wearcast::test
