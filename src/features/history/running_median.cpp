#include "history/running_median.hpp"

#include <numeric>

#include "wearcast/table/table.hpp"

namespace wearcast {

void RunningMedian::set(std::size_t slot, double value) {
  if (slot >= places_.size()) places_.resize(slot + 1);
  if (const Place old = places_[slot]; old.half != kNeither) remove(old.half, old.index);
  const std::vector<Entry>& lower = heaps_[kLower];
  const std::vector<Entry>& upper = heaps_[kUpper];
  if (!is_missing(value)) {
    // Adding 0 turns -0 into 0. Otherwise the result's sign could depend on how the heaps came about.
    const bool is_upper = !upper.empty() && value >= upper[0].key;
    push(is_upper ? kUpper : kLower,
         {is_upper ? value + 0.0 : -(value + 0.0), static_cast<std::uint32_t>(slot)});
  }
  if (lower.size() >= upper.size() && lower.size() <= upper.size() + 1) return;
  const bool moves_up = lower.size() > upper.size();
  const Entry top = remove(moves_up ? kLower : kUpper, 0);
  push(moves_up ? kUpper : kLower, {-top.key, top.slot});
}

double RunningMedian::value() const {
  const auto& [lower, upper] = heaps_;
  if (lower.empty()) return kMissing;
  return lower.size() > upper.size() ? -lower[0].key : std::midpoint(-lower[0].key, upper[0].key);
}

void RunningMedian::push(Half half, Entry entry) {
  heaps_[half].emplace_back();
  settle(half, heaps_[half].size() - 1, entry);
}

RunningMedian::Entry RunningMedian::remove(Half half, std::size_t index) {
  std::vector<Entry>& heap = heaps_[half];
  const Entry removed = heap[index];
  const Entry last = heap.back();
  heap.pop_back();
  if (index < heap.size()) settle(half, index, last);
  places_[removed.slot] = {};
  return removed;
}

void RunningMedian::settle(Half half, std::size_t index, Entry entry) {
  std::vector<Entry>& heap = heaps_[half];
  const auto put = [&](const Entry& moved) {
    heap[index] = moved;
    places_[moved.slot] = {half, static_cast<std::uint32_t>(index)};
  };
  for (; index > 0 && entry.key < heap[(index - 1) / 2].key; index = (index - 1) / 2)
    put(heap[(index - 1) / 2]);
  for (std::size_t child = 2 * index + 1; child < heap.size(); child = 2 * index + 1) {
    child += child + 1 < heap.size() && heap[child + 1].key < heap[child].key ? 1 : 0;
    if (!(heap[child].key < entry.key)) break;
    put(heap[child]);
    index = child;
  }
  put(entry);
}

}  // namespace wearcast
