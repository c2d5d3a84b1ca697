#include "wearcast/table/quantiles.hpp"

#include <hwy/contrib/sort/vqsort.h>

#include <algorithm>
#include <array>
#include <bit>
#include <limits>

#include "wearcast/table/table.hpp"

namespace wearcast {
namespace {

constexpr std::uint64_t kSignBit = std::uint64_t{1} << 63;

/// Maps integers to doubles in the same order. The bit patterns of NaNs give the nearer infinity.
double value_of(std::uint64_t key) {
  constexpr auto kInfinite = std::bit_cast<std::uint64_t>(std::numeric_limits<double>::infinity());
  key = std::clamp(key, ~(kInfinite | kSignBit), kInfinite | kSignBit);
  return std::bit_cast<double>((key & kSignBit) != 0 ? key ^ kSignBit : ~key) + 0.0;
}

}  // namespace

std::vector<double> find_by_weight(const Communicator& comm, std::span<const std::int64_t> wanted,
                                   const WeightUpTo& weight_up_to) {
  // Four bits at a time take a quarter of the messages, but four times the probes.
  const int bits = wanted.size() > 256 ? 1 : 4;
  const std::size_t probes = (std::size_t{1} << bits) - 1;
  std::vector<std::uint64_t> keys(wanted.size());
  std::vector<std::int64_t> weights(wanted.size() * probes);
  for (int shift = 64 - bits; shift >= 0; shift -= bits) {
    for (std::size_t i = 0; i < weights.size(); ++i) {
      const std::uint64_t last_of_digit = keys[i / probes] + ((i % probes + 1) << shift) - 1;
      weights[i] = weight_up_to(i / probes, value_of(last_of_digit));
    }
    comm.sum(weights);
    for (std::size_t i = 0; i < weights.size(); ++i) {
      if (weights[i] < wanted[i / probes]) keys[i / probes] += std::uint64_t{1} << shift;
    }
  }
  std::vector<double> values(keys.size());
  std::ranges::transform(keys, values.begin(), value_of);
  return values;
}

std::vector<QuantileBracket> bracket_quantiles(const Communicator& comm,
                                               std::span<const std::vector<double>> sets,
                                               std::span<const double> probabilities) {
  std::vector<std::int64_t> counts;
  for (const std::vector<double>& set : sets) counts.push_back(std::ssize(set));
  comm.sum(counts);
  std::vector<QuantileBracket> brackets;
  std::vector<std::int64_t> wanted;
  for (const std::int64_t count : counts) {
    for (const double probability : probabilities) {
      const double position = probability * static_cast<double>(std::max<std::int64_t>(count, 1) - 1);
      brackets.push_back({kMissing, kMissing, position - std::floor(position), count});
      wanted.insert(wanted.end(),
                    {std::llround(std::floor(position)) + 1, std::llround(std::ceil(position)) + 1});
    }
  }
  const std::vector<double> found = find_by_weight(comm, wanted, [&](std::size_t query, double value) {
    const std::vector<double>& set = sets[query / (2 * probabilities.size())];
    return std::ranges::upper_bound(set, value) - set.begin();
  });
  for (std::size_t i = 0; i < brackets.size(); ++i) {
    if (brackets[i].count == 0) continue;
    brackets[i].lower = found[2 * i];
    brackets[i].upper = found[2 * i + 1];
  }
  return brackets;
}

std::vector<double> quantiles(const Communicator& comm, const BlockReader& column, const RowMask& mask,
                              std::span<const double> probabilities) {
  std::vector<double> sorted;
  sorted.reserve(mask.size());
  std::array<double, kBlockRows> scratch{};
  for_each_block(mask.size(), [&](RowRange block) {
    const std::span<const double> values = column(block, scratch.data());
    for (std::size_t i = 0; i < block.count; ++i) {
      if (mask[block.first + i] != 0) sorted.push_back(values[i]);
    }
  });
  sort_present(sorted);
  std::vector<double> result;
  for (const auto& [lower, upper, fraction, count] : bracket_quantiles(comm, {&sorted, 1}, probabilities))
    result.push_back(lower == upper ? lower : (1 - fraction) * lower + fraction * upper);
  return result;
}

void sort_values(std::span<double> values) {
  // Static, since constructing a sorter allocates.
  static const hwy::Sorter sorter;
  // Highway 1.0 misplaces doubles that are within 1e-16 of a frequent one, so it sorts integers that
  // have the same order.
  const auto flip_negatives = [&] {
    for (double& value : values) {
      const auto bits = std::bit_cast<std::uint64_t>(value);
      value = std::bit_cast<double>(bits ^ ((0 - (bits >> 63)) >> 1));
    }
  };
  flip_negatives();
  sorter(reinterpret_cast<std::int64_t*>(values.data()), values.size(), hwy::SortAscending());
  flip_negatives();
}

}  // namespace wearcast
