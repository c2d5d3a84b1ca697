#include "wearcast/features/feature_map.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_set>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {
namespace {

std::vector<std::string> training_levels(const Communicator& comm, const Column& column, const RowMask& rows,
                                         Encoding encoding) {
  std::vector<std::int64_t> counts(column.levels.size());
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (!is_missing(column.values[row])) counts[static_cast<std::size_t>(column.values[row])] += rows[row];
  }
  comm.sum(counts);

  std::vector<std::size_t> kept(counts.size());
  std::iota(kept.begin(), kept.end(), std::size_t{0});
  std::erase_if(kept, [&](std::size_t level) { return counts[level] == 0; });
  if (encoding == Encoding::indicators && kept.size() > kMostIndicatorLevels) {
    throw input_error(
        "Column \"{}\" has {}, and linear models take at most {}. If it is an identifier, write \"- {}\" in "
        "the "
        "formula.",
        column.name, counted(std::ssize(kept), "different text"), kMostIndicatorLevels,
        Expression{.name = column.name}.to_string());
  }
  if (encoding == Encoding::categories && kept.size() > kMostCategories) {
    std::ranges::stable_sort(kept, std::greater(), [&](std::size_t level) { return counts[level]; });
    kept.resize(kMostCategories);
    std::ranges::sort(kept);
  }
  std::vector<std::string> levels(kept.size());
  std::ranges::transform(kept, levels.begin(), [&](std::size_t level) { return column.levels[level]; });
  return levels;
}

/// The column's values as positions in the term's levels.
Buffer<double> recode(const Column& column, const FittedTerm& term) {
  std::vector<double> position;
  position.reserve(column.levels.size());
  for (const std::string& level : column.levels) {
    const auto found = std::ranges::lower_bound(term.levels, level);
    const bool known = found != term.levels.end() && *found == level;
    position.push_back(known ? static_cast<double>(found - term.levels.begin()) : kMissing);
  }
  Buffer<double> codes(column.values.size());
  std::ranges::transform(column.values, codes.begin(), [&](double value) {
    return is_missing(value) ? kMissing : position[static_cast<std::size_t>(value)];
  });
  return codes;
}

/// As Spark's scalers: `standard` uses the sample's standard deviation. A constant column is only shifted.
FeatureSteps scale(const Moments& seen, const std::string& scaler) {
  if (scaler == "none") return {};
  const bool by_range = scaler == "minmax";
  const double spread =
      by_range ? seen.maximum - seen.minimum
               : std::sqrt(seen.squares / static_cast<double>(std::max<std::int64_t>(1, seen.count - 1)));
  return {.offset = by_range ? seen.minimum : seen.mean, .factor = std::isnormal(spread) ? 1 / spread : 1};
}

}  // namespace

std::size_t FittedTerm::feature_count(Encoding encoding) const {
  if (!is_text) return 1;
  if (levels.empty()) return 0;
  return encoding == Encoding::categories ? 1 : levels.size() - 1;
}

std::vector<Feature> FeatureMap::features() const {
  std::vector<Feature> all;
  std::unordered_set<std::string> names{"(Intercept)"};
  for (const FittedTerm& term : terms) {
    for (std::size_t i = 0; i < term.steps.size(); ++i) {
      const FeatureSteps& steps = term.steps[i];
      Feature feature{.name = term.expression.title(),
                      .fill = steps.fill,
                      .offset = steps.offset,
                      .factor = steps.factor};
      if (term.is_text && encoding == Encoding::categories) {
        feature.categories = term.levels.size();
      } else if (term.is_text) {
        feature.name += term.levels[i + 1];
        feature.indicates = static_cast<double>(i + 1);
      }
      // Level b of mat, and a column named matb.
      while (!names.insert(feature.name).second) feature.name += '\'';
      all.push_back(std::move(feature));
    }
  }
  return all;
}

Design FeatureMap::apply(const Table& table) const {
  Design design{.share = table.share, .features = features()};
  auto feature = design.features.begin();
  for (const FittedTerm& term : terms) {
    std::span<const double> source;
    if (term.is_text) {
      source = *design.computed.emplace_back(
          std::make_shared<const Buffer<double>>(recode(table.column(term.expression.name), term)));
    } else {
      source = evaluate(term.expression, table, design.computed);
    }
    for (std::size_t i = 0; i < term.steps.size(); ++i) (feature++)->source = source;
  }
  return design;
}

std::vector<std::int64_t> FeatureMap::count_unseen(const Communicator& comm, const Table& table,
                                                   const RowMask& rows) const {
  std::vector<std::int64_t> counts(terms.size());
  for (std::size_t t = 0; t < terms.size(); ++t) {
    if (!terms[t].is_text) continue;
    const Column& column = table.column(terms[t].expression.name);
    const Buffer<double> codes = recode(column, terms[t]);
    for (std::size_t row = 0; row < rows.size(); ++row) {
      if (is_missing(codes[row]) && !is_missing(column.values[row])) counts[t] += rows[row];
    }
  }
  comm.sum(counts);
  return counts;
}

const std::vector<Parameter>& feature_parameters() {
  static const std::vector<Parameter> parameters{{.name = "scaler",
                                                  .default_value = "none",
                                                  .help = "scales numeric features by the training rows",
                                                  .choices = {"none", "minmax", "standard"}}};
  return parameters;
}

FeatureMap fit_features(const Communicator& comm, const Table& table, std::span<const Expression> terms,
                        const RowMask& rows, Encoding encoding, const Parameters& parameters) {
  FeatureMap map{.encoding = encoding};
  for (const Expression& expression : terms) {
    FittedTerm& term = map.terms.emplace_back(FittedTerm{.expression = expression});
    term.is_text = expression.is_column() && table.column(expression.name).is_text;
    if (term.is_text) term.levels = training_levels(comm, table.column(expression.name), rows, encoding);
    term.steps.resize(term.feature_count(encoding));
  }
  const std::string& scaler = parameters.text("scaler");
  if (scaler == "none" && encoding == Encoding::categories) return map;

  const Design plain = map.apply(table);
  std::vector<BlockReader> readers;
  readers.reserve(plain.features.size());
  for (const Feature& feature : plain.features)
    readers.emplace_back(std::bind_front(&Feature::read, &feature));
  const std::vector<Moments> all_seen = moments(comm, readers, rows);
  auto seen = all_seen.begin();
  for (FittedTerm& term : map.terms) {
    for (FeatureSteps& steps : term.steps) {
      if (!std::isfinite(seen->squares)) {
        throw input_error("The values of {} reach {:g}, too large to fit. Give them in larger units.",
                          term.expression.title(), std::max(-seen->minimum, seen->maximum));
      }
      if (!term.is_text) steps = scale(*seen, scaler);
      if (encoding == Encoding::indicators) steps.fill = seen->mean;
      ++seen;
    }
  }
  return map;
}

}  // namespace wearcast
