#include "wearcast/table/series.hpp"

#include <algorithm>
#include <cstring>
#include <tuple>

namespace wearcast {
namespace {

struct Key {
  double group;
  double order;
  std::int64_t row;

  bool operator<(const Key& other) const {
    return std::tie(group, order, row) < std::tie(other.group, other.order, other.row);
  }
};

template <class T>
std::vector<std::span<const T>> cut_into(std::span<const T> values, const std::vector<std::size_t>& counts) {
  std::vector<std::span<const T>> pieces;
  for (const std::size_t count : counts) {
    pieces.push_back(values.first(count));
    values = values.subspan(count);
  }
  return pieces;
}

/// How many of the sorted keys go to each rank, by a sample sort's splitters.
std::vector<std::size_t> counts_by_rank(const Communicator& comm, const std::vector<Key>& sorted) {
  const auto ranks = static_cast<std::size_t>(comm.size());
  const std::size_t wanted = std::min(sorted.size(), std::max<std::size_t>(64, ranks));
  std::vector<Key> samples(wanted);
  for (std::size_t i = 0; i < wanted; ++i) samples[i] = sorted[sorted.size() * i / wanted];
  samples = comm.concatenate(samples);
  std::sort(samples.begin(), samples.end());
  std::vector<std::size_t> counts;
  auto first = sorted.begin();
  for (std::size_t rank = 1; rank <= ranks; ++rank) {
    const auto end = rank == ranks
                         ? sorted.end()
                         : std::lower_bound(first, sorted.end(), samples[samples.size() * rank / ranks]);
    counts.push_back(static_cast<std::size_t>(end - first));
    first = end;
  }
  return counts;
}

}  // namespace

Series::Series(const Communicator& comm, std::span<const double> groups, std::size_t group_count,
               std::optional<std::span<const double>> order)
    : comm_(comm) {
  if (find_runs(groups, order) == static_cast<std::int64_t>(group_count)) return;
  sort(groups, order);
  find_runs(arrange(groups), std::nullopt);
}

std::int64_t Series::find_runs(std::span<const double> groups, std::optional<std::span<const double>> order) {
  struct Ends {
    Key first;
    Key last;
    std::int64_t runs;
    bool ordered;
  };
  const auto key_of = [&](std::size_t row) { return Key{groups[row], order ? (*order)[row] : 0, 0}; };
  runs_.clear();
  previous_ = next_ = std::nullopt;
  bool ordered = true;
  for (std::size_t row = 0; row < groups.size(); ++row) {
    if (row == 0 || groups[row] != groups[row - 1]) runs_.push_back({row, 0});
    if (runs_.back().count++ > 0 && key_of(row) < key_of(row - 1)) ordered = false;
  }
  const std::vector<Ends> all = comm_.all_gather(
      groups.empty() ? Ends{} : Ends{key_of(0), key_of(groups.size() - 1), std::ssize(runs_), ordered});

  std::int64_t runs = 0;
  std::optional<int> before;
  for (int rank = 0; rank < comm_.size(); ++rank) {
    const Ends& ends = all[static_cast<std::size_t>(rank)];
    if (ends.runs == 0) continue;
    const Key* last = before ? &all[static_cast<std::size_t>(*before)].last : nullptr;
    const bool continues = last != nullptr && last->group == ends.first.group;
    if (!ends.ordered || (continues && ends.first < *last)) return -1;
    runs += ends.runs - (continues ? 1 : 0);
    if (continues && rank == comm_.rank()) previous_ = before;
    if (continues && before == comm_.rank()) next_ = rank;
    before = rank;
  }
  return runs;
}

void Series::sort(std::span<const double> groups, std::optional<std::span<const double>> order) {
  moves_ = true;
  const std::int64_t first_row = Share::holding(groups.size(), comm_).first_row;
  std::vector<Key> keys(groups.size());
  for (std::size_t row = 0; row < keys.size(); ++row)
    keys[row] = {groups[row], order ? (*order)[row] : 0, first_row + static_cast<std::int64_t>(row)};
  std::sort(keys.begin(), keys.end());
  for (const Key& key : keys) sent_.push_back(static_cast<std::size_t>(key.row - first_row));
  sent_counts_ = counts_by_rank(comm_, keys);
  comm_.exchange(cut_into<std::size_t>(sent_counts_, std::vector<std::size_t>(sent_counts_.size(), 1)),
                 received_counts_);

  std::vector<Key> arrived;
  comm_.exchange(cut_into<Key>(keys, sent_counts_), arrived);
  // Keys arrive by rank, so ties keep the order of their rows.
  for (std::size_t i = 0; i < arrived.size(); ++i) arrived[i].row = static_cast<std::int64_t>(i);
  std::sort(arrived.begin(), arrived.end());
  for (const Key& key : arrived) received_.push_back(static_cast<std::size_t>(key.row));
}

Buffer<double> Series::arrange(std::span<const double> by_row) const {
  if (!moves_) return {by_row.begin(), by_row.end()};
  Buffer<double> values(sent_.size());
  for (std::size_t i = 0; i < sent_.size(); ++i) values[i] = by_row[sent_[i]];
  if (comm_.size() == 1) return values;
  Buffer<double> arrived;
  comm_.exchange(cut_into<double>(values, sent_counts_), arrived);
  values.resize(received_.size());
  for (std::size_t i = 0; i < received_.size(); ++i) values[i] = arrived[received_[i]];
  return values;
}

Buffer<double> Series::put_back(Buffer<double> arranged) const {
  if (!moves_) return arranged;
  Buffer<double> values(received_.size());
  for (std::size_t i = 0; i < received_.size(); ++i) values[received_[i]] = arranged[i];
  comm_.exchange(cut_into<double>(values, received_counts_), arranged);
  values.resize(sent_.size());
  for (std::size_t i = 0; i < sent_.size(); ++i) values[sent_[i]] = arranged[i];
  return values;
}

void Series::scan(RowState& state, std::span<double> arranged, std::span<const double> times) const {
  const auto take_run = [&](std::size_t run) {
    std::vector<double> saved;
    if (run == 0 && previous_) {
      const std::string bytes = comm_.receive(previous_).bytes;
      saved.resize(bytes.size() / sizeof(double));
      std::memcpy(saved.data(), bytes.data(), bytes.size());
    }
    state.restore(saved);
    const auto [first, count] = runs_[run];
    state.take_at(arranged.subspan(first, count), times.empty() ? times : times.subspan(first, count));
    if (run + 1 < runs_.size() || !next_) return;
    saved = state.save();
    comm_.send(*next_, {reinterpret_cast<const char*>(saved.data()), saved.size() * sizeof(double)});
  };
  // The last run goes first, since the next rank may be waiting for it.
  if (!runs_.empty()) take_run(runs_.size() - 1);
  for (std::size_t run = 0; run + 1 < runs_.size(); ++run) take_run(run);
}

}  // namespace wearcast
