#pragma once

#include <functional>
#include <span>

#include "trees/ensemble.hpp"

namespace wearcast {

/// `add_outputs` for one design after another, with the trees laid out just once.
using OutputAdder = std::function<void(const Design& design, Predictions& totals, const RowMask* wanted)>;
/// `layout` has the designs' features, and needs no rows.
OutputAdder output_adder(std::span<const Tree> trees, const Design& layout);

/// What the `totals` of the ensemble's first `count` trees stand for.
Predictions predictions_of(const Ensemble& ensemble, std::size_t count, const Predictions& totals);

}  // namespace wearcast
