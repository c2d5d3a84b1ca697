#include "wearcast/dataset/label_bounds.hpp"

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/labels.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast {
namespace {

/// Narrows `bounds` by the constants of `pmin` and `pmax`, which may be nested.
void add_stated(const Expression& label, LabelBounds& bounds) {
  const bool caps = label.is_call("pmin");
  if (!caps && !label.is_call("pmax")) return;
  LabelBounds own;
  std::size_t varying = 0;
  for (const Expression& part : label.arguments) {
    if (part.kind != Expression::Kind::number && ++varying == 1) add_stated(part, own);
  }
  if (varying > 1) own = {};
  for (const Expression& part : label.arguments) {
    if (part.kind != Expression::Kind::number) continue;
    for (double* end : {&own.least, &own.most})
      *end = caps ? std::min(*end, part.number) : std::max(*end, part.number);
  }
  bounds = own;
}

/// A logarithm is positive or not by the choice of a unit.
bool has_natural_zero(const Expression& label) {
  const bool is_log = label.is_call("log") || label.is_call("log2") || label.is_call("log10");
  return !is_log && std::ranges::all_of(label.arguments, has_natural_zero);
}

/// How often a tool's label comes to that value.
std::int64_t count_arrivals(const Communicator& comm, const Dataset& data, const RowMask& rows,
                            double value) {
  Buffer<double> is_there(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row)
    is_there[row] = rows[row] != 0 && data.labels.values[row] == value ? 1 : 0;
  const Buffer<double> steps = steps_by_tool(comm, tools_of(comm, data.table, data.problem.roles), is_there);
  std::int64_t arrivals = 0;
  for (std::size_t row = 0; row < rows.size(); ++row)
    arrivals += is_there[row] == 1 && steps[row] != 0 ? 1 : 0;
  return comm.sum(arrivals);
}

/// Whether far more rows have the largest label than the next, as in a column that was capped beforehand.
bool piles_up_at(const Communicator& comm, const Dataset& data, const RowMask& rows, const Moments& seen) {
  const Labels& labels = data.labels;
  // One measurement that is carried on to later rows piles up too, but only once.
  constexpr std::int64_t kFewestArrivals = 3;
  constexpr std::int64_t kTimesMore = 10;
  constexpr std::int64_t kOneRowIn = 50;
  const auto count_of = [&](double label) {
    std::int64_t count = 0;
    for (std::size_t row = 0; row < rows.size(); ++row)
      count += labels.values[row] == label ? rows[row] & labels.failed[row] : 0;
    return comm.sum(count);
  };
  const std::int64_t at_top = count_of(seen.maximum);
  if (at_top * kOneRowIn < seen.count || seen.minimum == seen.maximum) return false;
  double next = seen.minimum;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] != 0 && labels.values[row] < seen.maximum) next = std::max(next, labels.values[row]);
  }
  return at_top > kTimesMore * std::max<std::int64_t>(1, count_of(comm.max(next))) &&
         count_arrivals(comm, data, rows, seen.maximum) >= kFewestArrivals;
}

}  // namespace

Predictions LabelBounds::clip(Predictions predictions) const {
  if (std::isinf(least) && std::isinf(most)) return predictions;
  for (double& value : predictions[0]) value = clip(value);
  return predictions;
}

LabelBounds fit_label_bounds(const Communicator& comm, const Dataset& data, const RowMask& rows) {
  const Problem& problem = data.problem;
  if (problem.label_bounds) return *problem.label_bounds;
  LabelBounds bounds;
  if (problem.task != Task::regression) return bounds;
  add_stated(problem.terms.label, bounds);
  const Moments seen = moments(comm, data.labels.values, rows);
  if (seen.minimum >= 0 && has_natural_zero(problem.terms.label)) bounds.least = std::max(bounds.least, 0.0);
  if (std::isinf(bounds.most) && piles_up_at(comm, data, rows, seen)) bounds.most = seen.maximum;
  return bounds;
}

}  // namespace wearcast
