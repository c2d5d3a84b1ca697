#pragma once

#include "wearcast/api/tune.hpp"

namespace wearcast::api {

/// Throws an input error for a value out of range, and for options that exclude each other.
SplitOptions split_options(const ValidationOptions& validation, const std::string& fold_column,
                           std::uint32_t seed);

/// Describes the split, and warns if its scores are not for unseen tools.
void log_split(const Context& context, const Split& split, const Roles& roles);

}  // namespace wearcast::api
