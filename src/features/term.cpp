#include "term.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {
namespace {

/// For each part, which of its levels or powers the term's feature takes.
std::vector<std::size_t> choices_of(const FittedTerm& term, std::size_t feature) {
  std::vector<std::size_t> choices;
  for (const TermPart& part : term.parts) {
    choices.push_back(feature % part.width() + (part.is_category() && !part.first_level ? 1 : 0));
    feature /= part.width();
  }
  return choices;
}

/// Wraps each stored part in an `ifelse` that fills its gaps, except inside `is.na`.
void fill_cells(Expression& part, const std::vector<std::string>& columns, std::span<const double> fills) {
  if (part.is_call("is.na")) return;
  if (!part.is_stored()) {
    for (Expression& inner : part.arguments) fill_cells(inner, columns, fills);
    return;
  }
  const double fill =
      fills[static_cast<std::size_t>(std::ranges::find(columns, part.column_name()) - columns.begin())];
  if (is_missing(fill)) return;
  std::string keyword = std::exchange(part.keyword, "");
  part = {.kind = Expression::Kind::call,
          .name = "ifelse",
          .arguments = {{.kind = Expression::Kind::call, .name = "is.na", .arguments = {part}},
                        {.kind = Expression::Kind::number, .number = fill},
                        part},
          .keyword = std::move(keyword)};
}

}  // namespace

Expression TermPart::filled_input() const {
  Expression input = variable.input();
  input.keyword.clear();
  std::vector<std::string> columns;
  input.collect_stored(columns);
  if (cell_fills.size() == columns.size()) fill_cells(input, columns, cell_fills);
  return input;
}

std::size_t TermPart::width() const {
  if (!is_category()) return variable.degree();
  return variable.levels.size() - (first_level || variable.levels.empty() ? 0 : 1);
}

Expression FittedTerm::expression() const {
  if (parts.size() == 1) return parts[0].variable.expression;
  Expression interaction{.kind = Expression::Kind::operation, .name = ":"};
  for (const TermPart& part : parts) interaction.arguments.push_back(part.variable.expression);
  return interaction;
}

bool FittedTerm::is_numeric() const {
  return std::ranges::none_of(parts, [](const TermPart& part) {
    return part.is_category() || part.variable.expression.is_logical();
  });
}

bool FittedTerm::is_numbered(Encoding encoding) const {
  return encoding == Encoding::categories && parts.size() == 1 && parts[0].is_category();
}

std::size_t FittedTerm::feature_count(Encoding encoding) const {
  if (is_numbered(encoding)) return parts[0].variable.levels.empty() ? 0 : 1;
  std::size_t count = 1;
  for (const TermPart& part : parts) count = std::min(count * part.width(), kMostTermFeatures + 1);
  if (count > kMostTermFeatures) {
    throw input_error("{} gives more than the limit of {}.", expression().title(),
                      counted(kMostTermFeatures, "feature"));
  }
  return count;
}

std::vector<Feature> features_of(const FittedTerm& term, Encoding encoding) {
  std::vector<Feature> features;
  for (const FeatureSteps& steps : term.steps) {
    const std::size_t index = features.size();
    Feature& feature =
        features.emplace_back(Feature{.fill = steps.fill, .offset = steps.offset, .factor = steps.factor});
    if (term.is_numbered(encoding)) {
      feature.name = term.expression().title();
      feature.categories = term.parts[0].variable.levels.size();
      continue;
    }
    const std::vector<std::size_t> choices = choices_of(term, index);
    for (std::size_t i = 0; i < choices.size(); ++i) {
      const Variable& variable = term.parts[i].variable;
      if (i > 0) feature.name += ':';
      feature.name += variable.expression.title();
      if (term.parts[i].is_category()) {
        feature.name += variable.levels[choices[i]];
        feature.indicates = feature.indicates.value_or(0) * static_cast<double>(variable.levels.size()) +
                            static_cast<double>(choices[i]);
      } else if (variable.degree() > 1) {
        feature.name += std::to_string(choices[i] + 1);
      }
    }
  }
  return features;
}

void TermColumns::attach(const FittedTerm& term, std::span<Feature> features) {
  if (features.empty()) return;
  if (features[0].categories > 0) {
    features[0].source = columns_of(term.parts[0])[0];
    return;
  }
  const std::span<const double> codes = features[0].indicates ? joined_codes(term) : std::span<double>();
  std::map<std::vector<std::size_t>, std::span<const double>> products;
  for (std::size_t index = 0; index < features.size(); ++index) {
    std::vector<std::size_t> choices = choices_of(term, index);
    Columns numbers;
    for (std::size_t i = 0; i < choices.size(); ++i) {
      if (term.parts[i].is_category()) {
        choices[i] = 0;
      } else {
        numbers.push_back(columns_of(term.parts[i])[choices[i]]);
      }
    }
    const auto [product, is_new] = products.try_emplace(choices);
    if (is_new) product->second = product_of(numbers);
    Feature& feature = features[index];
    feature.source = codes;
    (feature.indicates ? feature.times : feature.source) = product->second;
  }
}

const TermColumns::Columns& TermColumns::columns_of(const TermPart& part) {
  const Variable& variable = part.variable;
  const auto [entry, is_new] = known_.try_emplace({variable.expression.to_string(), is_missing(part.fill)});
  Columns& columns = entry->second;
  if (!is_new) return columns;
  if (part.is_category()) return columns = {keep(variable.codes(table_), computed_)};

  std::span<const double> input = evaluate(part.filled_input(), table_, computed_);
  if (!is_missing(part.fill) && std::ranges::any_of(input, is_missing)) {
    Buffer<double> filled(input.size());
    std::ranges::replace_copy_if(input, filled.begin(), is_missing, part.fill);
    input = keep(std::move(filled), computed_);
  }
  if (variable.kind == Variable::Kind::number) return columns = {input};
  for (Buffer<double>& power : variable.powers(input)) columns.push_back(keep(std::move(power), computed_));
  return columns;
}

/// One number for each combination of the term's levels, as in `Feature::indicates`.
std::span<const double> TermColumns::joined_codes(const FittedTerm& term) {
  std::optional<std::span<const double>> joined;
  for (const TermPart& part : term.parts) {
    if (!part.is_category()) continue;
    const std::span<const double> codes = columns_of(part)[0];
    if (!joined) {
      joined = codes;
      continue;
    }
    const auto levels = static_cast<double>(part.variable.levels.size());
    Buffer<double> next(codes.size());
    std::ranges::transform(*joined, codes, next.begin(),
                           [=](double earlier, double code) { return earlier * levels + code; });
    joined = keep(std::move(next), computed_);
  }
  return joined.value_or(std::span<const double>());
}

std::span<const double> TermColumns::product_of(const Columns& columns) {
  if (columns.size() < 2) return columns.empty() ? std::span<const double>() : columns[0];
  Buffer<double> product(columns[0].begin(), columns[0].end());
  for (const std::span<const double> column : std::span(columns).subspan(1))
    std::ranges::transform(product, column, product.begin(), std::multiplies());
  return keep(std::move(product), computed_);
}

}  // namespace wearcast
