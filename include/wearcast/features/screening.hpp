#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

/// A warning for each term that counts rows, identifies them, or alone all but gives the label.
/// Also for each text column whose levels differ in letter case or leading zeros alone. `order` names the
/// column that is meant to count.
std::vector<std::string> screen_terms(const Communicator& comm, const Table& table,
                                      std::span<const Expression> terms, std::span<const double> labels,
                                      const RowMask& rows, std::string_view order);

}  // namespace wearcast
