#include "combine/columns.hpp"

namespace wearcast::io {

Column convert_cells(const Communicator& comm, ColumnRequest request, const GapMarks& gaps,
                     const ReadOptions& options, const LooseCells& cells, ReadingReport& report) {
  // Keeping such cells as text serves the same end as keeping their spellings.
  if (std::exchange(request.keep.spellings, false))
    request.keep.yes_and_no = request.keep.leading_zeros = true;
  ColumnBuilder builder(request, cells.count, gaps, {options.date_order, options.trained.date_orders});
  const auto set_all = [&] {
    builder.start_file(0);
    for (std::size_t cell = 0; cell < cells.count; ++cell) cells.set(cell, builder);
  };
  set_all();
  if (builder.decide_kind(comm, 1)) set_all();
  comm.together([&] {
    if (const Fault fault = builder.fault()) throw input_error("{}{}", cells.locate(fault.row), fault.text);
  });
  if (builder.is_spelled_numbers()) report.spelled_numbers.push_back(request.name);
  return std::move(builder).finish(comm);
}

Column take_rows(const Communicator& comm, const Column& whole, std::span<const double> rows) {
  Column column = whole.with({rows.begin(), rows.end()});
  recode(column.values, whole.values);
  drop_unused_levels(comm, column);
  return column;
}

void drop_unused_levels(const Communicator& comm, Column& column) {
  if (!column.is_text) return;
  std::vector<double> positions(column.levels.size());
  for (const double code : column.values) {
    if (!is_missing(code)) positions[static_cast<std::size_t>(code)] = 1;
  }
  comm.max(positions);
  std::vector<std::string> used;
  for (std::size_t level = 0; level < positions.size(); ++level) {
    if (std::exchange(positions[level], static_cast<double>(used.size())) == 1)
      used.push_back(std::move(column.levels[level]));
  }
  recode(column.values, positions);
  column.levels = std::move(used);
}

}  // namespace wearcast::io
