// Applies a fitted adjustment.
#include <algorithm>
#include <cmath>

#include "conditions/fitted.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast {

double adjusting::Response::adjust(double value, std::span<const Basis::Value> functions) const {
  const double residual = value - weighted_sum(functions, level);
  if (std::abs(residual) <= tolerance) return mean;
  const double adjusted = mean + residual / std::max(kLeastSpread, weighted_sum(functions, spread));
  return std::isfinite(adjusted) ? adjusted : kMissing;
}

std::vector<std::string> ConditionAdjustment::conditions() const {
  std::vector<std::string> names;
  if (!fitted_) return names;
  for (const adjusting::Setting& setting : fitted_->points.settings) names.push_back(setting.name);
  return names;
}

std::span<const std::string> ConditionAdjustment::categories_of(const std::string& condition) const {
  if (!fitted_) return {};
  const auto found = std::ranges::find(fitted_->points.settings, condition, &adjusting::Setting::name);
  return found == fitted_->points.settings.end() ? std::span<const std::string>() : found->categories;
}

std::string ConditionAdjustment::description() const {
  if (!fitted_) return {};
  const auto& [settings, factors] = fitted_->points;
  std::vector<std::string> parts(settings.size());
  std::ranges::transform(settings, parts.begin(), &adjusting::Setting::description);
  const auto has_levels = [](const adjusting::Setting& setting) { return setting.levels() > 1; };
  const bool combines = factors.size() == 1 && std::ranges::count_if(settings, has_levels) > 1;
  return list_names(parts, parts.size()) +
         (combines ? fmt::format(", in {} combinations", factors[0].combinations.size()) : "");
}

bool ConditionAdjustment::adjusts(const Expression& signal) const {
  return fitted_ && fitted_->responses.contains(signal.to_string());
}

std::vector<Buffer<double>> ConditionAdjustment::apply(const Table& table,
                                                       std::span<const Expression> signals) const {
  std::vector<Buffer<double>> columns;
  std::vector<std::pair<std::size_t, const adjusting::Response*>> adjusted;
  std::size_t needed = 0;
  for (const Expression& signal : signals) {
    if (adjusts(signal)) {
      const adjusting::Response& response = fitted_->responses.at(signal.to_string());
      adjusted.emplace_back(columns.size(), &response);
      needed = std::max({needed, response.level.size(), response.spread.size()});
    }
    ComputedColumns computed;
    const std::span<const double> values = evaluate(signal, table, computed);
    columns.emplace_back(values.begin(), values.end());
  }
  if (adjusted.empty()) return columns;

  const adjusting::PointFinder finder(fitted_->points, table);
  std::vector<adjusting::Basis::Value> functions;
  for (std::size_t row = 0; row < table.share.rows; ++row) {
    const std::optional<adjusting::Point> point = finder.at(row);
    if (point) fitted_->basis.evaluate(*point, needed, functions);
    for (const auto& [column, response] : adjusted) {
      double& value = columns[column][row];
      value = point ? response->adjust(value, functions) : kMissing;
    }
  }
  return columns;
}

RowMask ConditionAdjustment::unseen_rows(const Table& table) const {
  RowMask rows(table.share.rows);
  if (!fitted_) return rows;
  const adjusting::PointFinder finder(fitted_->points, table);
  for (std::size_t row = 0; row < rows.size(); ++row) rows[row] = finder.at(row) ? 0 : 1;
  return rows;
}

}  // namespace wearcast
