#include "trees/residuals.hpp"

#include <algorithm>
#include <cmath>

#include "trees/dense_loops.hpp"

namespace wearcast {

Residuals::Residuals(Communicator comm, const Examples& examples, const Ensemble& ensemble, double spread,
                     int bits)
    : comm_(std::move(comm)), spread_(spread), bits_(bits), doubles_(examples.labels.size()) {
  for (std::size_t row = 0; row < doubles_.size(); ++row) {
    doubles_[row] = examples.rows[row] != 0 ? ensemble.base - examples.labels[row] : 0;
  }
  first_format_ = FixedPoint::holding(comm_.max(largest_distance(doubles_, 0)), spread, bits);
  if (first_format_.channels == 1) first_format_.round(doubles_);
  wearcast::add_outputs(ensemble.trees, examples.design, doubles_, &examples.rows);
  doubles_.resize(keep_masked<double>(doubles_, examples.rows.data(), doubles_.data()));
  encode_doubles();
}

double Residuals::round(double output) const {
  if (first_format_.channels == 1) first_format_.round({&output, 1});
  return output;
}

void Residuals::add_outputs(Grower& grower) {
  if (in_doubles_) {
    grower.add_outputs(doubles_);
  } else {
    const double unit = format_.unit();
    if (grower.add_to_targets(targets_, unit)) return;
    doubles_.resize(targets_.channels[0].size());
    std::ranges::transform(targets_.channels[0], doubles_.begin(),
                           [=](std::int32_t target) { return target * unit; });
  }
  encode_doubles();
}

void Residuals::encode_doubles() {
  const double largest = comm_.max(largest_distance(doubles_, 0));
  in_doubles_ = first_format_.channels > 1 || largest >= std::ldexp(first_format_.unit(), Targets::kBits);
  format_ = in_doubles_ ? FixedPoint::holding(largest, spread_, bits_) : first_format_;
  format_.encode(doubles_, 0, targets_);
  if (!in_doubles_) doubles_ = Buffer<double>();
}

}  // namespace wearcast
