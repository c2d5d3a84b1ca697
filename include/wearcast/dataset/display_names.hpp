#pragma once

#include <map>
#include <string>

namespace wearcast {

/// What a report calls the columns and the label, and their units. No model or score depends on them.
struct DisplayNames {
  struct Texts {
    std::map<std::string, std::string> by_column;
    std::string of_label;

    bool empty() const { return by_column.empty() && of_label.empty(); }
  };

  Texts titles;
  Texts units;
};

}  // namespace wearcast
