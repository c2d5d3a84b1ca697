// Forecasts that repeat the last value or the last period.
#include <algorithm>

#include "built_in.hpp"
#include "forecasters/forecasters.hpp"
#include "wearcast/core/exact_sum.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::forecasters {
namespace {

class RepeatingModel final : public Model {
 public:
  RepeatingModel(std::vector<std::size_t> periods, std::size_t horizon)
      : periods_(std::move(periods)), horizon_(horizon) {}

  Predictions predict(const Design& design, const RowMask* /*wanted*/) const override {
    Predictions predictions;
    for (std::size_t signal = 0; signal < periods_.size(); ++signal) {
      for (std::size_t step = 1; step <= horizon_; ++step) {
        const std::size_t back = steps_to_same_phase(periods_[signal], step);
        Buffer<double>& values = predictions.emplace_back(design.share.rows);
        for (std::size_t row = 0; row < values.size(); ++row) {
          const RowWindow& window = design.windows[row];
          values[row] = design.steps->at(back < window.length() ? window.before(back) : window.last)[signal];
        }
      }
    }
    return predictions;
  }

  void save(Json& json) const override { json["periods"] = periods_; }
  void describe(const ModelContext& /*context*/, Json& json) const override { save(json); }
  ModelSummary summary(const Json& description) const override {
    TextRows rows{{"signal", "period in steps"}};
    for (std::size_t signal = 0; signal < periods_.size(); ++signal)
      rows.push_back({description["signals"][signal].get<std::string>(), std::to_string(periods_[signal])});
    return {.terms = std::move(rows)};
  }

 private:
  std::vector<std::size_t> periods_;
  std::size_t horizon_;
};

template <bool kHasPeriod>
class RepeatingLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override {
    if (!kHasPeriod) return;
    period_.bind(bind, {.name = "period",
                        .help = "the length of the signals' cycle, in rows. With auto, each signal gets the "
                                "period of up to 500 rows at which it repeats best",
                        .maximum = 10000});
  }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& /*options*/) const override {
    return std::make_unique<RepeatingModel>(kHasPeriod && period_.is("auto")
                                                ? find_periods(comm, examples, lookback())
                                                : std::vector(examples.labels.size(), lookback()),
                                            examples.horizon);
  }
  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    return std::make_unique<RepeatingModel>(read_periods(json, context.signals.size(), lookback()),
                                            context.horizon);
  }

  LearnerTraits traits() const override { return {.lookback = lookback()}; }
  double memory(const DataShape& shape) const override { return window_bytes(shape); }

 private:
  std::size_t lookback() const { return !kHasPeriod ? 1 : period_.is("auto") ? 502 : period_.value(); }

  AutoCount period_;
};

/// The first dip that is nearly as deep as the deepest, so that noise does not choose a multiple of the
/// period.
std::size_t period_of(std::span<const double> differences) {
  std::vector<std::size_t> dips;
  double highest = 0;
  for (std::size_t lag = 2; lag + 1 < differences.size(); ++lag) {
    highest = std::max(highest, differences[lag - 1]);
    if (differences[lag] <= std::min({differences[lag - 1], differences[lag + 1], 0.9 * highest}) &&
        highest > 0)
      dips.push_back(lag);
  }
  if (dips.empty()) return 1;
  const auto depth = [&](std::size_t lag) { return differences[lag]; };
  const double least = depth(std::ranges::min(dips, {}, depth));
  return *std::ranges::find_if(dips, [&](std::size_t lag) { return depth(lag) <= 1.1 * least; });
}

}  // namespace

std::vector<std::size_t> find_periods(const Communicator& comm, const Examples& examples,
                                      std::size_t lookback) {
  constexpr std::int64_t kSampledRows = 4000;
  constexpr std::int64_t kFewestPairs = 20;
  const Design& design = examples.design;
  const std::vector<std::size_t> rows = sample_rows(comm, design.share, examples.rows, kSampledRows);
  std::vector<std::int64_t> pairs(lookback);
  for (const std::size_t row : rows) {
    for (std::size_t lag = 0; lag < design.windows[row].length(); ++lag) ++pairs[lag];
  }
  comm.sum(pairs);
  // Longer lags would be measured on other rows than shorter ones.
  std::erase_if(pairs,
                [least = std::max(kFewestPairs, pairs[0] / 2)](std::int64_t count) { return count < least; });

  std::vector<std::size_t> periods;
  for (std::size_t signal = 0; signal < examples.labels.size(); ++signal) {
    std::vector<ExactSum> sums(pairs.size());
    for (const std::size_t row : rows) {
      const RowWindow& window = design.windows[row];
      for (std::size_t lag = 1; lag < std::min(sums.size(), window.length()); ++lag) {
        const double change =
            design.steps->at(window.last)[signal] - design.steps->at(window.before(lag))[signal];
        sums[lag].add(change * change);
      }
    }
    comm.sum(sums);
    std::vector<double> differences(sums.size());
    for (std::size_t lag = 0; lag < sums.size(); ++lag)
      differences[lag] = sums[lag].value() / static_cast<double>(pairs[lag]);
    periods.push_back(period_of(differences));
  }
  return periods;
}

std::vector<std::size_t> read_periods(const Json& json, std::size_t signals, std::size_t lookback) {
  std::vector<std::size_t> periods;
  for (const Json& period : saved::list_at(json, "periods", signals)) {
    periods.push_back(static_cast<std::size_t>(
        saved::integer_in(period, 1, static_cast<std::int64_t>(lookback) + 1, "a period")));
  }
  return periods;
}

Family last_value_forecaster() {
  return {.name = kLastValue,
          .summary = "the last value, repeated",
          .make = make_learner<RepeatingLearner<false>>,
          .is_default = false};
}

Family last_period_forecaster() {
  return {.name = kLastPeriod,
          .summary = "the last period, repeated",
          .make = make_learner<RepeatingLearner<true>>,
          .is_default = false};
}

}  // namespace wearcast::forecasters

std::vector<wearcast::Family> wearcast::forecaster_families() {
  using namespace forecasters;
  std::vector<Family> all{linear_forecaster(), boosted_forecaster(), last_value_forecaster(),
                          last_period_forecaster()};
  for (Family& family : all) {
    family.encoding = Encoding::indicators;
    family.only_task = Task::forecast;
  }
  return all;
}
