// Fits a `FeatureMap`: its variables, then limits, gaps, scalers and components, each on the result of the
// last.
#include <algorithm>
#include <array>
#include <limits>
#include <map>
#include <set>
#include <utility>

#include "term.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/features/feature_runs.hpp"
#include "wearcast/table/quantiles.hpp"

namespace wearcast {
namespace {

/// What the steps are fitted on.
struct Training {
  const Communicator& comm;
  const Table& table;
  const RowMask& rows;
};

Variable fit_part(const Training& on, const Expression& expression, Encoding encoding) {
  if (encoding == Encoding::categories) {
    // A threshold splits 0 from 1 faster than a set of categories does.
    if (expression.is_logical()) return {.expression = expression};
    return fit_variable(on.comm, on.table, expression, on.rows, kMostCategories);
  }
  Variable variable =
      fit_variable(on.comm, on.table, expression, on.rows, std::numeric_limits<std::size_t>::max());
  if (variable.levels.size() > kMostIndicatorLevels) {
    throw input_error(
        "\"{}\" has {}, and linear models take at most {}. If it is an identifier, write \"- {}\" in the "
        "formula.",
        expression.title(), counted(std::ssize(variable.levels), "different value"), kMostIndicatorLevels,
        expression.to_string());
  }
  return variable;
}

std::vector<FittedTerm> fit_parts(const Training& on, std::span<const Expression> terms, Encoding encoding) {
  std::vector<FittedTerm> fitted;
  std::map<std::string, Variable> known;
  for (const Expression& term : terms) {
    std::vector<TermPart>& parts = fitted.emplace_back().parts;
    for (const Expression& variable : variables_of(term)) {
      const auto [entry, is_new] = known.try_emplace(variable.to_string());
      if (is_new) entry->second = fit_part(on, variable, encoding);
      parts.push_back({entry->second});
    }
  }
  return fitted;
}

/// R's rule: a category's first level goes without a feature if the rest of its term lies within an earlier
/// term, or is the intercept.
void choose_levels(std::vector<FittedTerm>& terms, bool intercept) {
  std::vector<std::set<std::string>> earlier;
  for (FittedTerm& term : terms) {
    std::set<std::string> variables;
    for (const TermPart& part : term.parts) variables.insert(part.variable.expression.to_string());
    for (TermPart& part : term.parts) {
      if (!part.is_category()) continue;
      std::set<std::string> rest = variables;
      rest.erase(part.variable.expression.to_string());
      const auto holds_rest = [&](const auto& other) { return std::ranges::includes(other, rest); };
      part.first_level =
          !std::exchange(intercept, true) || (!rest.empty() && std::ranges::none_of(earlier, holds_rest));
    }
    earlier.push_back(std::move(variables));
  }
}

double median(const Training& on, const BlockReader& column) {
  const double middle = quantiles(on.comm, column, on.rows, std::array{0.5}).front();
  return is_missing(middle) ? 0 : middle;
}

/// Fits fills for the inputs of computed features: the mean of `I(x * z)` would ignore a known z.
void fill_parts(const Training& on, bool by_median, std::vector<FittedTerm>& terms) {
  std::map<std::string, double> fills;
  const auto fill_for = [&](const Expression& input) {
    const auto [entry, is_new] =
        fills.try_emplace(input.is_stored() ? input.column_name() : input.to_string());
    if (is_new) {
      ComputedColumns computed;
      const std::span<const double> values = evaluate(input, on.table, computed);
      entry->second = by_median ? median(on, read_from(values)) : moments(on.comm, values, on.rows).mean;
    }
    return entry->second;
  };
  for (FittedTerm& term : terms) {
    for (TermPart& part : term.parts) {
      if (part.is_category()) continue;
      const Expression& input = part.variable.input();
      if (term.parts.size() > 1 || part.variable.kind != Variable::Kind::number) part.fill = fill_for(input);
      std::vector<std::string> columns;
      if (!input.is_stored()) input.collect_stored(columns);
      for (const std::string& name : columns)
        part.cell_fills.push_back(on.table.column(name).is_text ? kMissing : fill_for({.name = name}));
    }
  }
}

/// The extremes of `sorted`, without wild values. Those lie far beyond the middle 98%.
std::pair<double, double> usual_range(std::span<const double> sorted) {
  constexpr std::size_t kFewestRowsToTrim = 20;
  constexpr double kWildWidths = 5;
  const std::size_t trimmed = sorted.size() < kFewestRowsToTrim ? 0 : (sorted.size() + 99) / 100;
  const double low = sorted[trimmed];
  const double high = sorted[sorted.size() - 1 - trimmed];
  const double reach = kWildWidths * (high - low);
  if (!std::isfinite(reach)) return {low, high};
  return {*std::ranges::lower_bound(sorted, low - reach),
          *std::prev(std::ranges::upper_bound(sorted, high + reach))};
}

void fit_limits(const Training& on, double margin, FeatureMap& map) {
  constexpr std::int64_t kSampledRows = 2000;
  const std::vector<std::size_t> sample = sample_rows(on.comm, on.table.share, on.rows, kSampledRows);
  const Design design = map.apply(on.table);
  auto feature = design.features.begin();
  for (FittedTerm& term : map.terms) {
    for (FeatureSteps& steps : term.steps) {
      const std::span<const double> source = (feature++)->source;
      if (!term.is_numeric()) continue;
      std::vector<double> values = gather_rows(on.comm, source, sample);
      sort_present(values);
      if (values.empty()) continue;
      auto [low, high] = usual_range(values);
      // A feature that mostly rests on one value, such as a rare flag, is all in its extremes.
      if (low == high) {
        const Moments seen = moments(on.comm, source, on.rows);
        low = seen.minimum;
        high = seen.maximum;
      }
      const double room = margin * (high - low);
      if (!std::isfinite(low - room) || !std::isfinite(high + room)) continue;
      steps.least = low - room;
      steps.most = high + room;
    }
  }
}

/// Calls `fit(term, feature, its moments, its steps)` for each feature as the steps so far leave it.
template <class Fit>
void fit_steps(const Training& on, FeatureMap& map, Fit fit) {
  const Design design = map.apply(on.table);
  const std::vector<Moments> seen = feature_moments(on.comm, design.features, on.rows);
  std::size_t j = 0;
  for (FittedTerm& term : map.terms) {
    for (FeatureSteps& steps : term.steps) {
      if (!std::isfinite(seen[j].squares)) {
        throw input_error("The values of {} reach {:g}, too large to fit. Give them in larger units.",
                          design.features[j].name, std::max(-seen[j].minimum, seen[j].maximum));
      }
      fit(term, design.features[j].reader(), seen[j], steps);
      ++j;
    }
  }
}

/// Follows Spark's scalers, so `standard` takes the sample's standard deviation. A constant is only shifted.
void scale(const Training& on, Scaler scaler, const BlockReader& column, const Moments& seen,
           FeatureSteps& steps) {
  double spread = 1;
  switch (scaler) {
    case Scaler::none:
    case Scaler::normalizer:
      break;
    case Scaler::maxabs:
      spread = std::max(-seen.minimum, seen.maximum);
      break;
    case Scaler::minmax:
      steps.offset = seen.minimum;
      spread = seen.maximum - seen.minimum;
      break;
    case Scaler::standard:
      steps.offset = seen.mean;
      spread = std::sqrt(seen.squares / static_cast<double>(std::max<std::int64_t>(1, seen.count - 1)));
      break;
    case Scaler::robust: {
      if (seen.count == 0) break;
      const std::vector<double> quartiles = quantiles(on.comm, column, on.rows, std::array{0.25, 0.5, 0.75});
      steps.offset = quartiles[1];
      spread = quartiles[2] - quartiles[0];
    }
  }
  steps.factor = std::isnormal(spread) ? 1 / spread : 1;
}

void fit_pca(const Training& on, double wanted, FeatureMap& map) {
  FeatureMap numeric = map;
  std::erase_if(numeric.terms, [](const FittedTerm& term) { return !term.is_numeric(); });
  map.components = fit_components(on.comm, numeric.apply(on.table).features, on.rows, wanted);
}

void allocate_steps(FeatureMap& map) {
  std::size_t derived = 0;
  for (FittedTerm& term : map.terms) {
    term.steps.resize(term.feature_count(map.encoding));
    derived += term.steps.size() > 1 ? term.steps.size() : 0;
    if (derived <= kMostTermFeatures) continue;
    throw input_error("The formula's categories and polynomials give more than the limit of {}.",
                      counted(kMostTermFeatures, "feature"));
  }
}

}  // namespace

void FeatureSettings::bind(const ParameterBinder& bind) {
  bind(impute,
       {.name = "impute",
        .help = spell_options("how to fill missing numbers, using the training rows. With auto, trees handle "
                              "them directly, and linear models and [[pca]] use the mean"),
        .choices = {"auto", "mean", "median"}});
  bind(scaler, {.name = "scaler",
                .help = "how to scale the numeric features, using the training rows. normalizer instead "
                        "scales each row to length 1",
                .choices = {"none", "minmax", "standard", "robust", "maxabs", "normalizer"}});
  bind(pca, {.name = "pca",
             .help = "replaces the scaled numeric features by this many principal components or, below 1, by "
                     "those that hold this share of their variance. 0 is off"});
  bind(screening, {.name = "screening",
                   .help = "drops each feature whose rank correlation with the label, within a tool, is "
                           "below this share of the strongest feature's. 0 keeps all",
                   .maximum = 1,
                   .needs = {{"task", {"regression"}}},
                   .is_after_version_1 = true});
  bind(clip_margin,
       {.name = "clip-margin",
        .help = "limits each numeric feature, and the prediction, to its range in training, widened at each "
                "end by "
                "this many times that range. A wild reading then cannot give a wild prediction. 0 is off",
        .maximum = 1e6,
        .needs = {{"task", {"regression", "classification"}}},
        .is_after_version_1 = true});
}

FeatureMap fit_features(const Communicator& comm, const Table& table, const Terms& terms, const RowMask& rows,
                        Encoding encoding, const FeatureSettings& settings, bool intercept) {
  const Training on{comm, table, rows};
  FeatureMap map{.encoding = encoding, .terms = fit_parts(on, terms.features, encoding)};
  const bool for_linear = encoding == Encoding::indicators;
  if (for_linear) choose_levels(map.terms, intercept);
  for (FittedTerm& term : map.terms) {
    for (TermPart& part : term.parts)
      part.first_level |= !for_linear && term.parts.size() > 1 && part.is_category();
  }
  allocate_steps(map);

  const bool by_median = settings.impute == Imputation::median;
  const bool fills = for_linear || settings.pca > 0 || settings.impute != Imputation::automatic;
  if (fills) fill_parts(on, by_median, map.terms);
  if (settings.clip_margin > 0) fit_limits(on, settings.clip_margin, map);
  if (fills) {
    // A gap that takes the mean changes nothing but the count.
    const bool keeps_moments =
        for_linear && !by_median && settings.scaler == Scaler::none && settings.pca == 0;
    const std::int64_t row_count = count_rows(comm, rows);
    fit_steps(
        on, map,
        [&](const FittedTerm& term, const BlockReader& column, const Moments& seen, FeatureSteps& steps) {
          if (for_linear || term.is_numeric())
            steps.fill = by_median && term.is_numeric() ? median(on, column) : seen.mean;
          if (keeps_moments) map.training_moments.emplace_back(seen).count = row_count;
        });
  }
  map.normalizes = settings.scaler == Scaler::normalizer;
  if (settings.scaler != Scaler::none && !map.normalizes) {
    fit_steps(
        on, map,
        [&](const FittedTerm& term, const BlockReader& column, const Moments& seen, FeatureSteps& steps) {
          if (term.is_numeric()) scale(on, settings.scaler, column, seen, steps);
        });
  }
  if (settings.pca > 0) fit_pca(on, settings.pca, map);
  map.offsets = terms.offsets;
  return map;
}

}  // namespace wearcast
