#pragma once

#include "wearcast/pipeline/explanation.hpp"

namespace wearcast::stream {

/// For each of some `rows` of a batch, a JSON member with the three inputs that moved its prediction most,
/// and a comma.
std::vector<std::string> top_inputs(const Explainer& explainer, const Table& table, const Design& design,
                                    std::span<const std::size_t> rows);

}  // namespace wearcast::stream
