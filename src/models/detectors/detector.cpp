#include "detectors/detector.hpp"

#include <cmath>

#include "wearcast/core/error.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast::detectors {
namespace {

constexpr std::size_t kWindowsAtOnce = 512;
/// A signal that was constant has no scale, so its scores would be arbitrary.
constexpr double kLargestScore = 1000;

/// A check's errors at the last steps of some windows. Each step's are worked out once.
class StepErrors {
 public:
  StepErrors(const Check& check, const Design& design, std::span<const RowWindow> windows,
             std::size_t mean_rows)
      : signals_(design.steps->width) {
    std::vector<RowWindow> sorted(windows.begin(), windows.end());
    if (!std::ranges::is_sorted(sorted, {}, &RowWindow::last))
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
  void write_means(const RowWindow& window, const ScoredCheck::Mean& mean, std::span<double> means) {
    // Rows mostly come in order, which spares the search.
    if (place_ + 1 < steps_.size() && steps_[place_ + 1].last == window.last) ++place_;
    if (steps_[place_].last != window.last) {
      place_ = static_cast<std::size_t>(std::ranges::lower_bound(steps_, window.last, {}, &RowWindow::last) -
                                        steps_.begin());
    }
    const auto add_up = [&](auto term) {
      const double* errors = &errors_[place_ * signals_];
      std::transform(errors, errors + signals_, means.begin(), term);
      for (std::size_t back = 1; back < std::min(mean.rows, window.length()); ++back) {
        errors -= signals_;
        for (std::size_t signal = 0; signal < signals_; ++signal) means[signal] += term(errors[signal]);
      }
    };
    const double weight = 1 / static_cast<double>(mean.rows);
    if (mean.usual_sizes.empty()) {
      add_up(std::identity());
      for (double& sum : means) sum = std::abs(sum) * weight;
      return;
    }
    add_up([](double error) { return std::abs(error); });
    for (std::size_t signal = 0; signal < signals_; ++signal)
      means[signal] = std::max(0.0, means[signal] * weight - mean.usual_sizes[signal]);
  }

 private:
  std::size_t signals_;
  std::vector<RowWindow> steps_;
  Buffer<double> errors_;
  /// Among `steps_`, that of the latest window.
  std::size_t place_ = 0;
};

std::vector<RowWindow> windows_of(const Design& design, std::span<const std::size_t> rows) {
  std::vector<RowWindow> windows;
  windows.reserve(rows.size());
  for (const std::size_t row : rows) windows.push_back(design.windows[row]);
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
      for (const auto& [rows, factors, usual_sizes] : scored.means) {
        Json& mean = own["means"].emplace_back(Json{{"rows", rows}, {"factors", factors}});
        if (!usual_sizes.empty()) mean["usual_sizes"] = usual_sizes;
      }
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
    TextRows facts{{"threshold", fmt::format("{}, from {} that were not used in training", figure(threshold),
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
    StepErrors errors(*scored.check, design, windows,
                      std::ranges::max_element(scored.means, {}, &ScoredCheck::Mean::rows)->rows);
    std::vector<double> means(scaling_.signals());
    for (std::size_t row = 0; row < windows.size(); ++row) {
      double highest = scores[row];
      for (const ScoredCheck::Mean& mean : scored.means) {
        errors.write_means(windows[row], mean, means);
        for (std::size_t signal = 0; signal < means.size(); ++signal) {
          if (!(means[signal] * mean.factors[signal] > highest)) continue;
          highest = means[signal] * mean.factors[signal];
          causes[row] = static_cast<double>(signal);
        }
      }
      scores[row] = highest;
    }
  }

  SignalScaling scaling_;
  std::vector<ScoredCheck> checks_;
};

/// `scores` ascend.
double threshold_of(std::span<const double> scores, const ParameterValue& false_alarm_rate) {
  const auto count = static_cast<double>(scores.size());
  const std::string text = to_string(false_alarm_rate);
  // Few rows understate how high healthy scores can go, and rows that hardly vary say nothing of it.
  if (text == "auto") return std::max(5.0, 1.5 * scores.back()) * (1 + 2 / std::sqrt(count));
  const double rate = std::stod(text);
  if ((count + 1) * rate < 1) {
    throw input_error(
        "[[false-alarm-rate {}]] needs at least {:.0f} held-out rows, and there are {}. Raise it, or train "
        "on more rows.",
        text, std::ceil(1 / rate - 1), scores.size());
  }
  return scores[static_cast<std::size_t>(std::min(count, std::ceil((count + 1) * (1 - rate)))) - 1];
}

}  // namespace

void DetectorSettings::bind(const ParameterBinder& bind) {
  bind(false_alarm_rate, {.name = "false-alarm-rate",
                          .help = "the share of held-out healthy rows that may raise an alarm. With auto, "
                                  "the threshold is set well above their highest score",
                          .maximum = 0.5,
                          .excludes_minimum = true,
                          .choices = {"auto"},
                          .takes_numbers = true});
  bind(smoothing, {.name = "smoothing",
                   .help = "the number of rows over which errors are averaged. A larger number detects "
                           "smaller faults, but later",
                   .minimum = 1,
                   .maximum = 1000});
}

ErrorSizes::ErrorSizes(const Communicator& comm, const Check& check, const ScoredCheck::Mean& mean,
                       const Design& design, std::initializer_list<const RowMask*> parts)
    : averages(design.steps->width), root_mean_squares(averages), largest(averages) {
  const std::size_t signals = largest.size();
  std::vector<double> means(signals);
  for (const RowMask* part : parts) {
    // A sample is enough for the sums, but would miss rare jumps.
    const std::vector<std::size_t> rows = rows_in(*part);
    const std::vector<std::size_t> sample = sample_rows(comm, design.share, *part, 20000);
    auto next_sampled = sample.begin();
    std::vector<ExactSum> sums(2 * signals);
    for_each_batch(windows_of(design, rows), [&](std::size_t first, std::span<const RowWindow> windows) {
      StepErrors errors(check, design, windows, mean.rows);
      for (std::size_t i = 0; i < windows.size(); ++i) {
        errors.write_means(windows[i], mean, means);
        for (std::size_t signal = 0; signal < signals; ++signal)
          largest[signal] = std::max(largest[signal], means[signal]);
        if (next_sampled == sample.end() || *next_sampled != rows[first + i]) continue;
        ++next_sampled;
        for (std::size_t signal = 0; signal < signals; ++signal) {
          sums[signal].add(means[signal]);
          sums[signals + signal].add(means[signal] * means[signal]);
        }
      }
    });
    comm.sum(sums);
    const auto count = static_cast<double>(std::max<std::int64_t>(1, comm.sum(std::ssize(sample))));
    for (std::size_t signal = 0; signal < signals; ++signal) {
      averages[signal] = std::max(averages[signal], sums[signal].value() / count);
      root_mean_squares[signal] =
          std::max(root_mean_squares[signal], std::sqrt(sums[signals + signal].value() / count));
    }
  }
  comm.max(largest);
}

std::vector<double> ErrorSizes::factors(const SignalScaling& scaling) const {
  std::vector<double> factors(largest.size());
  for (std::size_t signal = 0; signal < factors.size(); ++signal) {
    factors[signal] = 1 / std::max({root_mean_squares[signal], largest[signal] / kHighestHealthyScore,
                                    scaling.finest_error(signal)});
  }
  return factors;
}

std::unique_ptr<Model> calibrate_detector(const Communicator& comm, const Design& design,
                                          const HealthyRows& healthy, std::vector<ScoredCheck> checks,
                                          const DetectorSettings& settings) {
  auto detector = std::make_unique<Detector>(healthy.scaling, std::move(checks));
  const std::vector<RowWindow> windows =
      windows_of(design, sample_rows(comm, design.share, healthy.held_out, 200000));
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
      if (mean.contains("usual_sizes"))
        saved::list_at(mean, "usual_sizes", signals).get_to(scored.means.back().usual_sizes);
    }
    saved::require(!scored.means.empty(), "a check has no means");
  }
  auto detector = std::make_unique<Detector>(scaling, std::move(checks));
  detector->threshold = json.at("threshold").get<double>();
  detector->threshold_rows = json.at("threshold_rows").get<std::int64_t>();
  return detector;
}

}  // namespace wearcast::detectors
