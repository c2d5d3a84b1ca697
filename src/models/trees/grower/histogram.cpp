#include "trees/grower/histogram.hpp"

#include <algorithm>

#include "trees/grower/dense_loops.hpp"

namespace wearcast::trees {

RowTotals RowTotals::operator-(const RowTotals& other) const {
  RowTotals rest{rows - other.rows, sums};
  for (std::size_t channel = 0; channel < sums.size(); ++channel) rest.sums[channel] -= other.sums[channel];
  return rest;
}

void Histogram::add_shifted(const Histogram& other, std::int32_t shift) const {
  const std::span<const std::int64_t> cells(other.words, channel_size());
  if (other.packed) {
    dense_loops().add_shifted(cells, shift, words, packed ? nullptr : counts(0));
    return;
  }
  std::int64_t* const rows = counts(0);
  const std::int64_t* const other_rows = other.counts(0);
  for (std::size_t i = 0; i < cells.size(); ++i) {
    words[i] += cells[i] + other_rows[i] * shift;
    rows[i] += other_rows[i];
  }
}

void Histogram::subtract(const Histogram& child) const {
  if (packed == child.packed) {
    dense_loops().subtract(words, child.words, size());
    return;
  }
  for (std::size_t channel = 0; channel < channels; ++channel) {
    dense_loops().subtract_packed({child.sums(channel, 0), channel_size()}, sums(channel, 0),
                                  channel == 0 ? counts(0) : nullptr);
  }
}

void Histogram::read(std::size_t feature, std::size_t bin, RowTotals& cell) const {
  cell.rows = packed ? packed_rows(counts(feature)[cell_of(bin)]) : counts(feature)[cell_of(bin)];
  cell.sums.resize(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const std::int64_t word = sums(channel, feature)[cell_of(bin)];
    cell.sums[channel] = packed ? packed_sum(word) : word;
  }
}

RowTotals Histogram::left_total(std::size_t position, const BinSplit& split) const {
  const auto add_up = [&](const std::int64_t* cells) {
    std::int64_t sum = split.left[kMissingBin] ? cells[kMissingBin] : 0;
    if (split.is_threshold()) {
      for (int bin = 0; bin <= split.last_left_bin; ++bin)
        sum += cells[cell_of(static_cast<std::size_t>(bin))];
    } else {
      for (std::size_t bin = 0; bin < kMissingBin; ++bin) sum += split.left[bin] ? cells[cell_of(bin)] : 0;
    }
    return sum;
  };
  RowTotals cell;
  std::int64_t word = 0;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    word = add_up(sums(channel, position));
    cell.sums.push_back(packed ? packed_sum(word) : word);
  }
  cell.rows = packed ? packed_rows(word) : add_up(counts(position));
  return cell;
}

}  // namespace wearcast::trees
