#include "trees/grower/histogram_filler.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "trees/grower/histogram_kernels.hpp"

namespace wearcast::trees {
namespace {

/// Enough rows to pay for loading a group's cells, and few enough to stay in the cache from one group to the
/// next.
constexpr std::size_t kBlockRecords = 1024;
constexpr std::size_t kCacheLine = 64;

/// The size of the next part, if `count` things are divided evenly into parts of at most `most`.
std::size_t even_part(std::size_t count, std::size_t most) {
  return count <= most ? count : (count - 1) / ((count - 1) / most + 1) + 1;
}

}  // namespace

void HistogramFiller::fill(Records records, std::span<const std::uint32_t> features,
                           const Histogram& histogram) {
  Sink sink{histogram, features};
  add(records, sink);
  finish(sink);
}

void HistogramFiller::fill(std::span<const std::uint32_t> rows, std::span<const std::uint32_t> features,
                           const Histogram& histogram) {
  Sink sink{histogram, features};
  const std::size_t stride = writer_.size();
  waiting_.resize(std::max(waiting_.size(), kBlockRecords * stride));
  std::array<std::uint32_t*, RecordWriter::kMostRows> places;  // NOLINT(*-member-init): filled below
  while (!rows.empty()) {
    const std::size_t count = even_part(rows.size(), kBlockRecords);
    for (std::size_t first = 0; first < count; first += places.size()) {
      const std::span some = rows.subspan(first, std::min(places.size(), count - first));
      for (std::size_t i = 0; i < some.size(); ++i) places[i] = &waiting_[(first + i) * stride];
      writer_.write(some, places.data());
    }
    add({waiting_.data(), count, stride}, sink);
    rows = rows.subspan(count);
  }
  finish(sink);
}

bool HistogramFiller::adds_in_place() const {
  // Routing has just fetched these columns, and copying a short row costs more than the cache misses that it
  // saves.
  return writer_.bins.features().count <= kWidestGroup && writer_.words.layout().size() == 1 &&
         !writer_.words.are_shared();
}

void HistogramFiller::begin_pass(std::span<const Histogram> histograms) {
  if (!histograms.empty() && !adds_in_place()) writer_.bins.prepare();
  // The extra cache line keeps the sinks' ends in different cache sets.
  room_ = (kBlockRecords + RecordWriter::kMostRows) * writer_.size() + kCacheLine / 4;
  waiting_.resize(std::max(waiting_.size(), histograms.size() * room_));
  sinks_.clear();
  ends_.clear();
  for (const Histogram& histogram : histograms) {
    ends_.push_back(&waiting_[sinks_.size() * room_]);
    sinks_.push_back({histogram});
  }
  ahead_ = {};
}

void HistogramFiller::add_tile(std::size_t first, std::span<const std::uint16_t> rows,
                               const std::uint8_t* slots) {
  if (rows.empty()) return;
  if (adds_in_place()) return add_tile_in_place(first, rows, slots);
  // Far enough ahead for the tiles that pass between two blocks, and near enough to stay in a cache.
  const std::size_t bytes_ahead = std::max(std::size_t{384} << 10, 3 * kTileRows * writer_.bins.stride());
  const std::span later = writer_.bins.from_row(first + kTileRows);
  const std::uint8_t* const end = later.data() + std::min(bytes_ahead, later.size());
  ahead_ = {ahead_.data() == nullptr ? later.data() : std::max(ahead_.data(), later.data()), end};

  const std::size_t stride = writer_.size();
  std::array<std::uint32_t, RecordWriter::kMostRows> numbers;  // NOLINT(*-member-init): filled below
  std::array<std::uint32_t*, RecordWriter::kMostRows> places;  // NOLINT(*-member-init): filled below
  for (std::size_t count = 0; !rows.empty(); rows = rows.subspan(count)) {
    count = std::min(rows.size(), places.size());
    for (std::size_t i = 0; i < count; ++i) numbers[i] = static_cast<std::uint32_t>(first + rows[i]);
    std::uint32_t** const ends = ends_.data();
    if (sinks_.size() == 1) {
      std::uint32_t* const start = std::exchange(ends[0], ends[0] + count * stride);
      for (std::size_t i = 0; i < count; ++i) places[i] = start + i * stride;
    } else {
      for (std::size_t i = 0; i < count; ++i) {
        std::uint32_t*& place = ends[slots[rows[i]] / 2];
        places[i] = std::exchange(place, place + stride);
      }
    }
    writer_.write({numbers.data(), count}, places.data());
    for (std::size_t sink = 0; sink < sinks_.size(); ++sink) {
      if (ends[sink] >= &waiting_[sink * room_ + kBlockRecords * stride]) add_waiting(sink);
    }
  }
}

void HistogramFiller::add_tile_in_place(std::size_t first, std::span<const std::uint16_t> rows,
                                        const std::uint8_t* slots) {
  const std::size_t width = writer_.bins.features().count;
  discarded_.resize(width * kBinStride, 0);
  const std::size_t most_added = rows.size() * (writer_.words.has_weights() ? Targets::kMostWeight : 1);
  static_assert(kTileRows * Targets::kMostWeight <= kMostPackedRows);
  bool discards = false;
  std::array<std::int64_t*, 256> sums_of_slot;  // NOLINT(*-member-init): filled where it is used
  for (std::size_t i = 0; i < sinks_.size(); ++i) {
    Sink& sink = sinks_[i];
    std::int64_t*& sums = sums_of_slot[2 * i + 1] = sink.histogram.words;
    if (sums == nullptr) {
      discards = true;
      sums = discarded_.data();
    } else if (!sink.histogram.packed) {
      sums = pending_of(sink);
      // Any sink may get all of the rows, but few do. So they are counted before they are unpacked.
      if (sink.pending_count + most_added > kMostPackedRows && writer_.words.has_counts())
        sink.pending_count = static_cast<std::size_t>(packed_rows(std::reduce(sums, sums + kBinStride)));
      if (sink.pending_count + most_added > kMostPackedRows) unpack_pending(sink);
      sink.pending_count += most_added;
    }
  }
  if (sinks_.size() == 1) sums_of_slot.fill(sums_of_slot[1]);
  const TileRows tile{first, rows, writer_.bins.columns().at(first, writer_.bins.features().first), slots,
                      sums_of_slot.data()};
  add_tile_rows(tile, width, writer_.words);
  // Before it could overflow.
  if (discards) std::ranges::fill(discarded_, 0);
}

std::int64_t* HistogramFiller::pending_of(Sink& sink) {
  if (sink.pending.empty()) {
    if (spare_.empty()) spare_.emplace_back();
    sink.pending = std::move(spare_.back());
    spare_.pop_back();
    sink.pending.resize(writer_.words.layout().size() * sink.histogram.channel_size(), 0);
  }
  return sink.pending.data();
}

void HistogramFiller::end_pass() {
  ahead_ = {};
  for (std::size_t sink = 0; sink < sinks_.size(); ++sink) {
    add_waiting(sink);
    finish(sinks_[sink]);
  }
}

void HistogramFiller::add_waiting(std::size_t sink) {
  std::uint32_t* const first = &waiting_[sink * room_];
  const auto size = static_cast<std::size_t>(std::exchange(ends_[sink], first) - first);
  if (sinks_[sink].histogram.words != nullptr)
    add({first, size / writer_.size(), writer_.size()}, sinks_[sink]);
}

void HistogramFiller::add(Records records, Sink& sink) {
  const RowWords& words = writer_.words;
  const bool is_direct = sink.histogram.packed && !words.are_shared();
  const std::size_t most_count = (std::size_t{1} << words.count_bits()) - 1;
  for (std::size_t left = records.count; left > 0; left -= records.count) {
    records.count = even_part(left, 2 * kBlockRecords);
    if (!is_direct) {
      // A block of very few rows would not be worth its start.
      if (sink.pending_count + RecordWriter::kMostRows > most_count) unpack_pending(sink);
      std::size_t taken = 0;
      if (words.has_weights() && words.are_shared()) {
        std::size_t count = sink.pending_count;
        for (const std::uint32_t* word = records.first + writer_.first_word();
             taken < records.count && count + Targets::kMostWeight <= most_count;
             ++taken, word += records.stride)
          count += *word & most_count;
        sink.pending_count = count;
      } else {
        const std::size_t most_weight = words.has_weights() ? Targets::kMostWeight : 1;
        taken = std::min(records.count, (most_count - sink.pending_count) / most_weight);
        sink.pending_count += taken * most_weight;
      }
      records.count = taken;
    }
    add_block(records, sink, is_direct ? sink.histogram.words : pending_of(sink));
    records.first += records.count * records.stride;
  }
}

void HistogramFiller::add_block(Records records, const Sink& sink, std::int64_t* sums) {
  const bool is_adjacent = sink.features.empty();
  const std::size_t features = sink.histogram.features;
  for (std::size_t done = 0, width = 0; done < features; done += width) {
    width = even_part(features - done, is_adjacent ? kWidestGroup : kWidestScatteredGroup);
    const std::size_t first_byte = is_adjacent ? done : 0;
    for (std::size_t word = 0; word < writer_.words.layout().size(); ++word) {
      const std::size_t step = ahead_.size() >= records.count * kCacheLine ? kCacheLine : 0;
      const auto* bytes = reinterpret_cast<const std::uint8_t*>(records.first);
      const GroupRecords rows{.cells = bytes + first_byte,
                              .count = records.count,
                              .stride = 4 * records.stride,
                              .word_offset = 4 * (writer_.first_word() + 2 * word) - first_byte,
                              .features = is_adjacent ? nullptr : &sink.features[done],
                              .prefetched = step > 0 ? ahead_.data() : bytes,
                              .prefetch_step = step};
      add_records(rows, width, sums + (word * features + done) * kBinStride);
      ahead_ = ahead_.subspan(records.count * step);
    }
  }
}

void HistogramFiller::unpack_pending(Sink& sink) const {
  const Histogram& histogram = sink.histogram;
  const std::span layout = writer_.words.layout();
  const std::int64_t count_mask = (std::int64_t{1} << writer_.words.count_bits()) - 1;
  // A few features at a time, which stay in the first-level cache from one field to the next.
  constexpr std::size_t kFeatures = 4;
  for (std::size_t word = 0; word < layout.size(); ++word) {
    for (std::size_t first = 0; first < histogram.features; first += kFeatures) {
      const std::span cells(&sink.pending[(word * histogram.features + first) * kBinStride],
                            std::min(kFeatures, histogram.features - first) * kBinStride);
      for (auto [channel, place] : layout[word]) {
        if (histogram.packed) place.low += kCountBits;
        dense_loops().extract_field(cells, place, histogram.packed ? count_mask : 0,
                                    histogram.sums(channel, first));
      }
      if (!histogram.packed && word == 0)
        dense_loops().add_masked(cells, count_mask, histogram.counts(first));
      std::ranges::fill(cells, 0);
    }
  }
  sink.pending_count = 0;
}

void HistogramFiller::finish(Sink& sink) {
  if (sink.pending.empty()) return;
  unpack_pending(sink);
  spare_.push_back(std::move(sink.pending));
}

}  // namespace wearcast::trees
