// A linear model as `results.json` and `inspect` show it.
#include <algorithm>
#include <cmath>
#include <set>

#include "linear/linear_model.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/special.hpp"

namespace wearcast::linear {
namespace {

/// The intercept and then each coefficient, in the data's own units.
std::vector<double> estimates_of(const LinearPredictor& predictor, const std::vector<Feature>& features) {
  std::vector<double> estimates{0};
  ExactSum intercept;
  intercept.add(predictor.intercept);
  for (std::size_t j = 0; j < features.size(); ++j) {
    estimates.push_back(predictor.coefficients[j] * features[j].factor);
    intercept.add(-estimates.back() * features[j].offset);
  }
  estimates[0] = intercept.value();
  return estimates;
}

std::string digits(const Json& value, int count) {
  return value.is_number() && std::isfinite(value.get<double>())
             ? fmt::format("{:.{}g}", value.get<double>(), count)
             : "-";
}

TextRows coefficient_table(const Json& description) {
  TextRows rows{{"term"}};
  const auto add_column = [&](const std::string& heading, const Json& by_term, int count, bool is_p = false) {
    rows[0].push_back(heading);
    std::size_t row = 0;
    for (const auto& entry : by_term.items()) {
      if (++row == rows.size()) rows.push_back({entry.key()});
      // The log of AFT's scale has a standard error, but is not among the coefficients.
      if (rows[row].size() + 1 < rows[0].size())
        rows[row].push_back(digits(portable_log(description["scale"]), 7));
      const Json& value = entry.value();
      const bool is_tiny = is_p && value.is_number() && value.get<double>() < 1e-300;
      rows[row].push_back(is_tiny ? "<1e-300" : digits(value, count));
    }
  };
  const Json& coefficients = description["coefficients"];
  if (!coefficients.empty() && coefficients.front().is_object()) {
    for (const auto& entry : coefficients.items()) add_column(entry.key(), entry.value(), 7);
  } else {
    add_column("coefficient", coefficients, 7);
  }
  for (const auto& [key, heading] : {std::pair("std_errors", "std. error"),
                                     {"clustered_std_errors", "clustered"},
                                     {"t_values", "t"},
                                     {"z_values", "z"}}) {
    if (description.contains(key)) add_column(heading, description[key], 4);
  }
  if (description.contains("p_values")) add_column("p", description["p_values"], 3, true);
  if (description.contains("confidence_lower")) {
    add_column("95% from", description["confidence_lower"], 4);
    add_column("to", description["confidence_upper"], 4);
  }
  const std::set<std::string> left_out = description["left_out"];
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (left_out.contains(rows[row][0])) rows[row] = {rows[row][0], "left out"};
  }
  return rows;
}

/// The rows that R's `summary` shows.
TextRows statistics_table(const Json& description) {
  TextRows rows;
  const auto add = [&](const char* name, const char* key, const char* degrees = "") {
    if (!description.contains(key)) return;
    rows.push_back({name, digits(description[key], 7)});
    if (description.contains(degrees))
      rows.back().back() += fmt::format(" on {} degrees of freedom", digits(description[degrees], 15));
  };
  add("null deviance", "null_deviance", "null_df");
  add("residual deviance", "deviance", "residual_df");
  add("dispersion", "dispersion");
  add("residual std. error", "residual_std_error");
  add("R-squared", "r_squared");
  add("adjusted R-squared", "adjusted_r_squared");
  add("F-statistic", "f_statistic");
  add("log-likelihood", "log_likelihood");
  add("AIC", "aic");
  return rows;
}

std::string remarks_on_errors(const LinearFit& fit, bool penalised, const Json& description) {
  if (!fit.inference)
    return penalised ? message("A penalised fit has no standard errors. To get them, set [[reg-param 0]].\n")
                     : "";
  if (!fit.inference->is_clustered()) {
    return message(
        "These standard errors assume that the rows are independent. If a tool has several rows, name the "
        "tools' column with [[group]].\n");
  }
  std::string text =
      "The tests use the standard errors that are clustered by tool, since a tool's rows are not "
      "independent.\n";
  const Json& errors = description["clustered_std_errors"];
  const auto is_lacking = [](const Json& error) { return digits(error, 1) == "-"; };
  if (std::count_if(errors.begin(), errors.end(), is_lacking) > std::ssize(fit.left_out))
    text += "A term that varies in only one tool has no standard error and no test.\n";
  constexpr std::int64_t kFewClusters = 30;
  if (const std::int64_t tools = fit.inference->clusters; tools < kFewClusters)
    text += fmt::format("With only {}, even these standard errors tend to be too small.\n",
                        counted(tools, "tool"));
  return text;
}

}  // namespace

void LinearModel::describe(const ModelContext& context, Json& description) const {
  const std::vector<Feature> features = context.features.features();
  std::vector<std::string> names = names_of(features);
  names.insert(names.begin(), "(Intercept)");
  names.emplace_back("Log(scale)");
  // A scaler that shifts the features brings an intercept back.
  const auto is_shifted = [](const Feature& feature) { return feature.offset != 0; };
  const std::size_t first = settings_.fit_intercept || std::ranges::any_of(features, is_shifted) ? 0 : 1;
  const auto by_term = [&](std::span<const double> values) {
    return json_by_name(std::span(names).subspan(first), values.subspan(first));
  };

  description["iterations"] = fit_.iterations;
  for (std::size_t k = 0; k < fit_.predictors.size(); ++k) {
    Json& all = description["coefficients"];
    Json& place = fit_.predictors.size() == 1 ? all : all[context.classes[k]];
    place = by_term(estimates_of(fit_.predictors[k], features));
  }
  if (fit_.scale) description["scale"] = *fit_.scale;
  description["left_out"] = Json::array();
  for (const std::size_t j : fit_.left_out) description["left_out"].push_back(features[j].name);

  if (fit_.inference) {
    const Inference& inference = *fit_.inference;
    description["std_errors"] = by_term(inference.errors);
    if (inference.is_clustered()) {
      description["clustered_std_errors"] = by_term(inference.clustered_errors);
      description["clusters"] = inference.clusters;
    }
    std::vector<double> tests = estimates_of(fit_.predictors[0], features);
    tests.resize(inference.errors.size(), portable_log(fit_.scale.value_or(1)));
    constexpr double kChance = 0.05;
    const double reach = inference.degrees > 0 ? student_critical_value(kChance, inference.degrees)
                                               : quantile_of(Distribution::normal, 1 - kChance / 2);
    for (const auto& [key, sign] : {std::pair("confidence_lower", -1), {"confidence_upper", 1}}) {
      std::vector<double> ends = tests;
      add_scaled(ends, sign * reach, inference.errors_for_tests());
      description[key] = by_term(ends);
    }
    std::ranges::transform(tests, inference.errors_for_tests(), tests.begin(), std::divides());
    description[inference.degrees > 0 ? "t_values" : "z_values"] = by_term(tests);
    for (double& value : tests)
      value = inference.degrees > 0 ? student_p_value(value, inference.degrees) : normal_p_value(value);
    description["p_values"] = by_term(tests);
  }
  for (const auto& [name, value] : fit_.statistics) description[name] = value;
}

ModelSummary LinearModel::summary(const Json& description) const {
  TextRows facts{{"converged", fmt::format("{}, after {}", fit_.converged ? "yes" : "no",
                                           counted(fit_.iterations, "iteration"))}};
  if (fit_.scale) facts.push_back({"scale", digits(*fit_.scale, 7)});
  return {std::move(facts), coefficient_table(description), statistics_table(description),
          remarks_on_errors(fit_, settings_.reg_param > 0, description)};
}

}  // namespace wearcast::linear
