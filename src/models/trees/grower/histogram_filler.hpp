#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "trees/grower/record_writer.hpp"

namespace wearcast::trees {

/// Adds rows to histograms, which is where a fit spends most of its time. It takes a block of one node's
/// records and a group of features at a time, whose cells fit the first-level cache.
class HistogramFiller {
 public:
  explicit HistogramFiller(RecordWriter writer) : writer_(writer) {}

  // `features` are those of the histogram, or none if it has all of the records' features.

  void fill(Records records, std::span<const std::uint32_t> features, const Histogram& histogram);
  void fill(std::span<const std::uint32_t> rows, std::span<const std::uint32_t> features,
            const Histogram& histogram);

  /// Starts to fill several histograms in one pass over the rows. Those without words take no rows.
  void begin_pass(std::span<const Histogram> histograms);
  /// Takes some of a tile's rows, counted from its `first`, each for the histogram at half its slot. A lone
  /// histogram takes all.
  void add_tile(std::size_t first, std::span<const std::uint16_t> rows, const std::uint8_t* slots);
  void end_pass();

 private:
  /// A histogram that is being filled.
  struct Sink {
    Histogram histogram;
    std::span<const std::uint32_t> features;
    /// Takes words that differ from the histogram's, up to the count at which they could overflow.
    Buffer<std::int64_t> pending;
    std::size_t pending_count = 0;
  };

  bool adds_in_place() const;
  void add_tile_in_place(std::size_t first, std::span<const std::uint16_t> rows, const std::uint8_t* slots);
  std::int64_t* pending_of(Sink& sink);
  void add(Records records, Sink& sink);
  void add_block(Records records, const Sink& sink, std::int64_t* sums);
  void unpack_pending(Sink& sink) const;
  void finish(Sink& sink);
  void add_waiting(std::size_t sink);

  RecordWriter writer_;
  std::vector<Sink> sinks_;
  /// For each sink of a pass, the records that wait for a whole block, and where they end.
  Buffer<std::uint32_t> waiting_;
  std::size_t room_ = 0;
  std::vector<std::uint32_t*> ends_;
  /// Arrays for `Sink::pending`, which are all 0.
  std::vector<Buffer<std::int64_t>> spare_;
  /// Takes the rows of sinks without words, when rows are added in place.
  Buffer<std::int64_t> discarded_;
  /// The cells that a pass will soon copy. They are prefetched while records are added.
  std::span<const std::uint8_t> ahead_;
};

}  // namespace wearcast::trees
