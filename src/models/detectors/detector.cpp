#include "detectors/detector.hpp"

#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kWindowsAtOnce = 2048;
/// A signal that was constant has no scale, so its scores would be arbitrary.
constexpr double kLargestScore = 1000;

/// A check's errors at the last steps of some windows. Each step's are worked out once.
class StepErrors {
 public:
  StepErrors(const Check& check, const Design& design, std::span<const RowWindow> windows,
             std::size_t mean_rows)
      : signals_(design.steps->width) {
    std::vector<RowWindow> sorted(windows.begin(), windows.end());
    std::ranges::sort(sorted, {}, &RowWindow::last);
    for (const RowWindow& window : sorted) {
      auto step = static_cast<std::uint32_t>(window.before(mean_rows - 1));
      if (!steps_.empty()) step = std::max(step, steps_.back().last + 1);
      for (RowWindow own{window.first, step}; own.last <= window.last; ++own.last)
        steps_.push_back({static_cast<std::uint32_t>(own.before(check.reach())), own.last});
    }
    errors_ = check.errors(design.with_windows(steps_));
  }

  /// In a tool's first rows, the errors before its start count as 0.
  void write_means(const RowWindow& window, std::size_t rows, std::span<double> means) const {
    const auto last = static_cast<std::size_t>(
        std::ranges::lower_bound(steps_, window.last, {}, &RowWindow::last) - steps_.begin());
    std::ranges::fill(means, 0);
    for (std::size_t back = 0; back < std::min(rows, window.length()); ++back) {
      for (std::size_t signal = 0; signal < signals_; ++signal)
        means[signal] += errors_[(last - back) * signals_ + signal];
    }
    for (double& mean : means) mean = std::abs(mean) / static_cast<double>(rows);
  }

 private:
  std::size_t signals_;
  std::vector<RowWindow> steps_;
  Buffer<double> errors_;
};

std::vector<RowWindow> sample_windows(const Communicator& comm, const Design& design, const RowMask& rows,
                                      std::int64_t most) {
  std::vector<RowWindow> windows;
  for (const std::size_t row : sample_rows(comm, design.share, rows, most))
    windows.push_back(design.windows[row]);
  return windows;
}

template <class Visit>
void for_each_batch(std::span<const RowWindow> windows, Visit visit) {
  for (std::size_t first = 0; first < windows.size(); first += kWindowsAtOnce)
    visit(first, windows.subspan(first, std::min(kWindowsAtOnce, windows.size() - first)));
}

class Detector final : public Model {
 public:
  Detector(SignalScaling scaling, std::vector<ScoredCheck> checks)
      : scaling_(std::move(scaling)), checks_(std::move(checks)) {}

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    Predictions outputs(3, Buffer<double>(design.windows.size(), 0.0));
    for_each_batch(design.windows, [&](std::size_t first, std::span<const RowWindow> windows) {
      for (const ScoredCheck& scored : checks_)
        raise_scores(scored, design, windows, &outputs[0][first], &outputs[2][first]);
    });
    for (std::size_t row = 0; row < design.windows.size(); ++row) {
      outputs[1][row] = outputs[0][row] > threshold ? 1 : 0;
      outputs[0][row] = std::min(outputs[0][row], std::max(kLargestScore, 2 * threshold));
    }
    return outputs;
  }

  void save(Json& json) const override {
    scaling_.save(json);
    json.update({{"threshold", threshold}, {"threshold_rows", threshold_rows}});
    for (const ScoredCheck& scored : checks_) {
      Json& own = json["checks"].emplace_back(Json{{"name", scored.name}});
      for (const auto& [rows, factors] : scored.means)
        own["means"].push_back({{"rows", rows}, {"factors", factors}});
      scored.check->save(own);
    }
  }

  void describe(const ModelContext& context, Json& json) const override {
    json.update(
        {{"threshold", threshold}, {"threshold_rows", threshold_rows}, {"watched_signals", context.signals}});
    for (const ScoredCheck& scored : checks_) {
      Json& judged = json["checks"][scored.name] = Json::array();
      for (std::size_t signal = 0; signal < scaling_.signals(); ++signal) {
        if (scored.means.front().factors[signal] > 0) judged.push_back(context.signals[signal]);
      }
    }
  }

  ModelSummary summary(const Json& description) const override {
    TextRows facts{{"threshold", fmt::format("{}, from {} that the fit did not see", figure(threshold),
                                             counted(threshold_rows, "healthy row"))}};
    for (const auto& [name, judged] : description["checks"].items()) {
      if (!judged.empty())
        facts.push_back({name + " check", list_names(judged.get<std::vector<std::string>>())});
    }
    return {.facts = std::move(facts)};
  }

  ModelDetails details() const override { return {.alarm_threshold = threshold}; }

  double threshold = std::numeric_limits<double>::infinity();
  std::int64_t threshold_rows = 0;

 private:
  void raise_scores(const ScoredCheck& scored, const Design& design, std::span<const RowWindow> windows,
                    double* scores, double* causes) const {
    const StepErrors errors(*scored.check, design, windows,
                            std::ranges::max_element(scored.means, {}, &ScoredCheck::Mean::rows)->rows);
    std::vector<double> means(scaling_.signals());
    for (std::size_t row = 0; row < windows.size(); ++row) {
      for (const auto& [rows, factors] : scored.means) {
        errors.write_means(windows[row], rows, means);
        for (std::size_t signal = 0; signal < means.size(); ++signal) {
          if (!(means[signal] * factors[signal] > scores[row])) continue;
          scores[row] = means[signal] * factors[signal];
          causes[row] = static_cast<double>(signal);
        }
      }
    }
  }

  SignalScaling scaling_;
  std::vector<ScoredCheck> checks_;
};

/// `scores` ascend.
double threshold_of(std::span<const double> scores, const ParameterValue& false_alarm_rate) {
  const auto count = static_cast<double>(scores.size());
  const auto exceeded_by = [&](double share) {
    return scores[static_cast<std::size_t>(std::min(count, std::ceil((count + 1) * (1 - share)))) - 1];
  };
  const std::string text = to_string(false_alarm_rate);
  // One glitch among the healthy rows must not make the detector deaf. Healthy errors are scaled to about 1,
  // so the threshold is above that even if nothing varies.
  if (text == "auto") return 1.5 * std::max(1.0, std::min(scores.back(), 3 * exceeded_by(0.01)));
  const double rate = std::stod(text);
  if ((count + 1) * rate < 1) {
    throw input_error(
        "[[false-alarm-rate {}]] needs at least {:.0f} held-out rows, and there are {}. Raise it, or train "
        "on more "
        "rows.",
        text, std::ceil(1 / rate - 1), scores.size());
  }
  return exceeded_by(rate);
}

}  // namespace

void DetectorSettings::bind(const ParameterBinder& bind) {
  bind(false_alarm_rate,
       {.name = "false-alarm-rate",
        .help = "the share of held-out healthy rows that may be above the threshold. With auto, the "
                "threshold is 1.5 times their highest score",
        .maximum = 0.5,
        .excludes_minimum = true,
        .choices = {"auto"},
        .takes_numbers = true});
  bind(smoothing, {.name = "smoothing",
                   .help = "the rows over which errors are averaged. More find smaller faults, but later",
                   .minimum = 1,
                   .maximum = 1000});
}

ErrorSizes::ErrorSizes(const Communicator& comm, const Check& check, std::size_t mean_rows,
                       const Design& design, const RowMask& rows)
    : largest(design.steps->width) {
  const std::vector<RowWindow> sample = sample_windows(comm, design, rows, 50000);
  std::vector<ExactSum> squares(largest.size());
  std::vector<double> means(largest.size());
  for_each_batch(sample, [&](std::size_t /*first*/, std::span<const RowWindow> windows) {
    const StepErrors errors(check, design, windows, mean_rows);
    for (const RowWindow& window : windows) {
      errors.write_means(window, mean_rows, means);
      for (std::size_t signal = 0; signal < means.size(); ++signal) {
        squares[signal].add(means[signal] * means[signal]);
        largest[signal] = std::max(largest[signal], means[signal]);
      }
    }
  });
  comm.sum(squares);
  comm.max(largest);
  const auto count = static_cast<double>(std::max<std::int64_t>(1, comm.sum(std::ssize(sample))));
  for (const ExactSum& sum : squares) root_mean_squares.push_back(std::sqrt(sum.value() / count));
}

std::vector<double> ErrorSizes::factors() const {
  // In standard deviations of the signal.
  constexpr double kFinestError = 1e-3;
  std::vector<double> factors(largest.size());
  for (std::size_t signal = 0; signal < factors.size(); ++signal)
    factors[signal] = 1 / std::max({root_mean_squares[signal], largest[signal] / 4, kFinestError});
  return factors;
}

std::unique_ptr<Model> calibrate_detector(const Communicator& comm, const Design& design,
                                          const RowMask& held_out, SignalScaling scaling,
                                          std::vector<ScoredCheck> checks, const DetectorSettings& settings) {
  auto detector = std::make_unique<Detector>(std::move(scaling), std::move(checks));
  const std::vector<RowWindow> windows = sample_windows(comm, design, held_out, 200000);
  std::vector<double> scores =
      comm.concatenate<double>(detector->predict(design.with_windows(windows), nullptr)[0]);
  sort_values(scores);
  detector->threshold = threshold_of(scores, settings.false_alarm_rate);
  detector->threshold_rows = std::ssize(scores);
  return detector;
}

std::unique_ptr<Model> load_detector(const Json& json, std::size_t signals, std::size_t lookback,
                                     const CheckReader& read_check) {
  const SignalScaling scaling{FeatureScaling::load(json, signals)};
  std::vector<ScoredCheck> checks;
  for (const Json& own : saved::list_at(json, "checks")) {
    ScoredCheck& scored = checks.emplace_back(ScoredCheck{own.at("name").get<std::string>()});
    scored.check = read_check(scored.name, own, scaling);
    saved::require(scored.check != nullptr, "it has a check that its model does not");
    const auto most_rows =
        static_cast<std::int64_t>(lookback) - static_cast<std::int64_t>(scored.check->reach());
    for (const Json& mean : saved::list_at(own, "means")) {
      scored.means.push_back(
          {static_cast<std::size_t>(saved::integer_in(mean.at("rows"), 1, most_rows + 1, "a mean's rows")),
           saved::list_at(mean, "factors", signals).get<std::vector<double>>()});
    }
    saved::require(!scored.means.empty(), "a check has no means");
  }
  auto detector = std::make_unique<Detector>(scaling, std::move(checks));
  detector->threshold = json.at("threshold").get<double>();
  detector->threshold_rows = json.at("threshold_rows").get<std::int64_t>();
  return detector;
}

RowMask with_healthy_past(const Communicator& comm, const Examples& examples, const RowMask& rows,
                          std::size_t steps) {
  constexpr std::int64_t kFewestRows = 10;
  RowMask kept = rows;
  for (std::size_t row = 0; row < kept.size(); ++row) {
    const RowWindow& window = examples.design.windows[row];
    const auto healthy = examples.label().begin();
    if (kept[row] != 0 && std::find(healthy + static_cast<std::ptrdiff_t>(window.before(steps)),
                                    healthy + window.last, 0) != healthy + window.last)
      kept[row] = 0;
  }
  if (count_rows(comm, kept) < kFewestRows) {
    throw input_error("There are too few healthy rows in a row to learn from. A detector needs at least {}.",
                      4 * kFewestRows);
  }
  return kept;
}

}  // namespace wearcast::detectors
