#include "linear/glm.hpp"

#include <algorithm>
#include <limits>

#include "linear/fitting.hpp"
#include "linear/inference.hpp"
#include "linear/kernels.hpp"
#include "linear/runaway.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::linear {
namespace {

/// A mean that the link can take, as near the labels' own as may be. Throws if the labels leave no estimate.
double usual_mean(const Communicator& comm, const Examples& examples, const GlmFamily& family,
                  const GlmShape& shape) {
  const Moments seen = moments(comm, examples.label(), examples.rows);
  if (seen.count == 0) throw input_error("There are no rows to fit.");
  if ((seen.maximum == 0 && (shape.binomial || shape.variance_power > 0)) ||
      (seen.minimum == 1 && shape.binomial)) {
    throw input_error("No finite estimate exists for the {} model: every training row has the same {}.",
                      family.name, examples.classes > 0 ? "class" : fmt::format("label, {}", seen.maximum));
  }
  const double mean = !examples.weights
                          ? seen.mean
                          : weighted_sum(comm, examples, [&](std::size_t row) {
                              return examples.label()[row];
                            }) / weighted_sum(comm, examples, [](std::size_t /*row*/) { return 1.0; });
  if (std::isfinite(shape.link(mean))) return mean;
  return shape.binomial ? 0.5 : std::max({-seen.minimum, seen.maximum, 1e-100}) / 10;
}

/// Each label as the link's value at a mean near it, which least squares can fit for a start.
Buffer<double> working_labels(std::span<const double> labels, const GlmShape& shape, double mean) {
  Buffer<double> values(labels.size());
  if (shape.binomial) {
    const double low = shape.link(mean / 2);
    const double high = shape.link((1 + mean) / 2);
    std::ranges::transform(labels, values.begin(), [=](double label) { return low + label * (high - low); });
    return values;
  }
  if (shape.link_power == 1) return {labels.begin(), labels.end()};
  std::ranges::transform(labels, values.begin(),
                         [=](double label) { return mean * std::max(0.1, 0.9 * label / mean + 0.1); });
  if (shape.link_power == 0) {
    log_in_place(values);
  } else {
    for (double& value : values) value = shape.link(value);
  }
  return values;
}

/// A GLM's rows and their geometry. It refers to its arguments.
class Glm {
 public:
  Glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings)
      : settings_(settings),
        family_(*settings.family),
        shape_(settings.shape()),
        mean_(usual_mean(comm, examples, family_, shape_)),
        working_(working_labels(examples.label(), shape_, mean_)),
        columns_(comm, examples, less_offsets(working_, examples.design), settings.fit_intercept),
        no_features_{.share = examples.design.share, .offsets = examples.design.offsets},
        loss_(glm_loss(shape_, examples)),
        root_(gram_root(columns_, examples.rows)),
        penalty_(Penalty::of(settings, columns_, root_).scaled(ridge_factor(), 1)),
        usual_curvature_(curvature_at(shape_.link(mean_))),
        whitening_(columns_, root_, penalty_.scaled(1 / usual_curvature_, 1)) {}

  LinearFit fit(const FitOptions& options) {
    const Solution solution = solve(options.observer);
    LinearFit fit{.predictors = {predictor_of(columns_, solution.coefficients)}};
    note_left_out(columns_, whitening_.dependent(), fit, options.warn);
    const bool may_run_off = !penalty_.any() && (shape_.binomial || has_zero_labels());
    std::optional<Whitening> curvature;
    if (may_run_off || (options.summarize && !penalty_.any())) {
      const GramRoot root = curvature_roots(columns_, loss_, solution.coefficients, kGoodForErrors).front();
      curvature.emplace(whitening_, root, Penalty(), std::max(root.total_weight, 1e-200));
    }
    const bool suspect = may_run_off && (solution.status != Status::converged || is_weak(*curvature));
    if (!(suspect && note_separation(solution, fit, options.warn)) && !note_edge(solution, fit, options.warn))
      note_status(solution, fit, options.warn);
    if (options.summarize) summarize(solution.coefficients, curvature, fit);
    return fit;
  }

 private:
  /// Plain least squares has the ridge of `linear`, as it has in glmnet and Spark.
  double ridge_factor() const {
    const bool is_plain =
        !shape_.binomial && family_.variance_power == 0 && shape_.link_power == 1 && root_.spreads.back() > 0;
    return is_plain ? columns_[columns_.label()].factor / root_.spreads.back() : 1;
  }

  double curvature_at(double predictor) const {
    RowTerms terms{.combination = {predictor}};
    glm_terms(shape_, {&mean_, 1}, terms);
    return std::isnormal(terms.curvatures[0]) ? terms.curvatures[0] : 1;
  }

  bool has_zero_labels() const {
    return shape_.variance_power > 0 && shape_.variance_power < 2 && shape_.link_power <= 0 &&
           moments(columns_.comm(), columns_.examples().label(), columns_.rows()).minimum == 0;
  }

  Examples without_features() const {
    const Examples& examples = columns_.examples();
    return {no_features_, examples.labels, examples.rows, examples.weights};
  }

  /// The mean loss, and the intercept, of giving the usual mean at the mean offset or else at the least one.
  std::pair<double, double> flat_start() {
    const Columns ones(columns_.comm(), without_features(), read_from(working_), true);
    const Moments offsets =
        no_features_.offsets ? moments(ones.comm(), *no_features_.offsets, ones.rows()) : Moments();
    const auto at_offset = [&](double offset) {
      const double intercept = columns_.has_intercept() ? shape_.link(mean_) - offset : 0;
      return std::pair(evaluate(ones.mean_loss(loss_, ones.total_weight()), {intercept, 0}).value, intercept);
    };
    const auto usual = at_offset(offsets.mean);
    flat_loss_ = usual.first;
    return std::isfinite(flat_loss_) ? usual : at_offset(offsets.minimum);
  }

  /// The better of that and least squares, with its mean loss. Leaves the label out of the whitening.
  Evaluation find_start() {
    const StandardColumn& label = columns_[columns_.label()];
    std::vector<double> fitted = whitening_.least_squares();
    for (double& coefficient : fitted) coefficient /= -label.factor;
    fitted.front() += label.centre;
    fitted.back() = 0;
    whitening_.leave_out_label();

    const Objective mean_loss = columns_.mean_loss(loss_, columns_.total_weight());
    const auto [flat_loss, intercept] = flat_start();
    if (penalty_.lasso == 0 || !std::isfinite(flat_loss)) {
      Evaluation found = evaluate(mean_loss, std::move(fitted));
      if (found.is_finite() && !(flat_loss <= found.value)) return found;
    }
    std::vector<double> flat(columns_.size());
    flat[0] = intercept;
    if (std::isfinite(flat_loss)) return evaluate(mean_loss, std::move(flat));
    throw input_error(
        "No coefficients were found that give every training row a mean that the {} family allows. Use "
        "[[link log]], or keep the intercept.",
        family_.name);
  }

  Solution solve(const Observer& observer) {
    Evaluation start = find_start();
    // The objective's unit is the start's deviance, but no less than rounding leaves digits for.
    const StandardColumn& label = columns_[columns_.label()];
    const double size = std::abs(label.centre) + 1 / label.factor;
    const double unit = std::max(2 * start.value, 1e-8 * usual_curvature_ * size * size);
    const Penalty penalty = penalty_.scaled(1 / unit, 1 / unit);
    const double divisor = columns_.total_weight() * unit;
    for (double& slope : start.gradient) slope /= unit;
    start.value = start.value / unit + penalty.add_ridge(start.point, start.gradient);
    // The floor keeps steps bounded in directions that only far-off rows resist.
    const RowLoss floored = [&](RowRange rows, std::span<RowTerms> predictors) {
      loss_(rows, predictors);
      for (double& curvature : predictors[0].curvatures) curvature += 1e-10 * usual_curvature_;
    };
    const auto coordinates_at = [&](std::span<const double> coefficients) {
      const GramRoot root = curvature_roots(columns_, floored, coefficients).front();
      return Coordinates{{Whitening(whitening_, root, penalty, root.total_weight / divisor)}};
    };
    const double noise =
        8 * std::numeric_limits<double>::epsilon() * size * std::sqrt(usual_curvature_ / unit);
    return minimize_in_rounds(
        {penalty.with_ridge(columns_.mean_loss(loss_, divisor)), penalty, coordinates_at, noise},
        {{Whitening(whitening_, root_, penalty, usual_curvature_ / unit)}}, std::move(start), settings_,
        observer);
  }

  /// Whether the fit has lost most of the curvature in some direction, as it does while running off.
  bool is_weak(const Whitening& curvature) const {
    double weakness = 0;
    for (std::size_t j = 0; j < columns_.label(); ++j) {
      if (std::ranges::count(curvature.left_out(), j) > 0) continue;
      std::vector<double> step(columns_.size());
      step[j] = 1;
      const std::vector<double> change = whitening_.point(curvature.coefficients(step));
      weakness = std::max(weakness, dot(change, change));
    }
    return !(weakness * columns_.total_weight() * usual_curvature_ < 100);
  }

  bool note_separation(const Solution& solution, LinearFit& fit, const WarningHandler& warn) const {
    const std::span<const double> labels = columns_.examples().label();
    const bool binomial = shape_.binomial.has_value();
    const double to_zero = shape_.link_power < 0 ? 1 : -1;
    const Resistance resistance = Resistance::of_rows([=](std::size_t row) {
      return labels[row] == 0 ? to_zero : binomial && labels[row] == 1 ? 1 : 0;
    });
    const std::vector<std::size_t> features =
        runaway_features(columns_, resistance, {{whitening_}}, root_.sizes);
    if (features.empty()) return false;
    note_runaway(solution, quoted_names(columns_.design(), features),
                 binomial
                     ? "because of perfect separation: it tells the outcome of some or all rows without fail"
                     : "because of perfect separation: it singles out rows whose labels are all 0",
                 fit, warn);
    return true;
  }

  /// With these links, the best fit may lie where a mean reaches 0.
  bool note_edge(const Solution& solution, LinearFit& fit, const WarningHandler& warn) const {
    if (solution.status == Status::converged || shape_.binomial || shape_.variance_power == 0 ||
        shape_.link_power <= 0)
      return false;
    const Moments predictors =
        moments(columns_.comm(), fit.predictors[0].values(columns_.design()), columns_.rows());
    if (predictors.minimum > 1e-6 * predictors.mean) return false;
    fit.iterations = solution.iterations;
    warn({WarningKind::mean_at_zero,
          message("The fit did not converge: it pushes the mean of some rows to 0, below which the {} "
                  "family has none. Use [[link log]].",
                  family_.name)});
    return true;
  }

  /// Of the intercept and the offset alone.
  double null_loss() const {
    if (!no_features_.offsets || !columns_.has_intercept()) return flat_loss_ * columns_.total_weight();
    Glm null(columns_.comm(), without_features(), settings_);
    const Solution solution = null.solve(keep_going);
    return evaluate(null.columns_.mean_loss(null.loss_, 1), solution.coefficients).value;
  }

  /// The sums of the loss and of the squared Pearson residuals.
  std::array<ExactSum, 2> misfit(std::span<const double> coefficients) const {
    std::array<ExactSum, 2> sums;
    columns_.for_each_term(
        loss_, coefficients, [&](RowRange rows, const double* /*block*/, std::span<RowTerms> all) {
          const RowTerms& terms = all[0];
          sums[0].add(lane_sum(rows.count, [&](std::size_t i) { return terms.values[i]; }));
          sums[1].add(lane_sum(rows.count, [&](std::size_t i) {
            return terms.curvatures[i] > 0 ? terms.slopes[i] / terms.curvatures[i] * terms.slopes[i] : 0;
          }));
        });
    columns_.comm().sum(sums);
    return sums;
  }

  void summarize(std::span<const double> coefficients, const std::optional<Whitening>& curvature,
                 LinearFit& fit) const {
    const auto [loss, pearson] = misfit(coefficients);
    const double least = saturated_loss(columns_.comm(), shape_, columns_.examples());
    const double deviance = 2 * (loss.value() - least);
    add_statistics(fit, {{"null_deviance", 2 * (null_loss() - least)}, {"deviance", deviance}});
    const auto rows = static_cast<double>(columns_.row_count());
    const double rank = rank_of(columns_, whitening_);
    if (!curvature || !fit.converged || (family_.estimates_dispersion && rows <= rank)) return;
    const double dispersion = family_.estimates_dispersion ? pearson.value() / (rows - rank) : 1;
    add_statistics(fit, {{"null_df", rows - (columns_.has_intercept() ? 1 : 0)},
                         {"residual_df", rows - rank},
                         {"dispersion", dispersion},
                         {"aic", family_.aic({shape_, columns_, coefficients, deviance}) + 2 * rank}});
    fit.inference = infer(columns_, {loss_, coefficients, *curvature, dispersion});
    fit.inference->degrees = family_.estimates_dispersion ? rows - rank : 0;
  }

  const GlmSettings& settings_;
  const GlmFamily& family_;
  GlmShape shape_;
  double mean_;
  Buffer<double> working_;
  Columns columns_;
  Design no_features_;
  RowLoss loss_;
  GramRoot root_;
  Penalty penalty_;
  /// Of a row at the usual mean.
  double usual_curvature_;
  Whitening whitening_;
  double flat_loss_ = 0;
};

}  // namespace

LinearFit fit_glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings,
                  const FitOptions& options) {
  return Glm(comm, examples, settings).fit(options);
}

}  // namespace wearcast::linear
