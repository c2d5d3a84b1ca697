#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/dataset/problem.hpp"

namespace wearcast {

/// Whether the column is part of the group, or is the order, the event or the weight.
bool has_role(const Roles& roles, const std::string& column);

/// The words of a column's name, in lower case and without a unit in brackets.
class NameWords {
 public:
  explicit NameWords(std::string_view name);

  bool has(std::initializer_list<std::string_view> wanted) const;
  /// Whether it has no other words, except those such as "id" and "index".
  bool is(std::initializer_list<std::string_view> wanted) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace wearcast
