#pragma once

#include <span>
#include <vector>

#include "trees/ensemble.hpp"
#include "wearcast/core/observer.hpp"
#include "wearcast/core/parameters.hpp"

namespace wearcast {

const std::vector<Parameter>& tree_parameters();
const std::vector<Parameter>& forest_parameters();
const std::vector<Parameter>& boosting_parameters();
/// Makes any `min-instances-per-node` a number. Boosting's default depends on the `rows`, if those are known.
void settle_leaf_size(Parameters& parameters, std::optional<std::int64_t> rows);

Ensemble fit_tree(const Communicator& comm, const Examples& examples, const Parameters& parameters);

// These add rounds to `ensemble`, which is empty or as the observer saw it in the same call, and end as an
// unbroken fit would.
void grow_forest(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                 const Observer& observer, Ensemble& ensemble);
void grow_boosting(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                   const Observer& observer, Ensemble& ensemble);
/// Watches its error on the `held_out` rows, which have labels and are not among the examples'.
void grow_boosting_with_early_stopping(const Communicator& comm, const Examples& examples,
                                       const RowMask& held_out, const Parameters& parameters,
                                       const Observer& observer, Ensemble& ensemble);
/// What that error is called.
std::string held_out_error_name(const Parameters& parameters);

/// For the forest that these examples and parameters gave, on a sample if there are many rows. There is none
/// if every tree drew every row.
std::optional<OutOfBag> out_of_bag(const Communicator& comm, const Examples& examples,
                                   const Parameters& parameters, const Ensemble& forest);

}  // namespace wearcast
