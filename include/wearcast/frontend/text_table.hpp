#pragma once

#include <string>
#include <vector>

namespace wearcast::frontend {

/// Lines up cells. `alignment` has an l or an r for each column.
std::string text_table(const std::vector<std::vector<std::string>>& rows, std::string_view alignment);

}  // namespace wearcast::frontend
