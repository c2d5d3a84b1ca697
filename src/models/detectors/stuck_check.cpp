#include "detectors/check.hpp"

namespace wearcast::detectors {
namespace {

class StuckCheck final : public Check {
 public:
  explicit StuckCheck(std::size_t longest) : longest_(longest) {}

  std::size_t reach() const override { return longest_ - 1; }
  Buffer<double> errors(const Design& design) const override {
    const StepFeatures& steps = *design.steps;
    Buffer<double> runs(design.windows.size() * steps.width);
    for (std::size_t row = 0; row < design.windows.size(); ++row) {
      const RowWindow& window = design.windows[row];
      const bool follows = row > 0 && window.length() > 1 && design.windows[row - 1].last + 1 == window.last;
      for (std::size_t signal = 0; signal < steps.width; ++signal) {
        const auto is_same = [&](std::size_t back) {
          return steps.at(window.last - back)[signal] == steps.at(window.last)[signal];
        };
        std::size_t run = 1;
        if (follows && is_same(1)) run += static_cast<std::size_t>(runs[(row - 1) * steps.width + signal]);
        while (!follows && run < window.length() && is_same(run)) ++run;
        runs[row * steps.width + signal] = static_cast<double>(std::min(run, window.length()));
      }
    }
    return runs;
  }
  void save(Json& /*json*/) const override {}

 private:
  std::size_t longest_;
};

}  // namespace

std::unique_ptr<Check> stuck_check(std::size_t longest) { return std::make_unique<StuckCheck>(longest); }

}  // namespace wearcast::detectors
