#include "wearcast/frontend/model_summary.hpp"

#include "wearcast/core/format.hpp"

#include <algorithm>

#include "wearcast/core/names.hpp"
#include "wearcast/core/special.hpp"
#include "wearcast/frontend/score_summary.hpp"
#include "wearcast/frontend/text_table.hpp"

namespace wearcast::frontend {
namespace {

std::string plain(const Json& value) { return value.is_string() ? value.get<std::string>() : value.dump(); }

/// The facts that every model has.
TextRows facts_of(const Family& family, const Json& description) {
  std::string parameters;
  for (const auto& entry : description["parameters"].items()) {
    const std::string usual = to_string(family.parameter(entry.key())->default_value);
    const bool is_unused =
        entry.value() == 0 ? usual == "0" : entry.value() == usual && (usual == "none" || usual == "auto");
    if (!is_unused) parameters += spell_name(entry.key()) + '=' + plain(entry.value()) + ' ';
  }
  TextRows rows{{"model", fmt::format("{}, {}", family.name, family.summary)},
                {"formula", plain(description["formula"])}};
  for (const char* key : {"where", "weight"}) {
    if (!description[key].is_null()) rows.push_back({key, plain(description[key])});
  }
  if (description.contains("horizon")) rows.push_back({"horizon", counted(description["horizon"], "step")});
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
  return rows;
}

}  // namespace

std::string model_summary(const Pipeline& pipeline, const Json& description, std::size_t most_terms) {
  auto [own_facts, terms, statistics, remarks] = pipeline.model->summary(description);
  TextRows facts = facts_of(*pipeline.candidate.family, description);
  facts.insert(facts.end(), own_facts.begin(), own_facts.end());
  if (const auto& filter = pipeline.filter) {
    const std::string start =
        filter->warm_up_rows > 0 ? fmt::format(" after its row {}", filter->warm_up_rows + 1) : "";
    facts.push_back({"monotone filter", "a tool's predictions never fall" + start});
  }
  std::string text = text_table(facts, "ll");
  if (!terms.empty()) {
    const std::size_t count = terms.size() - 1;
    if (count > most_terms)
      std::stable_partition(terms.begin() + 1, terms.end(),
                            [](const auto& row) { return row[1] != "left out" && row[1] != "0"; });
    terms.resize(1 + std::min(count, most_terms));
    text += '\n' + text_table(terms, 'l' + std::string(terms[0].size(), 'r'));
    if (count > most_terms)
      text += fmt::format("and {} more, which \"wearcast inspect\" lists\n", count - most_terms);
  }
  for (const std::string& part : {text_table(statistics, "ll"), remarks})
    text += part.empty() ? "" : '\n' + part;
  return pipeline.replacement ? text + '\n' + replacement_summary(*pipeline.replacement) : text;
}

}  // namespace wearcast::frontend
