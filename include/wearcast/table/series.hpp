#pragma once

#include <optional>
#include <span>
#include <vector>

#include "wearcast/table/share.hpp"

namespace wearcast {

/// A running computation over one group's rows, such as a moving average.
class RowState {
 public:
  RowState() = default;
  RowState(const RowState&) = delete;
  RowState& operator=(const RowState&) = delete;
  virtual ~RowState() = default;

  /// Replaces each value by the result for its row. How the rows are cut into calls changes no bit.
  virtual void take(std::span<double> values) = 0;
  /// The same, for a state that may need the rows' times.
  virtual void take_at(std::span<double> values, std::span<const double> /*times*/) { take(values); }
  /// Everything that later results depend on.
  virtual std::vector<double> save() const = 0;
  /// Takes what `save` gave, or an empty span to start a new group.
  virtual void restore(std::span<const double> saved) = 0;
};

/// The rows of all ranks, sorted by group and then by order. Every rank holds about its share of them, so a
/// group may span ranks. All calls but `rows` and `moves_rows` are collective.
class Series {
 public:
  /// `groups` numbers each row's group, and each of the `group_count` has a row. Rows of equal `order`, or
  /// all without one, stay in the input's order. Neither has gaps.
  Series(const Communicator& comm, std::span<const double> groups, std::size_t group_count,
         std::optional<std::span<const double>> order);

  /// This rank's number of sorted rows.
  std::size_t rows() const { return runs_.empty() ? 0 : runs_.back().first + runs_.back().count; }
  /// False if the input was sorted already, so that `arrange` only copies.
  bool moves_rows() const { return moves_; }

  /// From the input's order to the sorted one.
  Buffer<double> arrange(std::span<const double> by_row) const;
  /// Undoes `arrange`.
  Buffer<double> put_back(Buffer<double> arranged) const;
  /// Replaces the values by the results of `state`, which starts anew with each group. Any `times` are
  /// arranged too.
  void scan(RowState& state, std::span<double> arranged, std::span<const double> times = {}) const;

 private:
  void sort(std::span<const double> groups, std::optional<std::span<const double>> order);
  /// Returns the number of runs on all ranks, or -1 if one is out of order.
  std::int64_t find_runs(std::span<const double> groups, std::optional<std::span<const double>> order);

  Communicator comm_;
  /// This rank's sorted rows, cut where the group changes.
  std::vector<RowRange> runs_;
  /// The ranks that hold the first run's earlier rows, and the last run's later ones.
  std::optional<int> previous_;
  std::optional<int> next_;

  bool moves_ = false;
  /// This rank's input rows in the order of sending, and how many go to each rank.
  std::vector<std::size_t> sent_;
  std::vector<std::size_t> sent_counts_;
  /// Each sorted row's position among the received ones, and how many come from each rank.
  std::vector<std::size_t> received_;
  std::vector<std::size_t> received_counts_;
};

}  // namespace wearcast
