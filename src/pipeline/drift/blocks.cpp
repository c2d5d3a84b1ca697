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

Series series_of_lives(const Communicator& comm, const Problem& problem, const Table& table,
                       const Column& tools, OptionalColumn order) {
  if (!follows_tools(problem, false)) return {comm, tools.values, tools.levels.size(), std::nullopt};
  const Column lives = find_lives(comm, table, problem, tools, order).names;
  return {comm, lives.values, lives.levels.size(), order};
}

/// Calls `visit` with the values in sorted order, and copies them only if they must move.
template <class Visit>
void with_sorted(const Series& series, std::span<const double> values, Visit visit) {
  if (series.moves_rows()) return visit(std::span<const double>(series.arrange(values)));
  visit(values);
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
  if (order_) {
    with_sorted(series_, *order_, [&](auto times) { series_.scan(counter, positions_, times); });
  } else {
    series_.scan(counter, positions_);
  }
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

std::vector<double> Blocks::means(std::span<const Block> blocks, std::span<const BlockColumn> columns) const {
  constexpr std::size_t kSums = FixedPoint::kSums;
  const std::size_t width = kSums * columns.size();
  std::vector<double> sums(blocks.size() * width);
  for (std::size_t j = 0; j < columns.size(); ++j) {
    if (!columns[j].values) continue;
    const FixedPoint scale = columns[j].scale;
    with_sorted(series_, *columns[j].values, [&](std::span<const double> values) {
      for (std::size_t k = 0; k < blocks.size(); ++k) {
        const auto [first, count] = blocks[k].rows;
        std::array<double, kSums> own{};
        for (std::size_t row = first; row < first + count; ++row)
          scale.add(positions_[row] < 0 ? kMissing : values[row], own.data());
        std::ranges::copy(own, &sums[k * width + kSums * j]);
      }
    });
  }
  add_earlier_ranks(blocks, width, sums);
  for (std::size_t cell = 0; cell < sums.size() / kSums; ++cell)
    sums[cell] = columns[cell % columns.size()].scale.mean(&sums[kSums * cell]);
  sums.resize(sums.size() / kSums);
  return sums;
}

void Blocks::add_earlier_ranks(std::span<const Block> blocks, std::size_t width,
                               std::span<double> sums) const {
  // A later rank can need only the last two blocks, and the first block of their life.
  constexpr std::size_t kKeys = 3;
  std::vector<double> parts;
  for (std::size_t k = 0; k < blocks.size(); ++k) {
    const Block& block = blocks[k];
    if (block.life != blocks.back().life || (block.index > 0 && k + 2 < blocks.size())) continue;
    parts.insert(parts.end(), {static_cast<double>(comm_.rank()), static_cast<double>(block.life),
                               static_cast<double>(block.index)});
    std::ranges::copy(sums.subspan(k * width, width), std::back_inserter(parts));
  }
  parts = comm_.concatenate(parts);
  for (std::size_t at = 0; at < parts.size() && parts[at] < comm_.rank(); at += kKeys + width) {
    for (std::size_t k = 0; k < std::min<std::size_t>(3, blocks.size()); ++k) {
      if (static_cast<double>(blocks[k].life) != parts[at + 1] ||
          static_cast<double>(blocks[k].index) != parts[at + 2])
        continue;
      for (std::size_t i = 0; i < width; ++i) sums[k * width + i] += parts[at + kKeys + i];
    }
  }
}

}  // namespace wearcast::drift
