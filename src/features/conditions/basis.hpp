#pragma once

#include "conditions/operating_points.hpp"

namespace wearcast::adjusting {

/// How far a basis goes.
struct BasisShape {
  /// Of the polynomial in the continuous settings that all levels share.
  std::size_t degree = 0;
  /// Of each level's own polynomial, which is added to that.
  std::size_t level_degree = 0;
  /// Whether each continuous setting also has a broken line, for kinks and steps.
  bool has_knots = false;

  /// The largest that so many rows can support.
  static BasisShape affordable(const OperatingPoints& points, std::size_t rows, std::size_t highest_degree);
};

/// The functions of the operating point that a level or a spread is a weighted sum of. They come in stages,
/// from a constant to the most flexible, and a fit takes the stages up to some point. Model files hold the
/// weights, so the functions and their order must not change.
class Basis {
 public:
  struct Stage {
    enum class Kind : std::uint8_t { shared, by_level, knots };
    Kind kind;
    std::size_t degree;
    /// The number of functions up to and including this stage's.
    std::size_t end;
  };

  /// A function's position and value. Those of other levels are 0, and left out.
  struct Value {
    std::size_t position;
    double value;
  };

  Basis(const OperatingPoints& points, const BasisShape& shape);

  const BasisShape& shape() const { return shape_; }
  std::span<const Stage> stages() const { return stages_; }
  std::size_t size() const { return stages_.back().end; }

  /// Replaces `values` by those of the stages that hold the first `count` functions, in order.
  void evaluate(const Point& point, std::size_t count, std::vector<Value>& values) const;

 private:
  /// A product of Legendre polynomials, with this degree in each setting.
  using Powers = std::array<std::uint8_t, kMostConditions>;

  void list_products(const OperatingPoints& points);

  BasisShape shape_;
  std::size_t settings_;
  std::vector<std::size_t> continuous_;
  /// By total degree.
  std::vector<std::vector<Powers>> products_;
  /// The factors that have several levels, each with the number of levels in those before it.
  std::vector<std::pair<std::size_t, std::size_t>> factors_;
  std::vector<Stage> stages_;
};

/// The functions beyond the `weights` count as 0.
double weighted_sum(std::span<const Basis::Value> values, std::span<const double> weights);

}  // namespace wearcast::adjusting
