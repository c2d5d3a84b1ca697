#include "output/model_summary.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>
#include <set>

#include "console.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/special.hpp"

namespace wearcast::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string plain(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

std::string digits(const Json& value, int count) {
  return value.is_number() && std::isfinite(value.get<double>())
             ? fmt::format("{:.{}g}", value.get<double>(), count)
             : "-";
}

std::string p_text(const Json& p) {
  return p.is_number() && p.get<double>() < 1e-300 ? "<1e-300" : digits(p, 3);
}

void add_ensemble_facts(const Json& description, Rows& rows) {
  rows.push_back({"size", fmt::format("{} with {} in all", counted(description["trees"], "tree"),
                                      counted(description["leaves"], "leaf node"))});
  if (description.contains("out_of_bag")) {
    const Json& bag = description["out_of_bag"];
    rows.push_back(
        {"out of bag", fmt::format("{} {} on {}. It is by row, so it is not the error on unseen tools",
                                   bag.begin().key(), figure(bag.front()), counted(bag["rows"], "row"))});
  }
  if (!description.contains("early_stopping")) return;
  const Json& stopping = description["early_stopping"];
  const std::size_t best = stopping["best_round"];
  const std::vector<std::string> held_out = stopping["held_out"];
  rows.push_back(
      {"early stopping",
       fmt::format("kept {} of {}, with {} {} on {}", best, counted(std::ssize(stopping["errors"]), "round"),
                   plain(stopping["metric"]), figure(stopping["errors"][best - 1]),
                   held_out.empty() ? "the last rows"
                                    : (description["group"].empty() ? "the files " : "the tools ") +
                                          list_names(held_out))});
}

Rows facts_of(const Json& description) {
  const Family& family = family_named(plain(description["model"]));
  std::string parameters;
  for (const auto& entry : description["parameters"].items())
    parameters += entry.key() + '=' + plain(entry.value()) + ' ';
  Rows rows{{"model", fmt::format("{}, {}", family.name, family.summary)},
            {"formula", plain(description["formula"])}};
  for (const char* key : {"where", "weight"}) {
    if (!description[key].is_null()) rows.push_back({key, plain(description[key])});
  }
  if (description.contains("classes")) {
    const std::vector<std::string> classes = description["classes"];
    rows.push_back({"classes", list_names(classes) + (classes.size() == 2 ? " (positive)" : "")});
  }
  rows.insert(rows.end(),
              {{"parameters", parameters}, {"trained on", counted(description["training_rows"], "row")}});
  if (description.contains("components")) {
    double share = 0;
    for (const Json& component : description["components"])
      share += component["variance_share"].get<double>();
    rows.push_back({"components", fmt::format("{}, with {:.1f}% of the variance",
                                              description["components"].size(), 100 * share)});
  }
  if (description.contains("trees")) {
    add_ensemble_facts(description, rows);
  } else {
    rows.push_back({"converged", fmt::format("{}, after {}", description["converged"] ? "yes" : "no",
                                             counted(description["iterations"], "iteration"))});
  }
  if (description.contains("scale")) rows.push_back({"scale", digits(description["scale"], 7)});
  return rows;
}

Rows importances_of(const Json& description) {
  std::vector<std::pair<std::string, double>> terms;
  for (const auto& entry : description["importances"].items()) terms.emplace_back(entry.key(), entry.value());
  std::ranges::stable_sort(terms, std::greater(), &std::pair<std::string, double>::second);
  Rows rows{{"term", "importance"}};
  for (const auto& [name, value] : terms) rows.push_back({name, fmt::format("{:.4f}", value)});
  return rows;
}

Rows coefficients_of(const Json& description) {
  Rows rows{{"term"}};
  const auto add_column = [&](const std::string& heading, const Json& by_term, auto text_of) {
    rows[0].push_back(heading);
    std::size_t row = 0;
    for (const auto& entry : by_term.items()) {
      // Only the log of AFT's scale comes after the coefficients.
      if (++row == rows.size()) rows.push_back({entry.key()});
      if (rows[row].size() + 1 < rows[0].size())
        rows[row].push_back(digits(portable_log(description["scale"]), 7));
      rows[row].push_back(text_of(entry.value()));
    }
  };
  const auto in_digits = [](int count) { return [=](const Json& value) { return digits(value, count); }; };
  const Json& coefficients = description["coefficients"];
  if (!coefficients.empty() && coefficients.front().is_object()) {
    for (const auto& entry : coefficients.items()) add_column(entry.key(), entry.value(), in_digits(7));
  } else {
    add_column("coefficient", coefficients, in_digits(7));
  }
  for (const auto& [key, heading] : {std::pair("std_errors", "std. error"),
                                     {"clustered_std_errors", "clustered"},
                                     {"t_values", "t"},
                                     {"z_values", "z"}}) {
    if (description.contains(key)) add_column(heading, description[key], in_digits(4));
  }
  if (description.contains("p_values")) add_column("p", description["p_values"], p_text);
  const std::set<std::string> left_out = description["left_out"];
  for (std::size_t row = 1; row < rows.size(); ++row) {
    if (left_out.contains(rows[row][0])) rows[row] = {rows[row][0], "left out"};
  }
  return rows;
}

/// As in R's summary.
Rows statistics_of(const Json& description) {
  Rows rows;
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

std::string about_errors(const Json& description) {
  if (!description.contains("std_errors")) {
    return description["parameters"]["reg-param"] > 0
               ? "A penalised fit has no standard errors. For those, set --reg-param 0.\n"
               : "";
  }
  if (!description.contains("clusters"))
    return "These standard errors take the rows as independent. If a tool has several, name the tools' "
           "column with --group.\n";
  const Json& errors = description["clustered_std_errors"];
  const auto lacking =
      std::count_if(errors.begin(), errors.end(), [](const Json& error) { return digits(error, 1) == "-"; });
  const char* lone = lacking > std::ssize(description["left_out"])
                         ? "\nA term that rests on a single tool has none, and no test."
                         : "";
  constexpr std::int64_t kFewClusters = 30;
  const std::int64_t tools = description["clusters"];
  return fmt::format(
      "The tests use the standard errors that are clustered by tool, since a tool's rows are not "
      "independent.{}{}\n",
      lone,
      tools < kFewClusters
          ? fmt::format("\nWith only {}, even those tend to be too small.", counted(tools, "tool"))
          : "");
}

}  // namespace

std::string model_summary(const Json& description, std::size_t most_terms) {
  const bool is_linear = description.contains("coefficients");
  Rows terms = is_linear ? coefficients_of(description) : importances_of(description);
  const std::size_t count = terms.size() - 1;
  if (count > most_terms)
    std::stable_partition(terms.begin() + 1, terms.end(),
                          [](const auto& row) { return row[1] != "left out" && row[1] != "0"; });
  terms.resize(1 + std::min(count, most_terms));
  std::string text = text_table(facts_of(description), "ll") + '\n' +
                     text_table(terms, 'l' + std::string(terms[0].size(), 'r'));
  if (count > most_terms)
    text += fmt::format("and {} more, which \"wearcast inspect\" lists\n", count - most_terms);
  if (!is_linear) return text;
  for (const std::string& part : {text_table(statistics_of(description), "ll"), about_errors(description)})
    text += part.empty() ? "" : '\n' + part;
  return text;
}

}  // namespace wearcast::cli
