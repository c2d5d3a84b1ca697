// Agreement with R's lm, glmnet and survreg. make_expected.R writes the files.

#include <fstream>
#include <iterator>
#include <map>
#include <sstream>

#include "problem.hpp"
#include "support/catch.hpp"

namespace wearcast::test {
namespace {

std::map<std::string, Values> read_sensors() {
  std::ifstream file(WEARCAST_TESTS_DIR "/models/linear/data/sensors.txt");
  std::string line;
  std::getline(file, line);
  std::istringstream header(line);
  const std::vector<std::string> names(std::istream_iterator<std::string>(header), {});
  std::map<std::string, Values> columns;
  std::size_t cell = 0;
  for (double value = 0; file >> value; ++cell) columns[names[cell % names.size()]].push_back(value);
  return columns;
}

struct Reference {
  std::string name;
  Problem problem;
  Values expected;
};

Reference parse_reference(const std::string& line, const std::map<std::string, Values>& sensors) {
  std::istringstream words(line);
  Reference reference;
  std::string label;
  std::string event;
  double ridge = 0;
  std::size_t features = 0;
  words >> reference.name >> label >> event >> ridge >> features;
  Problem& problem = reference.problem;
  problem.labels = sensors.at(label);
  if (event != "-") {
    for (const double value : sensors.at(event)) problem.failed.push_back(value == 1);
    problem.settings = AftSettings();
  }
  problem.shared().reg_param = ridge;
  for (std::string name; problem.features.size() < features && words >> name;) {
    problem.features.push_back(sensors.at(name));
  }
  reference.expected.assign(std::istream_iterator<double>(words), {});
  return reference;
}

TEST_CASE("estimates agree with R", "[ranks]") {
  const auto sensors = read_sensors();
  std::ifstream file(WEARCAST_TESTS_DIR "/models/linear/data/expected.txt");
  std::string line;
  std::getline(file, line);
  int cases = 0;
  for (; std::getline(file, line); ++cases) {
    const Reference reference = parse_reference(line, sensors);
    const WarnedFit fit = reference.problem.fit();
    CAPTURE(reference.name, fit.scale.has_value(), all_notes(fit));
    CHECK(fit.converged);
    check_close(estimates(fit), reference.expected, 1e-8);
  }
  CHECK(cases == 21);
}

}  // namespace
}  // namespace wearcast::test
