#include "wearcast/features/lined_up_rows.hpp"

#include <algorithm>
#include <limits>
#include <numeric>

#include "history/grid_rows.hpp"

namespace wearcast {

LinedUpRows::LinedUpRows(const Communicator& comm, const Timeline& timeline, std::size_t lookback,
                         std::size_t horizon)
    : comm_(comm),
      series_(comm, timeline.tools.values, timeline.tools.levels.size(), timeline.order),
      grid_(timeline.step > 0 ? std::make_unique<GridRows>(comm, series_, timeline) : nullptr),
      sorted_rows_(Share::holding(series_.rows(), comm)),
      sorted_steps_(grid_ ? Share::holding(grid_->steps(), comm) : sorted_rows_),
      share_(Share::of(sorted_rows_.total_rows, comm)),
      steps_{sorted_steps_.total_rows},
      windows_(share_.rows) {
  // Each tool's first step, and the end of its steps, counted over all ranks.
  std::vector<std::int64_t> starts(timeline.tools.levels.size(), std::numeric_limits<std::int64_t>::max());
  std::vector<std::int64_t> ends(starts.size());
  std::int64_t step = sorted_steps_.first_row;
  for (const double code : to_own_steps(timeline.tools.values)) {
    const auto tool = static_cast<std::size_t>(code);
    starts[tool] = std::min(starts[tool], step);
    ends[tool] = ++step;
  }
  comm.min(starts);
  comm.max(ends);

  Buffer<double> own_steps(grid_ ? sorted_steps_.rows : share_.rows);
  std::iota(own_steps.begin(), own_steps.end(),
            static_cast<double>((grid_ ? sorted_steps_ : share_).first_row));
  if (grid_) own_steps = arrange(grid_->to_rows(own_steps));
  const Buffer<double> tools = arrange(timeline.tools.values);
  for (std::size_t row = 0; row < windows_.size(); ++row) {
    const auto tool = static_cast<std::size_t>(tools[row]);
    const auto last = static_cast<std::int64_t>(own_steps[row]);
    const std::int64_t first = std::max(starts[tool], last + 1 - static_cast<std::int64_t>(lookback));
    const std::int64_t end = std::min(ends[tool], last + 1 + static_cast<std::int64_t>(horizon));
    if (row == 0) steps_.first_row = first;
    const auto local = [&](std::int64_t global) {
      return static_cast<std::uint32_t>(global - steps_.first_row);
    };
    windows_[row] = {local(first), local(last), local(end)};
    steps_.rows = local(end);
  }
}

LinedUpRows::~LinedUpRows() = default;

Buffer<double> LinedUpRows::arrange(std::span<const double> by_row) const {
  return fetch_share(comm_, series_.arrange(by_row), sorted_rows_, share_);
}

RowMask LinedUpRows::arrange(const RowMask& by_row) const {
  const Buffer<double> arranged = arrange(Buffer<double>(by_row.begin(), by_row.end()));
  return {arranged.begin(), arranged.end()};
}

Buffer<double> LinedUpRows::put_back(std::span<const double> arranged) const {
  return series_.put_back(fetch_share(comm_, arranged, share_, sorted_rows_));
}

Buffer<double> LinedUpRows::to_own_steps(std::span<const double> by_row) const {
  return grid_ ? grid_->to_steps(by_row) : series_.arrange(by_row);
}

Buffer<double> LinedUpRows::to_steps(std::span<const double> by_row) const {
  return fetch_share(comm_, to_own_steps(by_row), sorted_steps_, steps_);
}

RowMask LinedUpRows::first_rows_of_steps() const {
  const std::vector<std::int64_t> last_steps =
      comm_.all_gather(windows_.empty() ? std::int64_t{-1} : steps_.first_row + windows_.back().last);
  std::int64_t previous = -1;
  for (const std::int64_t step : std::span(last_steps).first(static_cast<std::size_t>(comm_.rank())))
    previous = std::max(previous, step);
  RowMask firsts(windows_.size());
  for (std::size_t row = 0; row < firsts.size(); ++row) {
    firsts[row] = steps_.first_row + windows_[row].last != previous ? 1 : 0;
    previous = steps_.first_row + windows_[row].last;
  }
  return firsts;
}

void LinedUpRows::end_at_other_parts(std::span<const double> part_by_row) {
  const Buffer<double> by_step = to_steps(part_by_row);
  const Buffer<double> own = arrange(part_by_row);
  for (std::size_t row = 0; row < windows_.size(); ++row) {
    RowWindow& window = windows_[row];
    std::uint32_t end = window.last + 1;
    while (end < window.end && (by_step[end] == own[row] || is_missing(by_step[end]))) ++end;
    window.end = end;
  }
}

}  // namespace wearcast
