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
  /// Whether it has no other words, except those such as "id" and "index".
  bool is(std::initializer_list<std::string_view> wanted) const;
  /// Whether it has a word for a time or a count of work done, such as "hours" or "cut".
  bool suggests_age() const;
  /// The words that say what was measured: "vb" for both VB_2 and VBmax, and none for sensor_3.
  std::vector<std::string> stem() const;

 private:
  std::vector<std::string> words_;
};

}  // namespace wearcast
