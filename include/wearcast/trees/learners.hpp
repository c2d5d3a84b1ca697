#pragma once

#include <span>
#include <vector>

#include "wearcast/core/observer.hpp"
#include "wearcast/core/parameters.hpp"
#include "wearcast/trees/ensemble.hpp"

namespace wearcast {

const std::vector<Parameter>& tree_parameters();
const std::vector<Parameter>& forest_parameters();
const std::vector<Parameter>& boosting_parameters();

/// The masked rows are fitted. There is at least one, and their labels are not missing.
struct Examples {
  const Design& design;
  std::span<const double> labels;
  const RowMask& rows;
};

Ensemble fit_tree(const Communicator& comm, const Examples& examples, const Parameters& parameters);

// Both go on from `partial`, the result of the same call with fewer trees, and end as an unbroken fit would.
Ensemble fit_forest(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                    const Observer& observer = keep_going, Ensemble partial = {});
Ensemble fit_boosting(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                      const Observer& observer = keep_going, Ensemble partial = {});

}  // namespace wearcast
