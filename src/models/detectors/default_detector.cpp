// The detector that needs no choice of model. It makes five checks, each for another kind of fault.
#include <numbers>

#include "built_in.hpp"
#include "detectors/detector.hpp"

namespace wearcast::detectors {
namespace {

/// The longest run of equal values that is told from a longer one.
constexpr std::size_t kLongestRun = 200;

/// Fits the checks, and the factors that turn their errors into scores.
class CheckFitter {
 public:
  CheckFitter(const Communicator& comm, const Design& design, const HealthyRows& healthy,
              std::size_t smoothing)
      : comm_(comm), design_(design), healthy_(healthy), smoothing_(smoothing) {}

  std::vector<ScoredCheck> fit() const {
    std::vector<ScoredCheck> checks;
    checks.push_back(course());
    const std::vector<double> noise = checks.front().means.back().usual_sizes;
    checks.push_back(range());
    checks.push_back(relation());
    checks.push_back(state(noise));
    checks.push_back(stuck());
    std::erase_if(checks, [](const ScoredCheck& scored) { return scored.check == nullptr; });
    return checks;
  }

 private:
  ErrorSizes sizes_of(const Check& check, const ScoredCheck::Mean& mean) const {
    return {comm_, check, mean, design_, {&healthy_.fitted, &healthy_.held_out}};
  }

  /// A check that leaves a signal's errors at 0 does not judge it.
  std::vector<double> factors_of_judged(const ErrorSizes& sizes) const {
    std::vector<double> factors = sizes.factors(scaling_);
    for (std::size_t signal = 0; signal < factors.size(); ++signal)
      factors[signal] *= sizes.largest[signal] > 1e-6 ? 1 : 0;
    return factors;
  }

  /// Its means find a lasting shift, a jump, and more noise than usual.
  ScoredCheck course() const {
    auto check = fit_course_check(sample_, scaling_);
    const ErrorSizes of_rows = sizes_of(*check, {1});
    ScoredCheck::Mean noise{.rows = smoothing_, .usual_sizes = of_rows.averages};
    ErrorSizes of_noise = sizes_of(*check, noise);
    // Only the half of the means that is above the usual size counts.
    for (double& size : of_noise.root_mean_squares) size *= std::numbers::sqrt2;
    noise.factors = factors_of_judged(of_noise);
    std::vector<ScoredCheck::Mean> means{{smoothing_, factors_of_judged(sizes_of(*check, {smoothing_}))},
                                         {1, factors_of_judged(of_rows)},
                                         std::move(noise)};
    return {"course", std::move(check), std::move(means)};
  }

  /// An alarm comes at about half the range's width outside it, and for a signal that wanders at up to 4.5
  /// times that width.
  ScoredCheck range() const {
    constexpr double kScoreAtMargin = 1.5 * kHighestHealthyScore;
    const auto& [least, most] = healthy_.ranges;
    std::vector<double> factors(scaling_.signals());
    for (std::size_t signal = 0; signal < factors.size(); ++signal) {
      const double width = (most[signal] - least[signal]) * scaling_.factors[signal];
      const SignalHabits& habits = sample_.habits(signal);
      const double margin = width * (0.5 + 4 * habits.wander * habits.wander) + 1.5 * habits.resolution;
      factors[signal] = kScoreAtMargin / std::max(margin, scaling_.finest_error(signal));
    }
    return {"range", range_check(healthy_.ranges, scaling_), {{1, std::move(factors)}}};
  }

  ScoredCheck relation() const {
    auto check = fit_relation_check(sample_, scaling_);
    if (!check) return {};
    std::vector<double> factors = factors_of_judged(sizes_of(*check, {smoothing_}));
    // A signal that wanders will take the fit beyond the values that it was made from.
    for (std::size_t signal = 0; signal < factors.size(); ++signal)
      factors[signal] /= 1 + 2 * sample_.habits(signal).wander;
    return {"relation", std::move(check), {{smoothing_, std::move(factors)}}};
  }

  ScoredCheck state(std::span<const double> noise) const {
    // With more, no healthy state would be near any row.
    constexpr std::size_t kMostSignals = 32;
    std::vector<std::size_t> signals;
    for (std::size_t signal = 0; signal < noise.size(); ++signal) {
      if (sample_.habits(signal).recurs) signals.push_back(signal);
    }
    if (signals.empty()) return {};
    std::ranges::stable_sort(signals, {}, [&](std::size_t signal) { return noise[signal]; });
    signals.resize(std::min(signals.size(), kMostSignals));

    auto check = fit_state_check(sample_, signals, noise, scaling_);
    // A fitted row may itself be one of the states, so only the held-out ones show the healthy errors. They
    // miss some rare states, which calls for a margin.
    constexpr double kMargin = 1.5;
    ErrorSizes sizes(comm_, *check, {smoothing_}, design_, {&healthy_.held_out});
    for (const std::size_t signal : signals) {
      // A coarse sensor's next step is no new state. Nor is a switch that flips a row or two late.
      const SignalHabits& habits = sample_.habits(signal);
      sizes.largest[signal] =
          std::max({sizes.largest[signal], habits.resolution, habits.smallest_change / 5});
    }
    const std::vector<double> of_all = sizes.factors(scaling_);
    std::vector<double> factors(of_all.size());
    for (const std::size_t signal : signals) factors[signal] = of_all[signal] / kMargin;
    return {"state", std::move(check), {{smoothing_, std::move(factors)}}};
  }

  /// A run scores 3 at the length of the longest healthy one, and at least 10 rows. So it raises an alarm at
  /// about twice that. A signal that stays the same for long when it is healthy is not judged.
  ScoredCheck stuck() const {
    auto check = stuck_check(kLongestRun);
    std::vector<double> factors = sizes_of(*check, {1}).largest;
    for (double& longest : factors) longest = 2 * longest < kLongestRun ? 3 / std::max(longest, 10.0) : 0;
    return {"stuck", std::move(check), {{1, std::move(factors)}}};
  }

  const Communicator& comm_;
  const Design& design_;
  const HealthyRows& healthy_;
  std::size_t smoothing_;
  const SignalScaling& scaling_ = healthy_.scaling;
  HealthySample sample_{comm_, design_, healthy_.fitted, scaling_};
};

std::unique_ptr<Check> load_check(const std::string& name, const Json& json, const SignalScaling& scaling) {
  if (name == "course") return load_course_check(json, scaling);
  if (name == "range") return range_check(SignalRanges::load(json, scaling.signals()), scaling);
  if (name == "relation") return load_relation_check(json, scaling);
  if (name == "state") return load_state_check(json, scaling);
  return name == "stuck" ? stuck_check(kLongestRun) : nullptr;
}

class DefaultDetector final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override { settings_.bind(bind); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    const Design& design = examples.design;
    const auto smoothing = static_cast<std::size_t>(settings_.smoothing);
    const HealthyRows healthy(comm, examples, options, smoothing + HealthySample::kLags);
    return calibrate_detector(comm, design, healthy, CheckFitter(comm, design, healthy, smoothing).fit(),
                              settings_);
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return load_detector(json, context.signals.size(), traits().lookback, load_check);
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
  return {.name = kDefaultDetector,
          .summary =
              "a detector of changes in each signal's course, range and relations to the others, of new "
              "operating states and of stuck values",
          .make = make_learner<detectors::DefaultDetector>,
          .encoding = Encoding::indicators,
          .only_task = Task::anomaly};
}

}  // namespace wearcast
