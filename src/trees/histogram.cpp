#include "trees/histogram.hpp"

#include <algorithm>

namespace wearcast {
namespace {

template <std::int64_t kSign>
void add_unpacked(const Histogram& target, const std::int64_t* packed) {
  std::int64_t* sums = target.words;
  std::int64_t* counts = target.counts(0);
  const std::size_t sum_count = target.packed_size();
  const std::size_t count_count = target.channel_size();
  for (std::size_t i = 0; i < sum_count; ++i) sums[i] += kSign * packed_sum(packed[i]);
  for (std::size_t i = 0; i < count_count; ++i) counts[i] += kSign * packed_rows(packed[i]);
}

}  // namespace

Cell Cell::operator-(const Cell& other) const {
  Cell rest{rows - other.rows, sums};
  for (std::size_t channel = 0; channel < sums.size(); ++channel) rest.sums[channel] -= other.sums[channel];
  return rest;
}

void Histogram::absorb(std::int64_t* pending) const {
  add_unpacked<1>(*this, pending);
  std::fill_n(pending, packed_size(), 0);
}

void Histogram::subtract(const Histogram& child) const {
  if (packed == child.packed) {
    std::transform(words, words + size(), child.words, words, std::minus());
  } else {
    add_unpacked<-1>(*this, child.words);
  }
}

void Histogram::read(std::size_t feature, std::size_t bin, Cell& cell) const {
  cell.rows = packed ? packed_rows(counts(feature)[bin]) : counts(feature)[bin];
  cell.sums.resize(channels);
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const std::int64_t word = sums(channel, feature)[bin];
    cell.sums[channel] = packed ? packed_sum(word) : word;
  }
}

Cell Histogram::total(std::size_t feature, const CategorySet& bins) const {
  const auto add_up = [&](const std::int64_t* cells) {
    std::int64_t sum = 0;
    for (std::size_t bin = 0; bin < bins.size(); ++bin) sum += bins[bin] ? cells[bin] : 0;
    return sum;
  };
  Cell cell;
  std::int64_t word = 0;
  for (std::size_t channel = 0; channel < channels; ++channel) {
    word = add_up(sums(channel, feature));
    cell.sums.push_back(packed ? packed_sum(word) : word);
  }
  cell.rows = packed ? packed_rows(word) : add_up(counts(feature));
  return cell;
}

}  // namespace wearcast
