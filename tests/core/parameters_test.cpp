#include "wearcast/core/parameters.hpp"

#include "support/catch.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::test {
namespace {

TEST_CASE("a parameter takes what it declares and says so otherwise") {
  const Parameter bins{.name = "bins", .default_value = std::int64_t{9}, .minimum = 2, .maximum = 255};
  CHECK(bins.parse("1e2") == ParameterValue(std::int64_t{100}));
  for (const char* wrong : {"1", "256", "2.5", "", "7x", "nan"}) {
    CHECK_THROWS_WITH(bins.parse(wrong), mentions("--bins must be a whole number from 2 to 255"));
  }
  const Parameter rate{.name = "rate", .default_value = 1.0, .maximum = 1, .excludes_minimum = true};
  CHECK(rate.parse("0.25") == ParameterValue(0.25));
  CHECK_THROWS_WITH(rate.parse("0"), mentions("above 0 and at most 1"));
  const Parameter scaler{.name = "scaler", .default_value = "none", .choices = {"none", "minmax"}};
  CHECK(scaler.parse("MinMax") == ParameterValue("minmax"));
  CHECK_THROWS_WITH(scaler.parse("3"), mentions("one of none, minmax"));
}

TEST_CASE("names match across letter case unless that is ambiguous") {
  const std::vector<std::string> names{"voltage", "F1", "f1x", "Ab", "aB"};
  CHECK(find_name(names, "VOLTAGE") == 0);
  CHECK(find_name(names, "aB") == 4);
  CHECK_FALSE(find_name(names, "ab"));
  CHECK(suggestion(names, "volts") == " Did you mean \"voltage\"?");
  CHECK(suggestion(names, "current").empty());
}

TEST_CASE("lists and counts read as prose") {
  CHECK(split_list("a, b ,,c") == std::vector<std::string>{"a", "b", "", "c"});
  CHECK(list_names(split_list("a,b,c"), 2) == "a, b and 1 more");
  CHECK(counted(1, "row") == "1 row");
  CHECK(counted(1234567, "row") == "1,234,567 rows");
}

}  // namespace
}  // namespace wearcast::test
