#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "wearcast/features/expression.hpp"

namespace wearcast {

/// A warning for each term that counts rows, identifies them, or nearly equals the label, and for each text
/// column whose levels differ only in letter case or leading zeros. The `order` column may count rows.
std::vector<std::string> screen_terms(const Communicator& comm, const Table& table,
                                      std::span<const Expression> terms, std::span<const double> labels,
                                      const RowMask& rows, std::string_view order);

}  // namespace wearcast
