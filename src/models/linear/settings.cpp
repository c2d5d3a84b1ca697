#include "linear/settings.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/models/trends.hpp"

namespace wearcast::linear {
namespace {

template <class Entry>
const Entry* entry_named(std::span<const Entry> table, std::string_view name) {
  const auto found = std::ranges::find(table, name, &Entry::name);
  return found == table.end() ? nullptr : &*found;
}

void check_link(const GlmFamily& family, const GlmLink& link) {
  const auto suits = [&](const GlmLink& other) { return other.binomial.has_value() == family.is_binomial; };
  if (suits(link)) return;
  std::string names;
  for (const GlmLink& other : glm_links()) {
    if (suits(other)) names += fmt::format("{}{}", names.empty() ? "" : ", ", other.name);
  }
  throw input_error("The {} family cannot have the {} link. It takes {}.", family.name, link.name,
                    names.replace(names.rfind(','), 1, " or"));
}

}  // namespace

void LinearSettings::bind_shared(const ParameterBinder& bind, bool has_lasso,
                                 std::vector<Condition> lasso_needs) {
  bind(reg_param,
       {.name = "reg-param", .help = "the strength of the penalty on the coefficients (lambda in glmnet)"});
  if (has_lasso) {
    bind(elastic_net_param, {.name = "elastic-net-param",
                             .help = "the mix of the penalty, from 0 for ridge to 1 for lasso",
                             .maximum = 1,
                             .needs = lasso_needs});
    bind(monotone, monotone_parameter(std::move(lasso_needs)));
  }
  bind(standardization,
       {.name = "standardization", .help = "whether the penalty is on standardised coefficients"});
  bind(fit_intercept, {.name = "fit-intercept", .help = "false is the same as \"- 1\" in the formula"});
  bind(max_iter,
       {.name = "max-iter", .help = "the largest number of iterations of the optimiser", .minimum = 1});
  bind(tol, {.name = "tol", .help = "the convergence tolerance, for the gradient in decorrelated features"});
}

void GaussianSettings::bind(const ParameterBinder& bind) {
  bind(loss, {.name = "loss",
              .help = "what the fit minimises",
              .choices = {"squared", "huber"},
              .synonyms = {{"squaredError", "squared"}},
              .tasks = {{"squared", Task::regression}, {"huber", Task::regression}}});
  bind(epsilon, {.name = "epsilon",
                 .help = "the error above which Huber's loss grows linearly instead of quadratically, in "
                         "units of the fitted scale",
                 .minimum = 1,
                 .excludes_minimum = true,
                 .needs = {{"loss", {"huber"}}}});
  bind_shared(bind, true, {{"loss", {"squared"}}});
}

void GlmSettings::bind(const ParameterBinder& bind) {
  bind(family, glm_families(),
       {.name = "family",
        .help = "the label's distribution. With auto, it is binomial for classes and else gaussian",
        .choices = {"auto"}});
  bind(link, glm_links(),
       {.name = "link",
        .help = "the link function between the mean and the linear predictor. With auto, it is the family's "
                "canonical link",
        .choices = {"auto"}});
  bind(variance_power, {.name = "variance-power",
                        .help = "for the Tweedie family: the variance is proportional to the mean to this "
                                "power. It is 0, or at least 1",
                        .maximum = 10,
                        .needs = {{"family", {"tweedie"}}}});
  bind(link_power,
       {.name = "link-power",
        .help = message("for the Tweedie family: the link raises the mean to this power, and 0 is the log "
                        "link. With auto, it follows from [[link]], or else is 1 minus the variance power"),
        .minimum = -10,
        .maximum = 10,
        .choices = {"auto"},
        .takes_numbers = true,
        .needs = {{"family", {"tweedie"}}}});
  bind_shared(bind, true);
}

void GlmSettings::settle(bool has_classes) {
  if (family == nullptr) family = entry_named(glm_families(), has_classes ? "binomial" : "gaussian");
  if (link == nullptr) link = entry_named(glm_links(), family->canonical_link);
  if (link != nullptr) check_link(*family, *link);
  if (family->variance_power) return;
  if (variance_power > 0 && variance_power < 1) {
    throw input_error("No Tweedie distribution has a [[variance-power]] between 0 and 1, such as {}.",
                      variance_power);
  }
  if (link_power == "auto") {
    link_power = fmt::format("{}", link == nullptr ? 1 - variance_power : link->power);
  } else if (link != nullptr && std::stod(link_power) != link->power) {
    throw input_error("[[link {}]] and [[link-power {}]] disagree. Give one of them.", link->name,
                      link_power);
  }
}

GlmShape GlmSettings::shape() const {
  if (family->variance_power) return {link->binomial, *family->variance_power, link->power};
  return {.variance_power = variance_power, .link_power = std::stod(link_power)};
}

LabelRange GlmSettings::label_range() const {
  const double power = family->variance_power.value_or(variance_power);
  const std::string subject = family->variance_power
                                  ? fmt::format("the {} family", family->name)
                                  : fmt::format("a Tweedie family of variance power {}", power);
  if (family->is_binomial) {
    return {
        .least = 0,
        .most = 1,
        .reason = message("{} takes 0, 1 or a share between. For counts of successes, model their share and "
                          "give the trials as [[weight]]",
                          subject)};
  }
  if (power == 0) return {};
  if (power < 2) return {.least = 0, .reason = subject + " takes no negative labels"};
  return {
      .least = 0,
      .excludes_least = true,
      .reason = message(
          "{} takes only labels above 0. For zeros, use [[family tweedie]] [[variance-power 1.5]]", subject)};
}

void LogisticSettings::bind(const ParameterBinder& bind) {
  bind(family, {.name = "family",
                .help = "binomial has one linear predictor for two classes, and multinomial one for each "
                        "class. With auto, the number of classes decides",
                .choices = {"auto", "binomial", "multinomial"},
                .tasks = {{"multinomial", Task::classification}}});
  bind_shared(bind, true);
}

void AftSettings::bind(const ParameterBinder& bind) {
  bind(distribution, distribution_parameter());
  bind_shared(bind, false);
}

}  // namespace wearcast::linear
