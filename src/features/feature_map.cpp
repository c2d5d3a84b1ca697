#include "wearcast/features/feature_map.hpp"

#include <algorithm>
#include <array>
#include <set>
#include <unordered_set>

#include "term.hpp"

namespace wearcast {
namespace {

/// The terms' features, and which of them are numeric.
struct Layout {
  std::vector<Feature> features;
  std::vector<bool> is_numeric;

  std::vector<Feature> select(bool numeric) const {
    std::vector<Feature> chosen;
    for (std::size_t j = 0; j < features.size(); ++j) {
      if (is_numeric[j] == numeric) chosen.push_back(features[j]);
    }
    return chosen;
  }
};

/// Without `columns`, the features have no rows.
Layout lay_out(const FeatureMap& map, TermColumns* columns) {
  Layout layout;
  for (const FittedTerm& term : map.terms) {
    std::vector<Feature> features = features_of(term, map.encoding);
    if (columns != nullptr) columns->attach(term, features);
    std::ranges::move(features, std::back_inserter(layout.features));
    layout.is_numeric.resize(layout.features.size(), term.is_numeric());
  }
  return layout;
}

/// Copies only the features that have a value beyond their limits.
void clip_features(const FeatureMap& map, Layout& layout, ComputedColumns& computed) {
  auto feature = layout.features.begin();
  for (const FittedTerm& term : map.terms) {
    for (const FeatureSteps& steps : term.steps) {
      std::span<const double>& source = (feature++)->source;
      const auto is_beyond = [&](double value) { return value < steps.least || value > steps.most; };
      if (!steps.clips() || std::ranges::none_of(source, is_beyond)) continue;
      Buffer<double> values(source.size());
      std::ranges::transform(source, values.begin(),
                             [&](double value) { return std::clamp(value, steps.least, steps.most); });
      source = keep(std::move(values), computed);
    }
  }
}

/// A gap adds nothing to a row's length, and a row of zeros stays as it is.
void normalize(Layout& layout, std::size_t rows, ComputedColumns& computed) {
  Buffer<double> lengths(rows, 0.0);
  Buffer<double> scratch(rows);
  for (const Feature& feature : layout.select(true)) {
    const std::span<const double> values = feature.read({0, rows}, scratch.data());
    for (std::size_t row = 0; row < rows; ++row)
      lengths[row] += is_missing(values[row]) ? 0 : values[row] * values[row];
  }
  for (double& length : lengths) length = length > 0 ? std::sqrt(length) : 1;
  for (std::size_t j = 0; j < layout.features.size(); ++j) {
    if (!layout.is_numeric[j]) continue;
    Feature& feature = layout.features[j];
    Buffer<double> values(rows);
    std::ranges::transform(feature.read({0, rows}, scratch.data()), lengths, values.begin(), std::divides());
    feature = {.name = feature.name, .source = keep(std::move(values), computed)};
  }
}

std::vector<Feature> final_features(const FeatureMap& map, Layout layout, std::size_t rows,
                                    ComputedColumns& computed) {
  if (map.normalizes) normalize(layout, rows, computed);
  if (map.components.size() > 0) {
    std::vector<Buffer<double>> scores = map.components.scores(layout.select(true), rows);
    layout.features = layout.select(false);
    for (std::size_t k = map.components.size(); k-- > 0;) {
      layout.features.insert(layout.features.begin(), {.name = "PC" + std::to_string(k + 1),
                                                       .source = keep(std::move(scores[k]), computed)});
    }
  }
  std::unordered_set<std::string> names{"(Intercept)", "Log(scale)"};
  for (Feature& feature : layout.features) {
    // Names can clash, as level b of mat does with a column matb.
    while (!names.insert(feature.name).second) feature.name += '\'';
  }
  return std::move(layout.features);
}

std::int64_t count_unseen(const Variable& variable, const Table& table, const RowMask& rows) {
  const Expression& input = variable.input();
  ComputedColumns computed;
  const std::span<const double> cells =
      input.is_column() ? table.column(input.name).values : evaluate(input, table, computed);
  const Buffer<double> codes = variable.codes(table);
  std::int64_t count = 0;
  for (std::size_t row = 0; row < rows.size(); ++row)
    count += is_missing(codes[row]) && !is_missing(cells[row]) ? rows[row] : 0;
  return count;
}

}  // namespace

std::vector<Feature> FeatureMap::features() const {
  ComputedColumns none;
  return final_features(*this, lay_out(*this, nullptr), 0, none);
}

std::vector<Feature> FeatureMap::numeric_features() const { return lay_out(*this, nullptr).select(true); }

const std::vector<std::string>& FeatureMap::levels_of(std::size_t feature) const {
  std::size_t end = components.size();
  const auto holds_it = [&](const FittedTerm& term) {
    return (end += components.size() > 0 && term.is_numeric() ? 0 : term.steps.size()) > feature;
  };
  return std::ranges::find_if(terms, holds_it)->parts[0].variable.levels;
}

Design FeatureMap::apply(const Table& table) const {
  Design design{.share = table.share};
  TermColumns columns(table, design.computed);
  Layout layout = lay_out(*this, &columns);
  clip_features(*this, layout, design.computed);
  design.features = final_features(*this, std::move(layout), table.share.rows, design.computed);
  if (!offsets.empty())
    design.offsets = evaluate({.kind = Expression::Kind::sum, .arguments = offsets}, table, design.computed);
  return design;
}

Design FeatureMap::mix(const Design& plain) const {
  Design design{.share = plain.share};
  design.offsets = plain.offsets;
  Layout layout = lay_out(*this, nullptr);
  layout.features = plain.features;
  design.features = final_features(*this, std::move(layout), plain.share.rows, design.computed);
  return design;
}

std::vector<std::pair<std::string, std::int64_t>> count_filled(const Communicator& comm,
                                                               const FeatureMap& map, const Table& table,
                                                               const RowMask& rows,
                                                               const std::set<std::string_view>& complete) {
  std::vector<Expression> filled_terms;
  for (const FittedTerm& term : map.terms) {
    if (!term.steps.empty() && !is_missing(term.steps[0].fill)) filled_terms.push_back(term.expression());
  }
  std::vector<std::string> columns = stored_in(filled_terms);
  // A history term has gaps at the start of every tool, which is not worth a warning.
  std::erase_if(columns,
                [&](const std::string& name) { return name.starts_with('\n') || complete.contains(name); });
  std::vector<std::int64_t> counts(columns.size());
  for (std::size_t i = 0; i < columns.size(); ++i) {
    const Buffer<double>& cells = table.column(columns[i]).values;
    for (std::size_t row = 0; row < rows.size(); ++row) counts[i] += is_missing(cells[row]) ? rows[row] : 0;
  }
  comm.sum(counts);
  std::vector<std::pair<std::string, std::int64_t>> filled;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (counts[i] > 0) filled.emplace_back(columns[i], counts[i]);
  }
  return filled;
}

std::vector<Unusable> count_unusable(const Communicator& comm, const FeatureMap& map, const Table& table,
                                     const RowMask& rows) {
  std::vector<Unusable> all;
  std::set<std::string> counted;
  for (const FittedTerm& term : map.terms) {
    for (const TermPart& part : term.parts) {
      const Variable& variable = part.variable;
      if (!counted.insert(variable.expression.to_string()).second) continue;
      if (part.is_category())
        all.push_back({variable.expression.title(), true, count_unseen(variable, table, rows)});
      if (variable.input().is_stored()) continue;
      const RowMask undefined = undefined_rows(variable.input(), table);
      std::int64_t& count = all.emplace_back(Unusable{variable.input().title()}).rows;
      for (std::size_t row = 0; row < rows.size(); ++row) count += undefined[row] & rows[row];
    }
  }
  std::vector<std::int64_t> counts(all.size());
  std::ranges::transform(all, counts.begin(), &Unusable::rows);
  comm.sum(counts);
  for (std::size_t i = 0; i < all.size(); ++i) all[i].rows = counts[i];
  std::erase_if(all, [](const Unusable& found) { return found.rows == 0; });
  return all;
}

}  // namespace wearcast
