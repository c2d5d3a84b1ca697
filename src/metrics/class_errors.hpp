#pragma once

#include "wearcast/metrics/metrics.hpp"

namespace wearcast {

/// Collective. Adds the confusion matrix and the curves to `errors`, which has the masked rows' count and
/// weight.
void count_classes(const Communicator& comm, const Labels& labels, const Predictions& probabilities,
                   std::span<const double> chosen, const RowMask& rows, const Scoring& scoring,
                   Errors& errors);

/// With two classes, the figures are the second's. With more, they are the classes' means by support.
Metrics class_metrics(const Errors& errors);

}  // namespace wearcast
