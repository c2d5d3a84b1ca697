#include "wearcast/pipeline/input_ranges.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <tuple>
#include <utility>

#include "column_scans.hpp"
#include "pipeline/example.hpp"
#include "support/catch.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("the scans of a column agree with plain loops on every SIMD target") {
  std::vector<double> values =
      generate(GENERATE(1, 9, 70), [](std::size_t i) { return static_cast<double>(i * 7 % 11) - 4; });
  const bool awkward = GENERATE(false, true) && values.size() > 5;
  if (awkward) std::ranges::copy(std::array{kMissing, -0.0, 0.0, 1e300, -2e38}, values.begin() + 1);
  ValueScan expected{values[0], values[0], awkward ? 1 : 0, awkward};
  std::vector<std::uint64_t> hashes;
  for (const double value : values) {
    expected.least = std::fmin(expected.least, value);
    expected.most = std::fmax(expected.most, value);
    const float single = static_cast<float>(std::clamp(value, -1e38, 1e38)) + 0.0F;
    const std::uint64_t bits =
        ((is_missing(value) ? 1 : std::bit_cast<std::uint32_t>(single)) + ~0ULL / 3) * 0x9E3779B97F4A7C15;
    hashes.push_back(bits ^ (bits >> 32));
  }
  on_each_simd_target([&](const std::string& target) {
    CAPTURE(target);
    const ValueScan found = scan_values(values);
    CHECK(std::tie(found.least, found.most, found.gaps, found.repeats) ==
          std::tie(expected.least, expected.most, expected.gaps, expected.repeats));
    std::vector<std::uint64_t> sums(values.size());
    add_scrambled(values, ~0ULL / 3, sums.data());
    CHECK(sums == hashes);
  });
}

TEST_CASE("runs are counted by tool, across ranks, and saved with the ranges", "[ranks]") {
  constexpr std::size_t kRows = 3000;
  const bool interleaved = GENERATE(false, true);
  const auto tool = [&](std::size_t row) { return interleaved ? row % 2 : row / (kRows / 2); };
  const auto age = [&](std::size_t row) { return interleaved ? row / 2 : row % (kRows / 2); };
  const Example example(
      {numbers("life", kRows,
               [&](std::size_t row) { return age(row) == 0 ? kMissing : static_cast<double>(row); }),
       numbers("tool", kRows, tool), numbers("feed", kRows, tool),
       // Where one tool ends and the next begins, the value is the same for longer.
       numbers("level", kRows,
               [&](std::size_t row) { return (age(row) < 1100) == (tool(row) == 0) ? 1 : 2; }),
       numbers("load", kRows,
               [&](std::size_t row) { return age(row) == 7 ? kMissing : static_cast<double>(age(row)); })},
      "life ~ feed + level + load", {{"tool"}});
  const std::vector<InputRange> expected{
      {"feed", 0, 1, 0, 0, 0, 1}, {"level", 1, 2, 0, 1099, 0, 1}, {"load", 1, 1499, 2, 1}};
  const Family& tree = family_named("tree");
  const Pipeline pipeline = fit_pipeline(Communicator::world(), example.data(), example.labels.present,
                                         {&tree, Parameters(tree.parameters)}, {.summarize = true});
  std::vector<InputRange> saved = parse_model(model_text(pipeline), "").input_ranges.value();
  // The first percentile of a sample of 1 to 1,499.
  CHECK_THAT(std::exchange(saved.at(2).small_size, 0), WithinAbs(15, 5));
  CHECK((saved == expected));
  CHECK_THROWS_WITH(model_text(pipeline, 1000), mentions("cannot be loaded"));
}

}  // namespace
}  // namespace wearcast::test
