#include "conditions/basis.hpp"

#include <algorithm>

namespace wearcast::adjusting {
namespace {

constexpr std::size_t kKnots = 15;

using Polynomials = std::array<double, ConditionAdjustment::kHighestDegree + 1>;

/// Legendre's polynomials. Beyond the training range of -1 to 1 they go on as straight lines, since they
/// would grow fast there.
Polynomials legendre(double offset, std::size_t degree) {
  const double inside = std::clamp(offset, -1.0, 1.0);
  Polynomials values{1, inside};
  for (std::size_t k = 2; k <= degree; ++k) {
    const auto n = static_cast<double>(k);
    values[k] = ((2 * n - 1) * inside * values[k - 1] - (n - 1) * values[k - 2]) / n;
  }
  for (std::size_t k = 1; k <= degree && offset != inside; ++k) {
    const auto n = static_cast<double>(k);
    values[k] *= 1 + n * (n + 1) / 2 * std::abs(offset - inside);
  }
  return values;
}

}  // namespace

BasisShape BasisShape::affordable(const OperatingPoints& points, std::size_t rows,
                                  std::size_t highest_degree) {
  constexpr std::size_t kMostSharedFunctions = 130;
  constexpr std::size_t kMostLevelFunctions = 250;
  constexpr std::size_t kHighestLevelDegree = 4;
  constexpr std::size_t kRowsPerFunction = 10;
  const auto size_of = [&](const BasisShape& shape) { return Basis(points, shape).size(); };
  const auto fits = [&](const BasisShape& larger, const BasisShape& without, std::size_t most_added) {
    return size_of(larger) - size_of(without) <= most_added && kRowsPerFunction * size_of(larger) <= rows;
  };
  BasisShape shape{.degree = std::min<std::size_t>(highest_degree, 1)};
  // The two grow in turn, so that few rows go to the lowest degrees of both.
  for (std::size_t degree = 1; degree <= highest_degree; ++degree) {
    const std::size_t own = shape.level_degree;
    if (fits({degree, own}, {own, own}, kMostSharedFunctions)) shape.degree = degree;
    if (shape.degree == degree && degree <= kHighestLevelDegree &&
        fits({degree, degree}, {degree, 0}, kMostLevelFunctions))
      shape.level_degree = degree;
  }
  shape.has_knots = highest_degree == ConditionAdjustment::kHighestDegree &&
                    fits({shape.degree, shape.level_degree, true}, shape, kMostSharedFunctions);
  return shape;
}

Basis::Basis(const OperatingPoints& points, const BasisShape& shape)
    : shape_(shape), settings_(points.settings.size()) {
  list_products(points);
  std::size_t levels = 0;
  for (std::size_t i = 0; i < points.factors.size(); ++i) {
    const std::size_t count = points.factors[i].combinations.size();
    if (count < 2) continue;
    factors_.emplace_back(i, levels);
    levels += count;
  }
  const auto add = [&](Stage::Kind kind, std::size_t degree, std::size_t functions) {
    if (functions > 0) stages_.push_back({kind, degree, (stages_.empty() ? 0 : size()) + functions});
  };
  for (std::size_t degree = 0; degree <= shape.degree; ++degree) {
    add(Stage::Kind::shared, degree, products_[degree].size());
    if (degree <= shape.level_degree) add(Stage::Kind::by_level, degree, levels * products_[degree].size());
  }
  if (shape.has_knots) add(Stage::Kind::knots, shape.degree, kKnots * continuous_.size());
}

void Basis::list_products(const OperatingPoints& points) {
  products_.resize(std::max<std::size_t>(shape_.degree, 1) + 1);
  products_[0].emplace_back();
  for (std::size_t i = 0; i < settings_; ++i) {
    if (!points.settings[i].is_continuous) continue;
    continuous_.push_back(i);
    // A product of one degree less, of the settings up to this one, gives a new one.
    for (std::size_t degree = 1; degree < products_.size(); ++degree) {
      for (Powers powers : products_[degree - 1]) {
        ++powers[i];
        products_[degree].push_back(powers);
      }
    }
  }
  // Within a narrow cluster, a straight line is enough.
  for (std::size_t i = 0; i < settings_; ++i) {
    if (!points.settings[i].is_continuous && points.settings[i].half_width() > 0)
      products_[1].emplace_back()[i] = 1;
  }
}

void Basis::evaluate(const Point& point, std::size_t count, std::vector<Value>& values) const {
  std::array<Polynomials, kMostConditions> polynomials{};
  for (std::size_t i = 0; i < settings_; ++i) polynomials[i] = {1, point.offsets[i]};
  for (const std::size_t i : continuous_) polynomials[i] = legendre(point.offsets[i], shape_.degree);
  const auto add_products = [&](std::size_t degree, std::size_t position) {
    for (const Powers& powers : products_[degree]) {
      double product = 1;
      for (std::size_t i = 0; i < settings_; ++i) product *= polynomials[i][powers[i]];
      values.push_back({position++, product});
    }
  };
  values.clear();
  std::size_t first = 0;
  for (const Stage& stage : stages_) {
    if (first >= count) return;
    if (stage.kind == Stage::Kind::shared) {
      add_products(stage.degree, first);
    } else if (stage.kind == Stage::Kind::by_level) {
      for (const auto& [factor, earlier] : factors_)
        add_products(stage.degree, first + (earlier + point.levels[factor]) * products_[stage.degree].size());
    } else {
      for (std::size_t k = 0; first + k < stage.end; ++k) {
        const double knot = 2 * static_cast<double>(k % kKnots + 1) / (kKnots + 1) - 1;
        values.push_back({first + k, std::max(0.0, point.offsets[continuous_[k / kKnots]] - knot)});
      }
    }
    first = stage.end;
  }
}

double weighted_sum(std::span<const Basis::Value> values, std::span<const double> weights) {
  double sum = 0;
  for (const auto& [position, value] : values) {
    if (position >= weights.size()) break;
    sum += weights[position] * value;
  }
  return sum;
}

}  // namespace wearcast::adjusting
