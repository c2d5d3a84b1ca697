#pragma once

#include "linear/linear_fit.hpp"

namespace wearcast {

const std::vector<Parameter>& glm_parameters();
const std::vector<Parameter>& logistic_parameters();

/// Replaces "auto" by the family's own link. Throws an input error for a link that the family cannot have.
void settle_link(Parameters& parameters);
LabelRange glm_label_range(const Parameters& parameters);

/// A generalised linear model. The design has no missing values, and the labels are within their range.
LinearFit fit_glm(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                  const LinearOptions& options = {});
/// The mean on the label's scale. It is missing where the link has no mean for the linear predictor.
Buffer<double> glm_means(const LinearFit& fit, const Design& design, const Parameters& parameters);

/// Collective. A sentence on the masked rows whose linear predictor is not positive although the family needs
/// that, or nothing.
std::string glm_range_note(const Communicator& comm, const LinearFit& fit, const Design& design,
                           const RowMask& rows);
/// Whether there can be such rows.
bool glm_has_edge(const Parameters& parameters);

/// Binomial or multinomial regression of the examples' classes.
LinearFit fit_logistic(const Communicator& comm, const Examples& examples, const Parameters& parameters,
                       const LinearOptions& options = {});
Predictions class_probabilities(const LinearFit& fit, const Design& design);

}  // namespace wearcast
