#include "linear/glm_family.hpp"

#include <algorithm>
#include <map>

#include "linear/fitting.hpp"
#include "linear/glm.hpp"
#include "linear/inference.hpp"
#include "linear/kernels.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace linear {
namespace {

const std::map<std::string, double> link_powers{{"identity", 1}, {"log", 0}, {"inverse", -1}, {"sqrt", 0.5}};
const std::map<std::string, Distribution> binomial_links{
    {"logit", Distribution::logistic}, {"probit", Distribution::normal}, {"cloglog", Distribution::extreme}};

double x_log_x(double x) { return x > 0 ? x * portable_log(x) : 0; }

/// As in R, the weights are the trials, and they and the successes are rounded.
double binomial_aic(const GlmFamily& family, const Columns& columns, std::span<const double> coefficients) {
  const Examples& examples = columns.examples();
  Buffer<double> trials(examples.rows.size());
  Buffer<double> shares(examples.rows.size());
  for (std::size_t row = 0; row < trials.size(); ++row) {
    const double weight = examples.weights ? (*examples.weights)[row] : 1;
    trials[row] = std::nearbyint(weight);
    shares[row] = std::nearbyint(weight * examples.label()[row]) / std::max(1.0, trials[row]);
  }
  const RowLoss loss = family.loss({examples.design, {shares}, examples.rows});
  const RowLoss by_trials = [&](RowRange rows, std::span<RowTerms> predictors) {
    loss(rows, predictors);
    for (std::size_t i = 0; i < rows.count && examples.weights; ++i)
      predictors[0].values[i] *= trials[rows.first + i] / (*examples.weights)[rows.first + i];
  };
  const double orders =
      weighted_sum(columns.comm(), {examples.design, {}, examples.rows}, [&](std::size_t row) {
        if (shares[row] == 0 || shares[row] == 1) return 0.0;
        const double successes = std::nearbyint(shares[row] * trials[row]);
        return log_gamma(trials[row] + 1) - log_gamma(successes + 1) - log_gamma(trials[row] - successes + 1);
      });
  return 2 * (evaluate(columns.mean_loss(by_trials, 1), {coefficients.begin(), coefficients.end()}).value -
              orders);
}

}  // namespace

GlmFamily GlmFamily::of(Parameters parameters) {
  settle_link(parameters);
  GlmFamily family{parameters.text("family")};
  GlmShape& shape = family.shape;
  if (family.name == "binomial") {
    shape.binomial = binomial_links.at(parameters.text("link"));
  } else if (family.name == "tweedie") {
    shape.variance_power = parameters.real("variance-power");
    shape.link_power = std::stod(parameters.text("link-power"));
  } else {
    shape.variance_power = family.name == "gaussian" ? 0 : family.name == "poisson" ? 1 : 2;
    shape.link_power = link_powers.at(parameters.text("link"));
  }
  return family;
}

RowLoss GlmFamily::loss(const Examples& examples) const {
  return [shape = shape, labels = examples.label(), offsets = examples.design.offsets](
             RowRange rows, std::span<RowTerms> predictors) {
    if (offsets)
      add_scaled(std::span(predictors[0].combination).first(rows.count), 1, offsets->subspan(rows.first));
    glm_terms(shape, labels.subspan(rows.first, rows.count), predictors[0]);
  };
}

double GlmFamily::least_loss(const Communicator& comm, const Examples& examples) const {
  if (!shape.binomial) return 0;
  return -weighted_sum(comm, examples, [&](std::size_t row) {
    const double y = examples.label()[row];
    return y == 0 || y == 1 ? 0 : x_log_x(y) + x_log_x(1 - y);
  });
}

double GlmFamily::aic(const Columns& columns, std::span<const double> coefficients, double deviance) const {
  const auto sum_of = [&](auto of_label) {
    return weighted_sum(columns.comm(), columns.examples(),
                        [&](std::size_t row) { return of_label(columns.examples().label()[row]); });
  };
  if (name == "gaussian") return gaussian_aic(columns, deviance);
  if (name == "binomial") return binomial_aic(*this, columns, coefficients);
  if (name == "poisson") {
    return deviance - 2 * sum_of([](double y) {
                        return y == std::floor(y) ? x_log_x(y) - y - log_gamma(y + 1) : kMissing;
                      });
  }
  if (name == "tweedie") return kMissing;
  Buffer<double> logs(columns.examples().label().begin(), columns.examples().label().end());
  log_in_place(logs);
  const double weight = columns.total_weight();
  const double shape_of_gamma = weight / deviance;
  return weight * (1 - 2 * (x_log_x(shape_of_gamma) - shape_of_gamma - log_gamma(shape_of_gamma))) +
         2 * weighted_sum(columns.comm(), columns.examples(), [&](std::size_t row) { return logs[row]; }) + 2;
}

}  // namespace linear

const std::vector<Parameter>& glm_parameters() {
  static const std::vector<Parameter> parameters = linear::with_shared_parameters(
      {{.name = "family",
        .default_value = "auto",
        .help = "the label's distribution. With auto, it is binomial for classes and else gaussian",
        .choices = {"auto", "gaussian", "binomial", "poisson", "gamma", "tweedie"}},
       {.name = "link",
        .default_value = "auto",
        .help = "the function of the mean that is linear. With auto, it is the family's canonical one",
        .choices = {"auto", "identity", "log", "inverse", "sqrt", "logit", "probit", "cloglog"}},
       {.name = "variance-power",
        .default_value = 0.0,
        .help = "the power of the mean that the variance goes with: 0, or 1 and above",
        .maximum = 10,
        .needs = {{"family", {"tweedie"}}}},
       {.name = "link-power",
        .default_value = "auto",
        .help = "the power of the mean that is linear, or 0 for its log. With auto, it is that of --link, or "
                "else "
                "1 less the variance power",
        .minimum = -10,
        .maximum = 10,
        .choices = {"auto"},
        .takes_numbers = true,
        .needs = {{"family", {"tweedie"}}}}},
      true);
  return parameters;
}

void settle_link(Parameters& parameters) {
  static const std::map<std::string, std::string> canonical{{"gaussian", "identity"},
                                                            {"binomial", "logit"},
                                                            {"poisson", "log"},
                                                            {"gamma", "inverse"},
                                                            {"tweedie", "auto"}};
  if (parameters.is("family", "auto")) parameters.set("family", "gaussian");
  const std::string family = parameters.text("family");
  const std::string link = parameters.is("link", "auto") ? canonical.at(family) : parameters.text("link");
  parameters.set("link", link);
  if (linear::binomial_links.contains(link) != (family == "binomial")) {
    throw input_error("The {} family cannot have the {} link. It takes {}.", family, link,
                      family == "binomial" ? "logit, probit or cloglog" : "identity, log, inverse or sqrt");
  }
  if (family != "tweedie") return;
  const double variance_power = parameters.real("variance-power");
  if (variance_power > 0 && variance_power < 1)
    throw input_error("No Tweedie distribution has a --variance-power between 0 and 1, such as {}.",
                      variance_power);
  const double implied = link == "auto" ? 1 - variance_power : linear::link_powers.at(link);
  if (parameters.is("link-power", "auto")) {
    parameters.set("link-power", fmt::format("{}", implied));
  } else if (link != "auto" && std::stod(parameters.text("link-power")) != implied) {
    throw input_error("--link {} and --link-power {} disagree. Give one of them.", link,
                      parameters.text("link-power"));
  }
}

LabelRange glm_label_range(const Parameters& parameters) {
  const linear::GlmFamily family = linear::GlmFamily::of(parameters);
  const double power = family.shape.variance_power;
  const std::string subject = family.name == "tweedie"
                                  ? fmt::format("a Tweedie family of variance power {}", power)
                                  : "the " + family.name + " family";
  if (family.shape.binomial) {
    return {0, false, 1,
            subject +
                " takes 0, 1 or a share between. For counts of successes, model their share and give the "
                "trials as --weight"};
  }
  if (power == 0) return {};
  if (power < 2) return {.least = 0, .reason = subject + " takes no negative labels"};
  return {
      .least = 0,
      .excludes_least = true,
      .reason = subject + " takes only labels above 0. For zeros, use --family tweedie --variance-power 1.5"};
}

bool glm_has_edge(const Parameters& parameters) {
  const linear::GlmShape shape = linear::GlmFamily::of(parameters).shape;
  return !shape.binomial && shape.link_power != 0 &&
         (shape.variance_power > 0 || std::abs(shape.link_power) != 1);
}

std::string glm_range_note(const Communicator& comm, const LinearFit& fit, const Design& design,
                           const RowMask& rows) {
  const Buffer<double> predictors = fit.predictors[0].values(design);
  std::int64_t count = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) count += predictors[row] <= 0 ? rows[row] : 0;
  count = comm.sum(count);
  if (count == 0) return {};
  return fmt::format(
      "Warning: in {} the linear predictor is not positive, where this link has no meaningful mean. --link "
      "log has one everywhere.",
      counted(count, "row"));
}

Buffer<double> glm_means(const LinearFit& fit, const Design& design, const Parameters& parameters) {
  const linear::GlmShape shape = linear::GlmFamily::of(parameters).shape;
  Buffer<double> means = fit.predictors[0].values(design);
  for (double& value : means) value = shape.mean(value);
  return means;
}

}  // namespace wearcast
