#include "tables.hpp"

#include "wearcast/core/error.hpp"

namespace wearcast::python {
namespace {

template <class... Number>
void point_to(const py::array& array, std::variant<const Number*...>& first) {
  const auto take = [&]<class Own>(const Own* address) {
    if (!py::isinstance<py::array_t<Own>>(array)) return false;
    first = address;
    return true;
  };
  if (!(take(static_cast<const Number*>(array.data())) || ...))
    throw input_error("An array has the type {}.", std::string(py::str(array.dtype())));
}

}  // namespace

std::vector<ColumnView> views_of(const py::list& blocks) {
  std::vector<ColumnView> views;
  for (const py::handle block : blocks) {
    auto [names, array, levels, clock, infers_type] = block.cast<
        std::tuple<py::list, py::array, std::optional<std::vector<std::string>>, std::string, bool>>();
    if (array.ndim() != 2 || array.shape(1) != std::ssize(names))
      throw input_error("A block needs a name for each of its columns.");
    ColumnView view{.rows = static_cast<std::size_t>(array.shape(0)),
                    .stride = array.strides(0),
                    .clock = clock.empty()    ? Clock::none
                             : clock == "utc" ? Clock::utc
                                              : Clock::local,
                    .infers_type = infers_type};
    point_to(array, view.first);
    if (levels) view.levels = std::make_shared<const std::vector<std::string>>(std::move(*levels));
    const ColumnView first_row{view.first, names.size(), array.strides(1)};
    for (std::size_t column = 0; column < first_row.rows; ++column) {
      view.first = first_row.slice(column, 1).first;
      views.push_back(view);
    }
  }
  return views;
}

MemoryTable table_of(const py::list& blocks) {
  const std::vector<ColumnView> views = views_of(blocks);
  MemoryTable table;
  for (const py::handle block : blocks) {
    for (const py::handle name : block.attr("names"))
      table.columns.push_back({name.cast<std::string>(), views[table.columns.size()]});
  }
  return table;
}

std::size_t row_count(const MemoryTable& table) {
  return table.columns.empty() ? 0 : std::get<ColumnView>(table.columns[0].values).rows;
}

MemoryTable slice_of(const MemoryTable& table, std::size_t first, std::size_t rows) {
  MemoryTable part = table;
  for (MemoryColumn& column : part.columns)
    column.values = std::get<ColumnView>(column.values).slice(first, rows);
  return part;
}

py::array_t<double> array_of(Buffer<double> values) {
  auto kept = std::make_unique<Buffer<double>>(std::move(values));
  const py::capsule owner(kept.get(), [](void* own) { delete static_cast<Buffer<double>*>(own); });
  const Buffer<double>& owned = *kept.release();
  return py::array_t<double>(std::ssize(owned), owned.data(), owner);
}

py::list columns_of(std::vector<Table> shares) {
  py::list columns;
  for (std::size_t i = 0; i < shares[0].columns.size(); ++i) {
    Column& column = shares[0].columns[i];
    for (Table& other : std::span(shares).subspan(1)) {
      const Buffer<double> values = std::move(other.columns[i].values);
      column.values.insert(column.values.end(), values.begin(), values.end());
    }
    const char* clock = column.time.clock == Clock::utc ? "utc" : column.time ? "local" : "";
    columns.append(py::make_tuple(column.name, array_of(std::move(column.values)),
                                  column.is_text ? py::cast(column.levels) : py::none(), clock));
  }
  return columns;
}

}  // namespace wearcast::python
