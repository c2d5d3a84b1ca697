#include "trees/grower/histogram.hpp"

#include <algorithm>

#include "trees/grower/dense_loops.hpp"

namespace wearcast::trees {
namespace {

void add_packed(const Histogram& target, const std::int64_t* packed, bool negate) {
  const std::size_t size = target.channel_size();
  for (std::size_t channel = 0; channel < target.channels; ++channel) {
    dense_loops().add_unpacked(packed + channel * size, size, negate ? -1 : 0, target.sums(channel, 0),
                               channel == 0 ? target.counts(0) : nullptr);
  }
}

}  // namespace

RowTotals RowTotals::operator-(const RowTotals& other) const {
  RowTotals rest{rows - other.rows, sums};
  for (std::size_t channel = 0; channel < sums.size(); ++channel) rest.sums[channel] -= other.sums[channel];
  return rest;
}

void Histogram::add_pending(std::int64_t* pending) const {
  add_packed(*this, pending, false);
  std::fill_n(pending, packed_size(), 0);
}

void Histogram::add_shifted(const Histogram& other, std::int64_t shift) const {
  std::int64_t* const rows = counts(0);
  const std::int64_t* const other_rows = other.counts(0);
  const bool is_packed = other.packed;
  for (std::size_t i = 0, size = channel_size(); i < size; ++i) {
    const std::int64_t count = is_packed ? packed_rows(other_rows[i]) : other_rows[i];
    words[i] += (is_packed ? packed_sum(other.words[i]) : other.words[i]) + count * shift;
    rows[i] += count;
  }
}

void Histogram::subtract(const Histogram& child) const {
  if (packed == child.packed) {
    dense_loops().subtract(words, child.words, size());
  } else {
    add_packed(*this, child.words, true);
  }
}

void Histogram::read(std::size_t feature, std::size_t bin, RowTotals& cell) const {
  cell.rows = packed ? packed_rows(counts(feature)[bin]) : counts(feature)[bin];
  cell.sums.resize(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const std::int64_t word = sums(channel, feature)[bin];
    cell.sums[channel] = packed ? packed_sum(word) : word;
  }
}

RowTotals Histogram::total(std::size_t feature, const CategorySet& bins) const {
  const auto add_up = [&](const std::int64_t* cells) {
    std::int64_t sum = 0;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) sum += bins[bin] ? cells[bin] : 0;
    return sum;
  };
  RowTotals cell;
  std::int64_t word = 0;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    word = add_up(sums(channel, feature));
    cell.sums.push_back(packed ? packed_sum(word) : word);
  }
  cell.rows = packed ? packed_rows(word) : add_up(counts(feature));
  return cell;
}

}  // namespace wearcast::trees
