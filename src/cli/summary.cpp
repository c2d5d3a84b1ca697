#include "cli/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "cli/console.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::cli {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string plain(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

Rows facts_of(const Json& description) {
  const Family& family = family_named(plain(description["model"]));
  std::string parameters;
  for (const auto& entry : description["parameters"].items())
    parameters += entry.key() + '=' + plain(entry.value()) + ' ';
  Rows rows{{"model", fmt::format("{}, {}", family.name, family.summary)},
            {"formula", plain(description["formula"])},
            {"parameters", parameters},
            {"trained on", counted(description["training_rows"], "row")}};
  if (description.contains("trees")) {
    rows.push_back({"size", fmt::format("{} with {} in all", counted(description["trees"], "tree"),
                                        counted(description["leaves"], "leaf node"))});
  } else {
    rows.push_back({"converged", fmt::format("{}, after {}", description["converged"] ? "yes" : "no",
                                             counted(description["iterations"], "iteration"))});
  }
  if (description.contains("scale"))
    rows.push_back({"scale", fmt::format("{:.7g}", description["scale"].get<double>())});
  return rows;
}

Rows terms_of(const Json& description) {
  const bool is_linear = description.contains("coefficients");
  std::vector<std::pair<std::string, double>> terms;
  for (const auto& entry : description[is_linear ? "coefficients" : "importances"].items())
    terms.emplace_back(entry.key(), entry.value());
  if (!is_linear) std::ranges::stable_sort(terms, std::greater(), &std::pair<std::string, double>::second);
  const auto left_out = description.value("left_out", std::vector<std::string>());
  Rows rows{{"term", is_linear ? "coefficient" : "importance"}};
  for (const auto& [name, value] : terms) {
    rows.push_back({name, is_linear ? fmt::format("{:.7g}", value) : fmt::format("{:.4f}", value)});
    if (std::ranges::count(left_out, name) > 0) rows.back().back() = "left out";
  }
  return rows;
}

std::string share_explained(double value) {
  return value > -1000 ? fmt::format("{:.3f}", value) : figure(value);
}

/// The winner's values of the parameters that were searched.
std::string chosen_parameters(const FamilyResult& family, const Candidate& winner) {
  std::string text;
  for (const auto& entry : winner.parameters.values()) {
    const auto differs = [&](const CandidateResult& other) {
      return other.candidate.parameters.at(entry.first) != entry.second;
    };
    if (std::ranges::any_of(family.candidates, differs))
      text += entry.first + '=' + to_string(entry.second) + ' ';
  }
  return text;
}

}  // namespace

std::string model_summary(const Json& description, std::size_t most_terms) {
  Rows terms = terms_of(description);
  const std::size_t count = terms.size() - 1;
  terms.resize(1 + std::min(count, most_terms));
  std::string text = text_table(facts_of(description), "ll") + '\n' + text_table(terms, "lr");
  if (count > most_terms)
    text += fmt::format("and {} more, which \"wearcast inspect\" lists\n", count - most_terms);
  return text;
}

std::string metrics_summary(const Metrics& metrics) {
  return text_table({{"rmse", figure(metrics.rmse)},
                     {"mse", figure(metrics.mse)},
                     {"mae", figure(metrics.mae)},
                     {"r2", share_explained(metrics.r2)},
                     {"explained_variance", share_explained(metrics.explained_variance)}},
                    "lr");
}

std::string comparison(const Study& study, const Problem& problem, bool censored) {
  const bool has_test = study.baseline_test.has_value();
  Rows rows{{"model", "cv rmse", "cv mae", "cv r2"}};
  if (censored) rows[0].emplace_back("weighted rmse");
  if (has_test) rows[0].insert(rows[0].end(), {"test rmse", "test r2"});
  rows[0].emplace_back("chosen");
  const auto add_row = [&](const std::string& name, const Metrics& cv, const std::optional<Metrics>& test,
                           const std::string& remark) {
    auto& row = rows.emplace_back(std::vector{name, figure(cv.rmse), figure(cv.mae), share_explained(cv.r2)});
    if (censored) row.push_back(figure(cv.weighted_rmse));
    if (has_test)
      row.insert(row.end(), {test ? figure(test->rmse) : "-", test ? share_explained(test->r2) : "-"});
    row.push_back(remark);
  };

  std::vector<std::pair<const FamilyResult*, const CandidateResult*>> winners;
  for (const FamilyResult& family : study.families) {
    if (family.winner) winners.emplace_back(&family, &family.candidates[*family.winner]);
  }
  std::ranges::stable_sort(winners, {}, [](const auto& entry) {
    return std::pair(!entry.second->converged, entry.second->cv().weighted_rmse);
  });
  for (const auto& [family, winner] : winners) {
    add_row(family->family->name, winner->cv(), family->test,
            chosen_parameters(*family, winner->candidate) +
                (winner->converged && family->converged ? "" : "(not converged)"));
  }
  add_row("baseline", study.baseline.cv(), study.baseline_test, "predicts the mean");
  for (const FamilyResult& family : study.families) {
    if (!family.winner) rows.push_back({family.family->name, "failed"});
  }

  std::string text =
      fmt::format("Errors in {}{}:\n\n", problem.terms.label.title(), censored ? ", failed tools only" : "");
  text += text_table(rows, 'l' + std::string(rows[0].size() - 2, 'r') + 'l');
  text += fmt::format("\nBest: {}, by {}.", study.best.family->name,
                      censored ? "the weighted rmse, which allows for censoring" : "cv rmse");
  if (winners.front().second->cv().weighted_rmse >= study.baseline.cv().weighted_rmse)
    text += " It is no better than the baseline.";
  return text + '\n';
}

}  // namespace wearcast::cli
