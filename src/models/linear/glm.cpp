#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "linear/inference.hpp"
#include "linear/results.hpp"
#include "linear/solver/separation.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::linear {
namespace {

/// A mean that the link can take, as near the labels' mean as possible. Throws if the labels leave no
/// estimate.
double starting_mean(const Communicator& comm, const Examples& examples, const GlmFamily& family,
                     const GlmShape& shape) {
  const Moments seen = moments(comm, examples.label(), examples.rows);
  if (seen.count == 0) throw input_error("There are no rows to fit.");
  if ((seen.maximum == 0 && (shape.binomial || shape.variance_power > 0)) ||
      (seen.minimum == 1 && shape.binomial)) {
    throw input_error("No finite estimate exists for the {} model: every training row has the same {}.",
                      family.name, examples.classes > 0 ? "class" : fmt::format("label, {}", seen.maximum));
  }
  double mean = seen.mean;
  if (examples.weights) {
    const auto label = [&](std::size_t row) { return examples.label()[row]; };
    mean = weighted_sum(comm, examples.rows, examples.weights, label);
    mean /= weight_of(comm, examples.rows, examples.weights);
  }
  if (std::isfinite(shape.link(mean))) return mean;
  return shape.binomial ? 0.5 : std::max({-seen.minimum, seen.maximum, 1e-100}) / 10;
}

/// The link of a mean near each label. A least-squares fit of these gives a starting point.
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

/// One fit of a GLM. It refers to its arguments.
class Glm {
 public:
  Glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings)
      : settings_(settings),
        family_(*settings.family),
        shape_(settings.shape()),
        mean_(starting_mean(comm, examples, family_, shape_)),
        working_(working_labels(examples.label(), shape_, mean_)),
        columns_(comm, examples, less_offsets(working_, examples.design), settings.fit_intercept),
        no_features_{.share = examples.design.share, .offsets = examples.design.offsets},
        loss_(glm_loss(shape_, examples)),
        gram_(gram_of(columns_, examples.rows)),
        penalty_(Penalty::of(settings, columns_, gram_.spreads).scaled(ridge_factor(), 1)),
        typical_curvature_(curvature_at(shape_.link(mean_))),
        whitening_(gram_, penalty_.scaled(1 / typical_curvature_, 1)) {}

  LinearFit fit(const FitOptions& options) {
    const Solution solution = solve(options.observer);
    LinearFit fit{.predictors = {predictor_of(columns_, solution.coefficients)}};
    record_left_out(columns_, whitening_, fit, options.warn);
    bool may_be_unbounded = !penalty_.any() && (shape_.binomial || has_zero_labels());
    // The sums of the loss and of the squared Pearson residuals.
    std::array<ExactSum, 2> sums;
    const TermVisitor add_sums = [&](const Block& /*block*/, std::span<RowTerms> all) {
      const RowTerms& terms = all[0];
      sums[0].add(block_sum(terms.values));
      if (!family_.estimates_dispersion) return;
      sums[1].add(lane_sum(kBlockRows, [&](std::size_t i) {
        return terms.curvatures[i] > 0 ? terms.slopes[i] / terms.curvatures[i] * terms.slopes[i] : 0;
      }));
    };
    std::optional<Whitening> curvature;
    if (may_be_unbounded || (options.summarize && !penalty_.any())) {
      const Gram gram = std::move(curvature_grams(columns_, loss_, solution.coefficients, add_sums).front());
      curvature.emplace(whitening_, gram, Penalty(), std::max(gram.total_weight, 1e-200));
      may_be_unbounded &= solution.status != Status::converged || has_lost_curvature(*curvature);
      if (options.summarize) curvature->sharpen(gram);
    } else if (options.summarize) {
      columns_.for_each_term(loss_, solution.coefficients, add_sums);
    }
    const std::optional<Warning> failure = may_be_unbounded ? separation_warning() : std::nullopt;
    record_status(solution, fit, options.warn, failure ? failure : zero_mean_warning(solution, fit));
    if (!options.summarize) return fit;
    columns_.comm().sum(sums);
    summarize(solution.coefficients, curvature, sums[0].value(), sums[1].value(), fit);
    return fit;
  }

 private:
  /// Plain least squares has the ridge of `linear`, as it has in glmnet and Spark.
  double ridge_factor() const {
    const bool is_plain =
        !shape_.binomial && family_.variance_power == 0 && shape_.link_power == 1 && gram_.spreads.back() > 0;
    return is_plain ? columns_[columns_.label()].factor / gram_.spreads.back() : 1;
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

  /// The mean loss and the intercept of a model with no features. It gives `mean_` at the mean offset or, if
  /// that has no finite loss, at the least offset.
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

  /// The better of `flat_start` and least squares, with its mean loss. Leaves the label out of the whitening.
  Evaluation find_start() {
    const StandardColumn& label = columns_[columns_.label()];
    std::vector<double> fitted = whitening_.least_squares();
    for (double& coefficient : fitted) coefficient /= -label.factor;
    fitted.front() += label.centre;
    fitted.back() = 0;
    whitening_.leave_out_label();

    const Objective mean_loss = columns_.mean_loss(loss_, columns_.total_weight());
    const auto [flat_loss, intercept] = flat_start();
    if (!penalty_.has_kinks() || !std::isfinite(flat_loss)) {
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
    const double unit = std::max(2 * start.value, 1e-8 * typical_curvature_ * size * size);
    const Penalty penalty = penalty_.scaled(1 / unit, 1 / unit);
    const double divisor = columns_.total_weight() * unit;
    for (double& slope : start.gradient) slope /= unit;
    start.value = start.value / unit + penalty.add_ridge(start.point, start.gradient);
    // The floor keeps steps bounded in directions that only badly fitted rows constrain.
    const RowLoss floored = [&](RowRange rows, std::span<RowTerms> predictors) {
      loss_(rows, predictors);
      for (double& curvature : predictors[0].curvatures) curvature += 1e-10 * typical_curvature_;
    };
    const auto coordinates_at = [&](std::span<const double> coefficients) {
      const Gram gram = std::move(curvature_grams(columns_, floored, coefficients).front());
      return Coordinates{{Whitening(whitening_, gram, penalty, gram.total_weight / divisor)}};
    };
    const double noise =
        8 * std::numeric_limits<double>::epsilon() * size * std::sqrt(typical_curvature_ / unit);
    return minimize_in_rounds(
        {penalty.with_ridge(columns_.mean_loss(loss_, divisor)), penalty, coordinates_at, noise},
        {{whitening_.scaled(typical_curvature_ / unit)}}, std::move(start), settings_, observer);
  }

  /// Whether the fit has lost most of the curvature in some direction, as it does under separation.
  bool has_lost_curvature(const Whitening& curvature) const {
    return !(whitening_.longest_step_of(curvature) * columns_.total_weight() * typical_curvature_ < 100);
  }

  std::optional<Warning> separation_warning() const {
    const std::span<const double> labels = columns_.examples().label();
    const bool binomial = shape_.binomial.has_value();
    const double to_zero = shape_.link_power < 0 ? 1 : -1;
    const DirectionEffect effect = DirectionEffect::of_rows([=](std::size_t row) {
      return labels[row] == 0 ? to_zero : binomial && labels[row] == 1 ? 1 : 0;
    });
    return unbounded_warning(
        columns_.design(), unbounded_features(columns_, effect, {{whitening_}}, gram_.sizes),
        binomial ? "because of perfect separation: this feature predicts the outcome of some or all rows "
                   "without error"
                 : "because of perfect separation: it singles out rows whose labels are all 0");
  }

  /// With a link of positive power, the best fit may lie where a mean reaches 0.
  std::optional<Warning> zero_mean_warning(const Solution& solution, const LinearFit& fit) const {
    if (solution.status == Status::converged || shape_.binomial || shape_.variance_power == 0 ||
        shape_.link_power <= 0)
      return std::nullopt;
    const Moments predictors =
        moments(columns_.comm(), fit.predictors[0].values(columns_.design()), columns_.rows());
    if (predictors.minimum > 1e-6 * predictors.mean) return std::nullopt;
    return Warning{WarningKind::mean_at_zero,
                   message("The fit did not converge: it drives the mean of some rows to 0, and the {} "
                           "family needs a positive mean. Use [[link log]].",
                           family_.name)};
  }

  /// The summed loss of a model with the intercept and the offset alone.
  double null_loss() const {
    if (!no_features_.offsets || !columns_.has_intercept()) return flat_loss_ * columns_.total_weight();
    Glm null(columns_.comm(), without_features(), settings_);
    return null.columns_.total_loss(null.loss_, null.solve(keep_going).coefficients);
  }

  void summarize(std::span<const double> coefficients, const std::optional<Whitening>& curvature, double loss,
                 double pearson, LinearFit& fit) const {
    const double least = saturated_loss(shape_, columns_);
    const double deviance = 2 * (loss - least);
    add_statistics(fit, {{"null_deviance", 2 * (null_loss() - least)}, {"deviance", deviance}});
    const auto rows = static_cast<double>(columns_.row_count());
    const double rank = rank_of(columns_, whitening_);
    if (!curvature || !fit.converged || (family_.estimates_dispersion && rows <= rank)) return;
    const double dispersion = family_.estimates_dispersion ? pearson / (rows - rank) : 1;
    add_statistics(fit, {{"null_df", rows - (columns_.has_intercept() ? 1 : 0)},
                         {"residual_df", rows - rank},
                         {"dispersion", dispersion},
                         {"aic", family_.aic({shape_, columns_, coefficients, deviance, least}) + 2 * rank}});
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
  Gram gram_;
  Penalty penalty_;
  /// The curvature of a row's loss at `mean_`.
  double typical_curvature_;
  Whitening whitening_;
  double flat_loss_ = 0;
};

}  // namespace

LinearFit fit_glm(const Communicator& comm, const Examples& examples, const GlmSettings& settings,
                  const FitOptions& options) {
  return Glm(comm, examples, settings).fit(options);
}

}  // namespace wearcast::linear
