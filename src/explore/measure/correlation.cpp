#include "wearcast/explore/correlation.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "wearcast/table/fixed_point_sums.hpp"

namespace wearcast {
namespace {

/// What each pair sums over the rows where both have a value.
enum Sum : std::uint8_t { products, rows, firsts, seconds, first_squares, second_squares, sum_count };

struct Totals {
  double values = 0;
  double squares = 0;
};

/// A block of one signal, scaled so that its squares over all rows add up to 1, and 0 in the gaps.
struct ScaledBlock {
  std::array<double, kBlockRows> values;
  std::array<double, kBlockRows> present;
  std::size_t count = 0;
  std::vector<std::size_t> gaps;
  Totals totals;

  void fill(const Signal& signal, RowRange block) {
    const ColumnSummary& summary = *signal.summary;
    const double root = std::sqrt(static_cast<double>(summary.count - 1));
    for (std::size_t i = 0; i < block.count; ++i) {
      const double value = signal.values[block.first + i];
      present[i] = is_missing(value) ? 0 : 1;
      values[i] = is_missing(value) ? 0 : (value / 2 - summary.mean / 2) / summary.sd * (2 / root);
    }
    count = block.count;
    gaps.clear();
    for (std::size_t i = 0; i < count && summary.missing > 0; ++i) {
      if (present[i] == 0) gaps.push_back(i);
    }
    totals = {lane_sum(count, [&](std::size_t i) { return values[i]; }),
              lane_sum(count, [&](std::size_t i) { return values[i] * values[i]; })};
  }

  /// The totals of the rows in which the other signal has a value.
  Totals totals_beside(const ScaledBlock& other) const {
    // Taking a few gaps off is quicker than adding the rest, unless they hold an outlier that would swamp it.
    if (other.gaps.size() < count / 8) {
      Totals rest = totals;
      for (const std::size_t i : other.gaps)
        rest = {rest.values - values[i], rest.squares - values[i] * values[i]};
      if (rest.squares >= totals.squares / 2) return rest;
    }
    return {lane_sum(count, [&](std::size_t i) { return values[i] * other.present[i]; }),
            lane_sum(count, [&](std::size_t i) { return values[i] * values[i] * other.present[i]; })};
  }

  /// The number of rows in which both signals have a value.
  double rows_beside(const ScaledBlock& other) const {
    auto shared = static_cast<double>(count - gaps.size());
    for (const std::size_t i : other.gaps) shared -= present[i];
    return shared;
  }
};

double correlation_with_gaps(const FixedPointSums& sums, std::size_t place) {
  const auto centred = [&](Sum product, Sum first, Sum second) {
    return sums.value(place + product) -
           sums.value(place + first) * sums.value(place + second) / sums.value(place + rows);
  };
  const double first = centred(first_squares, firsts, firsts);
  const double second = centred(second_squares, seconds, seconds);
  // A smaller spread is the rounding error of a constant.
  const auto varies = [&](double spread, Sum squares) {
    return spread > 1e-12 * sums.value(place + squares) + 1e-20;
  };
  if (!varies(first, first_squares) || !varies(second, second_squares)) return kMissing;
  return centred(products, firsts, seconds) / std::sqrt(first * second);
}

double dot(const std::vector<double>& first, const std::vector<double>& second) {
  return std::inner_product(first.begin(), first.end(), second.begin(), 0.0);
}

}  // namespace

std::vector<std::vector<double>> correlations(const Communicator& comm, std::span<const Signal> signals,
                                              std::size_t leading) {
  const std::size_t count = signals.size();
  if (count == 0) return {};
  const auto has_gaps = [&](std::size_t i, std::size_t j) {
    return signals[i].summary->missing + signals[j].summary->missing > 0;
  };
  const auto total = static_cast<double>(signals[0].summary->count + signals[0].summary->missing);
  const double root = std::sqrt(total);
  FixedPointSums sums(leading * count * sum_count);
  std::vector<ScaledBlock> blocks(leading + 1);
  for_each_block(signals[0].values.size(), [&](RowRange block) {
    for (std::size_t j = 0; j < count; ++j) {
      ScaledBlock& y = blocks[std::min(j, leading)];
      y.fill(signals[j], block);
      for (std::size_t i = 0; i < std::min(j, leading); ++i) {
        const ScaledBlock& x = blocks[i];
        const auto add = [&](Sum sum, double value) { sums.add((i * count + j) * sum_count + sum, value); };
        add(products, lane_sum(block.count, [&](std::size_t k) { return x.values[k] * y.values[k]; }));
        if (!has_gaps(i, j)) continue;
        const Totals of_x = x.totals_beside(y);
        const Totals of_y = y.totals_beside(x);
        add(rows, x.rows_beside(y) / total);
        add(firsts, of_x.values / root);
        add(seconds, of_y.values / root);
        add(first_squares, of_x.squares);
        add(second_squares, of_y.squares);
      }
    }
  });
  sums.reduce(comm);
  std::vector matrix(leading, std::vector<double>(count, 1));
  for (std::size_t i = 0; i < leading; ++i) {
    for (std::size_t j = i + 1; j < count; ++j) {
      const std::size_t place = (i * count + j) * sum_count;
      matrix[i][j] =
          std::clamp(has_gaps(i, j) ? correlation_with_gaps(sums, place) : sums.value(place), -1.0, 1.0);
      if (j < leading) matrix[j][i] = matrix[i][j];
    }
  }
  return matrix;
}

std::vector<std::size_t> dependent_variables(const std::vector<std::vector<double>>& correlations) {
  // Cholesky's factor, a row at a time. Its pivot is the variance that the earlier variables leave.
  constexpr double kLeastVariance = 1e-9;
  std::vector<std::size_t> dependent;
  std::vector<std::pair<std::size_t, std::vector<double>>> factor;
  for (std::size_t j = 0; j < correlations.size(); ++j) {
    std::vector<double> row;
    row.reserve(factor.size() + 1);
    for (const auto& [i, earlier] : factor)
      row.push_back((correlations[i][j] - dot(row, earlier)) / earlier.back());
    const double left = 1 - dot(row, row);
    if (left < kLeastVariance) {
      dependent.push_back(j);
    } else {
      row.push_back(std::sqrt(left));
      factor.emplace_back(j, std::move(row));
    }
  }
  return dependent;
}

}  // namespace wearcast
