#pragma once

#include "wearcast/pipeline/pipeline.hpp"

namespace wearcast {

/// The masked rows whose life is known exactly. One that reaches the label's cap is only known to be as long.
RowMask exact_lives(const Labels& labels, const RowMask& failed, double cap);

/// Collective. The labels, with an estimate in place of each censored one, for learners that know nothing of
/// censoring. An AFT model of the `examples` gives each such row's life, given that it lasted so far. The
/// estimate is its mean or, for classes and quantiles, a random draw. Throws an input error if the label is
/// no life, nor made from one.
Buffer<double> estimate_censored_labels(const Communicator& comm, const Dataset& data,
                                        const Examples& examples, const Pipeline& pipeline,
                                        KnownLifeModels* known);

}  // namespace wearcast
