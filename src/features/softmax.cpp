#include <algorithm>
#include <array>

#include "wearcast/core/portable_math.hpp"
#include "wearcast/features/design.hpp"

// Highway compiles what follows once for each instruction set.
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "softmax.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace wearcast::HWY_NAMESPACE {
namespace {

void softmax_block(std::span<const std::span<double>> scores, RowRange block) {
  const auto scores_of = [=](std::span<double> column) { return column.data() + block.first; };
  if (scores.size() == 1) {
    for (double& score : std::span(scores_of(scores[0]), block.count)) score = 1 / (1 + portable_exp(-score));
    return;
  }
  std::array<double, kBlockRows> largest{};
  std::array<double, kBlockRows> total{};
  std::copy_n(scores_of(scores[0]), block.count, largest.begin());
  for (const std::span<double> column : scores) {
    const double* own = scores_of(column);
    for (std::size_t i = 0; i < block.count; ++i) largest[i] = largest[i] < own[i] ? own[i] : largest[i];
  }
  for (const std::span<double> column : scores) {
    double* own = scores_of(column);
    for (std::size_t i = 0; i < block.count; ++i) total[i] += own[i] = portable_exp(own[i] - largest[i]);
  }
  for (const std::span<double> column : scores) {
    double* own = scores_of(column);
    for (std::size_t i = 0; i < block.count; ++i) own[i] /= total[i];
  }
}

}  // namespace
}  // namespace wearcast::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace wearcast {

HWY_EXPORT(softmax_block);

void softmax(std::span<const std::span<double>> scores) {
  for_each_block(scores[0].size(), [&](RowRange block) {
    HWY_DYNAMIC_DISPATCH(softmax_block)(scores, block);
  });
}

void softmax(Predictions& scores) { softmax(std::vector<std::span<double>>(scores.begin(), scores.end())); }

}  // namespace wearcast
#endif
