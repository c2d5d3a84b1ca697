#include "dot_columns.hpp"

#include <set>

namespace wearcast {

Terms expand_without(const Table& table, const Problem& problem, std::vector<std::string> left_out) {
  std::vector<std::string> columns = problem.terms.dot_took;
  std::set<std::string> listed(columns.begin(), columns.end());
  for (const auto& others : {problem.terms.dot_left_out, table.names()}) {
    for (const std::string& name : others) {
      if (!listed.insert(name).second) continue;
      columns.push_back(name);
      left_out.push_back(name);
    }
  }
  return expand_formula(parse_formula(problem.formula), columns, left_out, "the data");
}

}  // namespace wearcast
