#include <algorithm>
#include <array>

#include "linear/inference.hpp"
#include "linear/results.hpp"
#include "linear/solver/separation.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::linear {
namespace {

/// The intercept of a class that no training row has, whose probability is then 0.
constexpr double kAbsentClass = -1e300;

/// The curvatures are the diagonal of the Hessian, with a floor that keeps steps bounded.
RowLoss multinomial_loss(std::span<const double> classes) {
  return [classes](RowRange rows, std::span<RowTerms> predictors) {
    const double* own = &classes[rows.first];
    std::array<double, kBlockRows> largest = predictors[0].combination;
    std::array<double, kBlockRows> total{};
    std::array<double, kBlockRows> chosen{};
    for (const RowTerms& terms : predictors) {
      for (std::size_t i = 0; i < rows.count; ++i) largest[i] = std::max(largest[i], terms.combination[i]);
    }
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      RowTerms& terms = predictors[k];
      for (std::size_t i = 0; i < rows.count; ++i) {
        terms.slopes[i] = terms.combination[i] - largest[i];
        chosen[i] += own[i] == static_cast<double>(k) ? terms.slopes[i] : 0;
      }
      exp_in_place({terms.slopes.data(), rows.count});
      add_scaled({total.data(), rows.count}, 1, terms.slopes);
    }
    for (std::size_t k = 0; k < predictors.size(); ++k) {
      RowTerms& terms = predictors[k];
      for (std::size_t i = 0; i < rows.count; ++i) {
        const double probability = terms.slopes[i] / total[i];
        terms.curvatures[i] = probability * (1 - probability) + 1e-10;
        terms.slopes[i] = probability - (own[i] == static_cast<double>(k) ? 1 : 0);
      }
    }
    log_in_place({total.data(), rows.count});
    std::ranges::transform(total, chosen, predictors[0].values.begin(), std::minus());
  };
}

/// The classes that the masked rows have, numbered anew.
struct PresentClasses {
  std::vector<std::size_t> originals;
  std::vector<double> weights;
  Buffer<double> labels;

  PresentClasses(const Communicator& comm, const Examples& examples)
      : labels(examples.rows.size(), kMissing) {
    for (std::size_t k = 0; k < examples.classes; ++k) {
      const auto is_member = [&](std::size_t row) { return examples.label()[row] == static_cast<double>(k); };
      const double weight = weighted_sum(comm, examples.rows, examples.weights,
                                         [&](std::size_t row) { return is_member(row) ? 1.0 : 0.0; });
      if (weight == 0) continue;
      for (std::size_t row = 0; row < labels.size(); ++row) {
        if (is_member(row)) labels[row] = static_cast<double>(originals.size());
      }
      originals.push_back(k);
      weights.push_back(weight);
    }
    if (originals.size() < 2)
      throw input_error(
          "No finite estimate exists for the logistic model: every training row has the same class.");
  }
};

/// Adding the same to all classes' coefficients changes no probability. As in Spark, what no penalty
/// determines is centred on 0.
void centre(std::vector<LinearPredictor>& predictors, bool penalised) {
  const auto centre_on_zero = [&](auto element) {
    double mean = 0;
    for (LinearPredictor& predictor : predictors)
      mean += element(predictor) / static_cast<double>(predictors.size());
    for (LinearPredictor& predictor : predictors) element(predictor) -= mean;
  };
  centre_on_zero([](LinearPredictor& predictor) -> double& { return predictor.intercept; });
  for (std::size_t j = 0; !penalised && j < predictors[0].coefficients.size(); ++j)
    centre_on_zero([=](LinearPredictor& predictor) -> double& { return predictor.coefficients[j]; });
}

/// Whether some row is almost certain not to be of some class, as it is when coefficients grow without bound.
bool rules_out_a_class(const Columns& columns, const RowLoss& loss, std::span<const double> coefficients) {
  constexpr double kWidestOdds = 10;
  double widest = 0;
  columns.for_each_term(loss, coefficients, [&](const Block& block, std::span<RowTerms> all) {
    for (std::size_t i = 0; i < block.rows.count; ++i) {
      const auto [least, most] =
          std::ranges::minmax_element(all, {}, [=](const RowTerms& terms) { return terms.combination[i]; });
      widest = std::max(widest, most->combination[i] - least->combination[i]);
    }
  });
  return columns.comm().max(widest) > kWidestOdds;
}

void check_size(const Examples& examples, std::size_t classes, const LinearSettings& settings) {
  if (examples.design.offsets)
    throw input_error("A multinomial model takes no offset, since it would add the same to every class.");
  // Each class has its own Hessian. The lasso needs one that spans all classes.
  const bool lasso = settings.reg_param * settings.elastic_net_param > 0;
  const std::size_t features = examples.design.features.size();
  if (classes * (lasso ? classes : 1) * features * features <= 4 * kMostLinearFeatures * kMostLinearFeatures)
    return;
  throw input_error("{} are too many for a multinomial model of {} classes{}. Use fewer, or [[pca]].",
                    counted(static_cast<std::int64_t>(features), "feature"), classes,
                    lasso ? " with the lasso" : "");
}

LinearFit fit_multinomial(const Communicator& comm, const Examples& examples, const LinearSettings& settings,
                          const FitOptions& options) {
  const PresentClasses classes(comm, examples);
  const std::size_t count = classes.originals.size();
  check_size(examples, count, settings);
  const Columns columns(comm, examples, read_from(classes.labels), settings.fit_intercept);
  const Gram gram = gram_of(columns, examples.rows);
  const Penalty penalty = Penalty::of(settings, columns, gram.spreads);
  Whitening whitening(gram, penalty);
  whitening.leave_out_label();

  const double total = columns.total_weight();
  Coordinates first;
  std::vector<double> start(count * columns.size());
  double null_deviance = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const double share =
        columns.has_intercept() ? classes.weights[k] / total : 1 / static_cast<double>(count);
    start[k * columns.size()] = columns.has_intercept() ? portable_log(share) : 0;
    first.parts.push_back(penalty.ridge > 0 ? Whitening(whitening, gram, penalty, share)
                                            : whitening.scaled(share));
    null_deviance -= 2 * classes.weights[k] * portable_log(share);
  }
  const RowLoss loss = multinomial_loss(classes.labels);
  const auto coordinates_at = [&](std::span<const double> coefficients) {
    Coordinates coordinates;
    for (const Gram& own : curvature_grams(columns, loss, coefficients))
      coordinates.parts.emplace_back(whitening, own, penalty, own.total_weight / total);
    return coordinates;
  };
  const Objective objective = penalty.with_ridge(columns.mean_loss(loss, total));
  const Solution solution =
      minimize_in_rounds({objective, penalty, coordinates_at, 1e-13, false}, first,
                         evaluate(objective, std::move(start)), settings, options.observer);

  std::vector<LinearPredictor> predictors;
  predictors.reserve(count);
  for (std::size_t k = 0; k < count; ++k)
    predictors.push_back(predictor_of(columns, std::span(solution.coefficients).subspan(k * columns.size())));
  centre(predictors, penalty.any());
  LinearFit fit{
      .predictors = {examples.classes, {kAbsentClass, std::vector<double>(examples.design.features.size())}}};
  for (std::size_t k = 0; k < count; ++k) fit.predictors[classes.originals[k]] = std::move(predictors[k]);
  record_left_out(columns, whitening, fit, options.warn);
  if (count < examples.classes)
    options.warn({WarningKind::absent_class, "A class that no training row has gets the probability 0."});

  std::vector<std::size_t> unbounded;
  if (!penalty.any() && rules_out_a_class(columns, loss, solution.coefficients))
    unbounded = unbounded_features(columns, DirectionEffect::of_classes(classes.labels),
                                   {std::vector(count, whitening)}, gram.sizes);
  record_status(
      solution, fit, options.warn,
      unbounded_warning(
          examples.design, unbounded,
          "because of perfect separation: this feature rules out a class for some rows without error"));
  if (!options.summarize) return fit;
  const double deviance = 2 * columns.total_loss(loss, solution.coefficients);
  const double aic = deviance + 2 * rank_of(columns, whitening) * static_cast<double>(count - 1);
  add_statistics(fit, {{"null_deviance", null_deviance},
                       {"deviance", deviance},
                       {"aic", penalty.any() || !fit.converged ? kMissing : aic}});
  return fit;
}

}  // namespace

LinearFit fit_logistic(const Communicator& comm, const Examples& examples, const LogisticSettings& settings,
                       const FitOptions& options) {
  if (examples.classes > 2 || settings.family == LogisticSettings::Kind::multinomial)
    return fit_multinomial(comm, examples, settings, options);
  // For classes, a GLM defaults to the binomial family with the logit link.
  GlmSettings binomial{settings};
  binomial.settle(true);
  return fit_glm(comm, examples, binomial, options);
}

}  // namespace wearcast::linear
