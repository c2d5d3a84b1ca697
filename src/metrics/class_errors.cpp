#include "class_errors.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "wearcast/core/portable_math.hpp"
#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

using Curve = std::vector<CurvePoint>;

/// Bins of 0.002 in log odds, from -16 to 16.
constexpr std::size_t kBins = 16384;
constexpr double kBinsPerUnit = 512;

/// Sums weights in any order with one result, and whole ones exactly.
class WeightSums {
 public:
  WeightSums(std::size_t count, double total) : sums_(count), unit_(std::ldexp(1.0, std::ilogb(total))) {}

  void add(std::size_t index, double weight) { sums_.add(index, weight / unit_); }
  void reduce(const Communicator& comm) { sums_.reduce(comm); }
  double operator[](std::size_t index) const { return sums_.value(index) * unit_; }

 private:
  FixedPointSums sums_;
  double unit_;
};

/// Sorts points by falling probability, and joins equal ones.
Curve ordered(Curve points) {
  std::ranges::stable_sort(points, std::greater(), &CurvePoint::probability);
  Curve joined;
  for (const CurvePoint& point : points) {
    if (joined.empty() || joined.back().probability != point.probability)
      joined.push_back({point.probability, 0, 0});
    joined.back().members += point.members;
    joined.back().others += point.others;
  }
  return joined;
}

template <class ForEachPoint>
Curve binned_curve(const Communicator& comm, double total, ForEachPoint for_each_point) {
  WeightSums sums(2 * kBins, total);
  constexpr double kMiddle = kBins / 2.0;
  for_each_point([&](CurvePoint point) {
    const double place = portable_log(point.probability / (1 - point.probability)) * kBinsPerUnit + kMiddle;
    const auto bin = static_cast<std::size_t>(std::clamp(place, 0.0, kBins - 1.0));
    sums.add(2 * bin + (point.members > 0 ? 0 : 1), point.members + point.others);
  });
  sums.reduce(comm);
  Curve curve;
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    if (sums[2 * bin] + sums[2 * bin + 1] == 0) continue;
    const double odds = portable_exp((static_cast<double>(bin) + 0.5 - kMiddle) / kBinsPerUnit);
    curve.push_back({odds / (1 + odds), sums[2 * bin], sums[2 * bin + 1]});
  }
  return curve;
}

/// The area under the ROC curve, and the average precision.
std::pair<double, double> areas(const Curve& points) {
  double members = 0;
  double others = 0;
  double roc = 0;
  double precision = 0;
  for (const CurvePoint& point : ordered(points)) {
    roc += point.others * (members + point.members / 2);
    members += point.members;
    others += point.others;
    precision += point.members * members / (members + others);
  }
  return {members > 0 && others > 0 ? roc / members / others : kMissing,
          members > 0 ? precision / members : kMissing};
}

Scores scores_of_class(const Errors& errors, const std::vector<std::vector<double>>& confusion,
                       std::size_t label) {
  const double right = confusion[label][label];
  const double support = std::reduce(confusion[label].begin(), confusion[label].end());
  double predicted = 0;
  for (const std::vector<double>& row : confusion) predicted += row[label];
  Curve curve = errors.curves[confusion.size() == 2 ? 0 : label];
  if (confusion.size() == 2 && label == 0) {
    for (CurvePoint& point : curve) point = {-point.probability, point.others, point.members};
  }
  const auto [roc, average_precision] = areas(curve);
  const auto share = [=](double whole) { return whole > 0 ? right / whole : 0; };
  return {{{"precision", share(predicted)},
           {"recall", share(support)},
           {"f1", share((predicted + support) / 2)},
           {"roc_auc", roc},
           {"pr_auc", average_precision},
           {"support", support}}};
}

}  // namespace

void count_classes(const Communicator& comm, const Labels& labels, const Predictions& probabilities,
                   std::span<const double> chosen, const RowMask& rows, const Scoring& scoring,
                   Errors& errors) {
  const std::size_t classes = std::max<std::size_t>(2, probabilities.size());
  const double total = errors.sums.rows > 0 ? errors.sums.label.weight : 1;
  WeightSums cells(classes * classes, total);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (rows[row] == 0) continue;
    cells.add(static_cast<std::size_t>(labels.values[row]) * classes + static_cast<std::size_t>(chosen[row]),
              labels.weight(row));
  }
  cells.reduce(comm);
  for (std::size_t i = 0; i < classes * classes; ++i) errors.confusion.push_back(cells[i]);

  for (std::size_t output = 0; output < probabilities.size(); ++output) {
    const auto label = static_cast<double>(classes == 2 ? 1 : output);
    const auto for_each_point = [&](auto visit) {
      for (std::size_t row = 0; row < rows.size(); ++row) {
        if (rows[row] == 0) continue;
        const double members = labels.values[row] == label ? labels.weight(row) : 0;
        visit(CurvePoint{probabilities[output][row], members, labels.weight(row) - members});
      }
    };
    if (errors.sums.rows * std::ssize(probabilities) > scoring.exact_points) {
      errors.curves.push_back(binned_curve(comm, total, for_each_point));
      continue;
    }
    Curve own;
    for_each_point([&](CurvePoint point) { own.push_back(point); });
    errors.curves.push_back(ordered(comm.concatenate(own)));
  }
}

Metrics class_metrics(const Errors& errors) {
  const std::size_t classes = std::max<std::size_t>(2, errors.curves.size());
  const double total = errors.sums.label.weight;
  Metrics metrics{.rows = errors.sums.rows};
  double right = 0;
  for (std::size_t label = 0; label < classes; ++label) {
    const auto row = std::span(errors.confusion).subspan(label * classes, classes);
    right += metrics.confusion.emplace_back(row.begin(), row.end())[label];
  }
  for (std::size_t label = 0; label < classes; ++label)
    metrics.by_class.push_back(scores_of_class(errors, metrics.confusion, label));

  const auto overall = [&](const char* name) {
    if (classes == 2) return std::pair(name, metrics.by_class[1][name]);
    double sum = 0;
    for (const Scores& own : metrics.by_class) sum += own["support"] > 0 ? own["support"] * own[name] : 0;
    return std::pair(name, sum / total);
  };
  metrics.scores.values = {{"accuracy", right / total},
                           overall("precision"),
                           overall("recall"),
                           overall("f1"),
                           {"log_loss", errors.sums.log_loss / total},
                           overall("roc_auc"),
                           overall("pr_auc")};
  return metrics;
}

}  // namespace wearcast
