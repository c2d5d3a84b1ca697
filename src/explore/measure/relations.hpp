#pragma once

#include "wearcast/explore/exploration.hpp"

namespace wearcast {

std::vector<Signal> signals_of(const Table& table, const Exploration& found,
                               std::span<const std::size_t> columns);

/// Collective. Sets the members from `with_label` to `sample`, given `columns`, `label` and `features`.
void add_relations(const Communicator& comm, const Table& table, const Column& groups, Exploration& found);

}  // namespace wearcast
