#include "drift/blocks.hpp"

#include <numeric>

#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/lives.hpp"
#include "wearcast/dataset/preparation.hpp"

namespace wearcast::drift {
namespace {

/// Replaces each 1 by the number of 1s before it in its life, and each 0 by -1.
class PositionCounter final : public RowState {
 public:
  void take(std::span<double> values) override { take_at(values, {}); }
  void take_at(std::span<double> values, std::span<const double> times) override {
    for (std::size_t row = 0; row < values.size(); ++row) {
      if (values[row] != 0 && !times.empty() && times[row] < std::exchange(time_, times[row])) count_ = 0;
      values[row] = values[row] != 0 ? count_++ : -1;
    }
  }
  std::vector<double> save() const override { return {count_, time_}; }
  void restore(std::span<const double> saved) override {
    count_ = saved.empty() ? 0 : saved[0];
    time_ = saved.empty() ? kMissing : saved[1];
  }

 private:
  double count_ = 0;
  double time_ = kMissing;
};

Series series_without_history(const Communicator& comm, const Column& tools, OptionalColumn order) {
  Series as_given(comm, tools.values, tools.levels.size(), std::nullopt);
  if (!order || !first_fall(comm, tools, *order)) return as_given;
  const auto is_common = [&](const Series& series, auto is_such_a_step) {
    const Buffer<double> steps = steps_by_tool(series, *order, 1);
    return 3 * comm.sum(std::ranges::count_if(steps, is_such_a_step)) >=
           comm.sum(std::ssize(steps)) - std::ssize(tools.levels);
  };
  if (!is_common(as_given, [](double step) { return step < 0; })) return as_given;
  // If many rows have the same order they are of several lives, which sorting would mix.
  Series sorted(comm, tools.values, tools.levels.size(), order);
  return is_common(sorted, [](double step) { return step == 0; }) ? std::move(as_given) : std::move(sorted);
}

Series series_of_lives(const Communicator& comm, const Problem& problem, const Table& table,
                       const Column& tools, OptionalColumn order) {
  if (!follows_tools(problem, false)) return series_without_history(comm, tools, order);
  const Column lives = find_lives(comm, table, problem, tools, order).names;
  return {comm, lives.values, lives.levels.size(), order};
}

/// The values in sorted order. They are copied to `storage` only if they must move.
std::span<const double> in_order(const Series& series, std::span<const double> values,
                                 Buffer<double>& storage) {
  if (!series.moves_rows()) return values;
  storage = series.arrange(values);
  return storage;
}

/// Only the first three of a rank's blocks can have rows on earlier ranks.
constexpr std::size_t kContinuedBlocks = 3;

/// The positions of the blocks that may have rows on other ranks, or that a later rank may need: the last two
/// and the first of their life.
std::vector<std::size_t> blocks_at_the_ends(std::span<const Blocks::Block> blocks) {
  std::vector<std::size_t> ends;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    if (k < kContinuedBlocks || k + 2 >= blocks.size() ||
        (blocks[k].life == blocks.back().life && blocks[k].index == 0))
      ends.push_back(k);
  }
  return ends;
}

/// Collective. `sums` has a row of `width` for each of the `ends`.
void add_earlier_ranks(const Communicator& comm, std::span<const Blocks::Block> blocks,
                       std::span<const std::size_t> ends, std::size_t width, std::span<double> sums) {
  constexpr std::size_t kKeys = 3;
  std::vector<double> parts;
  for (std::size_t end = 0; end < ends.size(); ++end) {
    const Blocks::Block& block = blocks[ends[end]];
    if (block.life != blocks.back().life || (block.index > 0 && ends[end] + 2 < blocks.size())) continue;
    parts.insert(parts.end(), {static_cast<double>(comm.rank()), static_cast<double>(block.life),
                               static_cast<double>(block.index)});
    std::ranges::copy(sums.subspan(end * width, width), std::back_inserter(parts));
  }
  parts = comm.concatenate(parts);
  for (std::size_t at = 0; at < parts.size() && parts[at] < comm.rank(); at += kKeys + width) {
    for (std::size_t k = 0; k < std::min(kContinuedBlocks, blocks.size()); ++k) {
      if (static_cast<double>(blocks[k].life) != parts[at + 1] ||
          static_cast<double>(blocks[k].index) != parts[at + 2])
        continue;
      for (std::size_t i = 0; i < width; ++i) sums[k * width + i] += parts[at + kKeys + i];
    }
  }
}

}  // namespace

Blocks::Blocks(const Communicator& comm, const Problem& problem, const Table& table, const Column& tools,
               const RowMask& kept)
    : comm_(comm),
      order_(complete_numbers(comm, table, problem.roles.order)),
      series_(series_of_lives(comm, problem, table, tools, order_)),
      positions_(table.share.rows, 1.0) {
  std::ranges::copy(kept, positions_.begin());
  if (series_.moves_rows()) positions_ = series_.arrange(positions_);
  PositionCounter counter;
  Buffer<double> moved;
  series_.scan(counter, positions_, order_ ? in_order(series_, *order_, moved) : std::span<const double>());
  const Share starts = Share::holding(static_cast<std::size_t>(std::ranges::count(positions_, 0)), comm);
  earlier_lives_ = starts.first_row;
  lives_ = starts.total_rows;
  kept_rows_ = comm.sum(std::ssize(positions_) - std::ranges::count(positions_, -1));
}

std::int64_t Blocks::typical_length() const {
  // Rows stand evenly along their lives, so on average halfway.
  std::int64_t total = 0;
  for (const double position : positions_)
    total += std::min(static_cast<std::int64_t>(position) + 1, 1L << 20);
  return 2 * comm_.sum(total) / std::max<std::int64_t>(1, kept_rows_) - 1;
}

std::vector<Blocks::Block> Blocks::cut(std::int64_t length,
                                       const std::function<bool(const Block&)>& wanted) const {
  std::vector<Block> blocks;
  const auto add = [&](const Block& block) {
    if (wanted(block)) blocks.push_back(block);
  };
  std::int64_t life = earlier_lives_ - 1;
  bool is_first = true;
  for (std::size_t row = 0; row < positions_.size();) {
    auto position = static_cast<std::int64_t>(positions_[row++]);
    if (position < 0) continue;
    life += position == 0 ? 1 : 0;
    const std::int64_t index = position / length;
    if (std::exchange(is_first, false)) {
      if (index > 1) add({life, 0, {}, true});
      if (index > 0) add({life, index - 1, {}, true});
    }
    const std::size_t first = row - 1;
    const std::int64_t last = (index + 1) * length - 1;
    for (; row < positions_.size() && position < last && positions_[row] != 0; ++row)
      position += positions_[row] > 0 ? 1 : 0;
    add({life, index, {first, row - first}, position == last});
  }
  return blocks;
}

std::vector<Buffer<double>> Blocks::means(std::span<const Block> blocks,
                                          std::span<const BlockColumn> columns) const {
  constexpr std::size_t kSums = FixedPoint::kSums;
  const std::size_t width = kSums * columns.size();
  const std::vector<std::size_t> ends = blocks_at_the_ends(blocks);
  const bool keeps_all = std::ranges::count(positions_, -1) == 0;
  std::vector<double> sums_at_ends(ends.size() * width);
  std::vector<Buffer<double>> means;
  Buffer<double> moved;
  for (std::size_t j = 0; j < columns.size(); ++j) {
    Buffer<double>& own = means.emplace_back(blocks.size(), kMissing);
    const OptionalColumn& column = columns[j].values;
    if (!column) continue;
    const FixedPoint scale = columns[j].scale;
    const std::span<const double> values = in_order(series_, *column, moved);
    const auto add = [&](RowRange rows, double* sums) {
      if (keeps_all) return scale.add(values.subspan(rows.first, rows.count), sums);
      for (std::size_t row = rows.first; row < rows.first + rows.count; ++row)
        scale.add(positions_[row] < 0 ? kMissing : values[row], sums);
    };
    for (std::size_t k = 0; k < blocks.size(); ++k) {
      std::array<double, kSums> sums{};
      add(blocks[k].rows, sums.data());
      own[k] = scale.mean(sums.data());
    }
    for (std::size_t end = 0; end < ends.size(); ++end)
      add(blocks[ends[end]].rows, &sums_at_ends[end * width + kSums * j]);
  }
  add_earlier_ranks(comm_, blocks, ends, width, sums_at_ends);
  for (std::size_t k = 0; k < std::min(kContinuedBlocks, blocks.size()); ++k) {
    for (std::size_t j = 0; j < columns.size(); ++j)
      means[j][k] = columns[j].scale.mean(&sums_at_ends[k * width + kSums * j]);
  }
  return means;
}

}  // namespace wearcast::drift
