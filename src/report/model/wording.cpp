#include "model/wording.hpp"

#include <algorithm>
#include <map>

#include "wearcast/core/format.hpp"

namespace wearcast::report {
namespace {

using Glossary = std::map<std::string_view, std::string_view>;

const Glossary& model_titles() {
  static const Glossary titles{{"aft", "accelerated failure time model"},
                               {"blend", "blend of models"},
                               {"checks", "combined checks"},
                               {"extra-trees", "extremely randomised trees"},
                               {"forest", "random forest"},
                               {"gbt", "gradient-boosted trees"},
                               {"glm", "generalised linear model"},
                               {"gru", "gated recurrent unit network"},
                               {"kernel", "kernel ridge regression"},
                               {"last-period", "last period repeated"},
                               {"last-value", "last value repeated"},
                               {"linear", "linear regression"},
                               {"logistic", "logistic regression"},
                               {"lstm", "long short-term memory network"},
                               {"mlp", "feed-forward neural network"},
                               {"tcn", "temporal convolutional network"},
                               {"tree", "decision tree"}};
  return titles;
}

const Glossary& metric_definitions() {
  static const Glossary definitions{
      {"rmse",
       "root mean square error: the typical size of an error, in which large errors count most. Lower is "
       "better."},
      {"mse", "mean squared error: the square of the RMSE. Lower is better."},
      {"mae", "mean absolute error: the average size of an error, whatever its sign. Lower is better."},
      {"r2",
       "the share of the label's variance that the model accounts for: 1 is perfect, and 0 is no better than "
       "the mean."},
      {"explained_variance",
       "like R², but a constant offset in the predictions does not count against it. 1 is perfect."},
      {"weighted_rmse",
       "an estimate of the root mean square error that allows for tools taken off before they failed. Lower "
       "is better."},
      {"censored_mae",
       "mean absolute error, counted only up to the time when each tool was taken off, so that tools which "
       "did not fail count too. Lower is better."},
      {"pinball",
       "the mean error of a predicted quantile, in which too high and too low count differently. Lower is "
       "better."},
      {"concordance",
       "the share of pairs of rows whose lives are predicted in the right order: 1 is perfect, and 0.5 is "
       "chance."},
      {"phm08",
       "the PHM 2008 challenge's total penalty, which punishes too long a predicted life more than too short "
       "a one. Lower is better."},
      {"accuracy",
       "the share of rows that get the right class. It can be high even when a rare class is always missed."},
      {"precision",
       "of the rows that are predicted to be of a class, the share that really are. 1 means no false "
       "alarms."},
      {"recall",
       "of the rows that really are of a class, the share that are caught. 1 means that none is missed."},
      {"f1",
       "one score for both missed cases and false alarms, the harmonic mean of precision and recall. 1 is "
       "perfect."},
      {"log_loss",
       "the error of the predicted probabilities, in which confident mistakes count most. 0 is perfect."},
      {"weighted_log_loss",
       "the error of the predicted probabilities, allowing for tools taken off before they failed. 0 is "
       "perfect."},
      {"roc_auc",
       "area under the ROC curve: the chance that a row of the class gets a higher probability than another "
       "row. 1 is perfect, and 0.5 is chance."},
      {"pr_auc",
       "area under the precision-recall curve: the average precision over all thresholds. 1 is perfect, and "
       "chance is the class's share of the rows."}};
  return definitions;
}

}  // namespace

std::string model_title(std::string_view family) {
  return std::string(model_titles().contains(family) ? model_titles().at(family) : family);
}

std::string model_title_and_name(std::string_view family) {
  return model_titles().contains(family) ? fmt::format("{} ({})", model_title(family), family)
                                         : std::string(family);
}

std::string model_summary_text(const Family& family) {
  return fmt::format("{} ({})", capitalized(family.summary), family.name);
}

std::string metric_title(std::string_view name) {
  const auto metric = std::ranges::find(all_metrics(), name, &Metric::name);
  return metric == all_metrics().end() ? std::string(name) : metric->title;
}

Quantity metric_quantity(std::string_view name, const Quantities& quantities) {
  const std::string& unit = quantities.label().unit;
  if (name == "mse" && !unit.empty())
    return {metric_title(name),
            unit.find_first_of(" /*^") == std::string::npos ? unit + "²" : '(' + unit + ")²"};
  const bool has_unit = name.ends_with("rmse") || name.ends_with("mae") || name == "pinball";
  return {metric_title(name), has_unit ? unit : ""};
}

std::string score_text(std::string_view name, double value) {
  return metric_named(name).higher_is_better && value > -1000 ? chart::fixed_text(value, 3)
                                                              : chart::number_text(value, 4, true);
}

std::string score_text(std::string_view name, double value, const Quantities& quantities) {
  return metric_quantity(name, quantities).amount(score_text(name, value));
}

void define_metrics(const std::vector<std::string>& names, Page& page) {
  for (const std::string& name : names) {
    if (metric_definitions().contains(name)) page.define(metric_title(name), metric_definitions().at(name));
  }
}

}  // namespace wearcast::report
