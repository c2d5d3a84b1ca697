#include "detectors/check.hpp"

namespace wearcast::detectors {
namespace {

class RangeCheck final : public Check {
 public:
  RangeCheck(SignalRanges ranges, std::vector<double> factors)
      : ranges_(std::move(ranges)), factors_(std::move(factors)) {}

  std::size_t reach() const override { return 0; }
  Buffer<double> errors(const Design& design) const override {
    const std::size_t signals = factors_.size();
    Buffer<double> errors(design.windows.size() * signals);
    for (std::size_t row = 0; row < design.windows.size(); ++row) {
      const double* values = design.steps->at(design.windows[row].last);
      for (std::size_t signal = 0; signal < signals; ++signal)
        errors[row * signals + signal] = ranges_.excess(signal, values[signal]) * factors_[signal];
    }
    return errors;
  }
  void save(Json& json) const override { ranges_.save(json); }

 private:
  SignalRanges ranges_;
  std::vector<double> factors_;
};

}  // namespace

std::unique_ptr<Check> range_check(SignalRanges ranges, const SignalScaling& scaling) {
  return std::make_unique<RangeCheck>(std::move(ranges), scaling.factors);
}

}  // namespace wearcast::detectors
