// The detector that needs no choice of model. It makes four checks, each for another kind of fault.
#include "built_in.hpp"
#include "detectors/detector.hpp"

namespace wearcast::detectors {
namespace {

/// The longest run of equal values that is told from a longer one.
constexpr std::size_t kLongestRun = 200;

/// With these, a run scores 3 at the length of the longest healthy one, and at least 10 rows. So it raises an
/// alarm at about twice that. A signal that stays the same for long when it is healthy is not judged.
std::vector<double> factors_of_runs(const ErrorSizes& runs) {
  std::vector<double> factors;
  factors.reserve(runs.largest.size());
  for (const double longest : runs.largest)
    factors.push_back(3 * longest <= kLongestRun ? 3 / std::max(longest, 10.0) : 0);
  return factors;
}

/// A check that leaves a signal's errors at 0 does not judge it.
std::vector<double> factors_of_judged(const ErrorSizes& sizes) {
  std::vector<double> factors = sizes.factors();
  for (std::size_t signal = 0; signal < factors.size(); ++signal)
    factors[signal] *= sizes.largest[signal] > 0 ? 1 : 0;
  return factors;
}

class DefaultDetector final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    const Design& design = examples.design;
    const auto smoothing = static_cast<std::size_t>(settings_.smoothing);
    const std::size_t past = smoothing + HealthySample::kLags;
    const RowMask rows = with_healthy_past(comm, examples, examples.rows, past);
    const SignalScaling scaling = SignalScaling::fit(comm, design, rows);
    const HealthySample sample(comm, design, rows, scaling);
    const auto sizes = [&](const Check& check, std::size_t mean_rows) {
      return ErrorSizes(comm, check, mean_rows, design, rows);
    };

    std::vector<ScoredCheck> checks;
    auto course = fit_course_check(sample, scaling);
    std::vector<ScoredCheck::Mean> of_course{{smoothing, sizes(*course, smoothing).factors()},
                                             {1, sizes(*course, 1).factors()}};
    checks.push_back({"course", std::move(course), std::move(of_course)});
    if (auto relation = fit_relation_check(sample, scaling)) {
      const ScoredCheck::Mean mean{smoothing, factors_of_judged(sizes(*relation, smoothing))};
      checks.push_back({"relation", std::move(relation), {mean}});
    }
    // A row is always near itself, so the healthy distances are those of the last third to the rows before
    // it.
    if (const auto earlier = fit_state_check(sample, 2 * sample.rows() / 3, scaling)) {
      const ErrorSizes distances(comm, *earlier, smoothing, design, last_share(comm, rows, 1.0 / 3));
      std::vector<double> factors(scaling.signals());
      for (const std::size_t signal : sample.recurring_signals())
        factors[signal] = distances.factors()[signal];
      checks.push_back(
          {"state", fit_state_check(sample, sample.rows(), scaling), {{smoothing, std::move(factors)}}});
    }
    auto stuck = stuck_check(kLongestRun);
    const ScoredCheck::Mean runs{1, factors_of_runs(sizes(*stuck, 1))};
    checks.push_back({"stuck", std::move(stuck), {runs}});
    return calibrate_detector(comm, design, with_healthy_past(comm, examples, *options.held_out, past),
                              scaling, std::move(checks), settings_);
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return load_detector(json, context.signals.size(), traits().lookback,
                         [](const std::string& name, const Json& own, const SignalScaling& scaling) {
                           return name == "course"     ? load_course_check(own, scaling)
                                  : name == "relation" ? load_relation_check(own, scaling)
                                  : name == "state"    ? load_state_check(own, scaling)
                                  : name == "stuck"    ? stuck_check(kLongestRun)
                                                       : nullptr;
                         });
  }

  LearnerTraits traits() const override {
    return {.lookback =
                std::max(kLongestRun, static_cast<std::size_t>(settings_.smoothing) + HealthySample::kLags)};
  }
  double memory(const DataShape& shape) const override { return window_bytes(shape) + 1.2e8; }

 private:
  DetectorSettings settings_;
};

}  // namespace
}  // namespace wearcast::detectors

namespace wearcast {

Family default_detector_family() {
  return {
      .name = kDefaultDetector,
      .summary =
          "a detector of changes in each signal's course and relations, of new states and of stuck values",
      .make = make_learner<detectors::DefaultDetector>,
      .encoding = Encoding::indicators,
      .only_task = Task::anomaly};
}

}  // namespace wearcast
