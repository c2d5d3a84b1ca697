#pragma once

#include <initializer_list>
#include <string>
#include <string_view>
#include <vector>

namespace wearcast {

/// The words of a column's name, in lower case and without a unit in brackets.
class NameWords {
 public:
  explicit NameWords(std::string_view name);

  bool has(std::initializer_list<std::string_view> wanted) const;
  /// Whether one of these is all it says, beside words such as "id" and "index".
  bool is(std::initializer_list<std::string_view> wanted) const;

 private:
  std::vector<std::string> words_;
};

}  // namespace wearcast
