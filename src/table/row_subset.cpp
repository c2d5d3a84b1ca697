#include "wearcast/table/row_subset.hpp"

#include <algorithm>
#include <utility>

namespace wearcast {

RowSubset::RowSubset(Communicator comm, const Share& whole, std::vector<std::size_t> rows)
    : comm_(std::move(comm)),
      whole_(whole),
      rows_(std::move(rows)),
      held_(Share::holding(rows_.size(), comm_)),
      share_(Share::of(held_.total_rows, comm_)) {}

template <class ValueOf>
Buffer<double> RowSubset::share_out(ValueOf value_of) const {
  // Not a Buffer: the allocator cannot reuse the hole that an aligned one leaves between the columns.
  std::vector<double> values(rows_.size());
  std::ranges::transform(rows_, values.begin(), value_of);
  return fetch_share(comm_, values, held_, share_);
}

Buffer<double> RowSubset::take(std::span<const double> values) const {
  return share_out([&](std::size_t row) { return values[row]; });
}

Table RowSubset::take_columns(const Table& table) const {
  Table taken{.share = share_};
  for (const Column& column : table.columns) taken.columns.push_back(take(column));
  return taken;
}

Table RowSubset::take(const Table& table) const {
  Table taken = take_columns(table);
  taken.files = table.files;
  taken.places = share_out([&](std::size_t row) { return static_cast<double>(table.place_of(row)); });

  std::vector<std::int64_t> rows_before;
  rows_before.reserve(table.files.size());
  for (const SourceFile& file : table.files) {
    const auto start = static_cast<std::size_t>(std::max<std::int64_t>(0, file.first_row - whole_.first_row));
    rows_before.push_back(std::ranges::lower_bound(rows_, start) - rows_.begin());
  }
  comm_.sum(rows_before);
  for (std::size_t file = 0; file < rows_before.size(); ++file)
    taken.files[file].first_row = rows_before[file];
  return taken;
}

Buffer<double> RowSubset::put_back(std::span<const double> values) const {
  const Buffer<double> own = fetch_share(comm_, values, share_, held_);
  Buffer<double> all(whole_.rows, kMissing);
  for (std::size_t i = 0; i < rows_.size(); ++i) all[rows_[i]] = own[i];
  return all;
}

Buffer<double> RowSubset::row_numbers() const {
  return share_out([&](std::size_t row) {
    return static_cast<double>(whole_.first_row + static_cast<std::int64_t>(row) + 1);
  });
}

}  // namespace wearcast
