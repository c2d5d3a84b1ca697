#include "latency.hpp"

#include <numeric>

#include "fitting.hpp"
#include "wearcast/dataset/by_tool.hpp"
#include "wearcast/dataset/tools.hpp"
#include "wearcast/stream/replay.hpp"
#include "wearcast/stream/score.hpp"
#include "wearcast/table/row_subset.hpp"

namespace wearcast::api {
namespace {

/// The first of the longest tool's labelled rows.
RowMask first_rows_of_a_tool(const Communicator& comm, const TrainingData& data, const Column& tools,
                             double most) {
  const std::vector<std::int64_t> sizes =
      count_codes(comm, tools.values, data.labels.present, tools.levels.size());
  const auto longest = static_cast<double>(std::ranges::max_element(sizes) - sizes.begin());
  const Series series(comm, tools.values, sizes.size(), order_of(comm, data.table, data.problem.roles));
  RowMask rows = data.labels.present;
  const Buffer<double> so_far = sums_by_tool(series, Buffer<double>(rows.begin(), rows.end()));
  for (std::size_t row = 0; row < rows.size(); ++row)
    rows[row] = tools.values[row] == longest && so_far[row] <= most ? rows[row] : 0;
  return rows;
}

/// Every rank gets all of the masked rows, with the columns that records have.
Table records_of(const Communicator& comm, const Pipeline& model, const Table& table, const RowMask& rows) {
  const std::vector<std::size_t> own = rows_in(rows);
  Table records{.share = Share::of(count_rows(comm, rows), 0, 1)};
  for (const ColumnRequest& request : stream::record_columns(model, {})) {
    const Column* column = table.find(request.name);
    if (column == nullptr) continue;
    const std::vector<double> values = gather_rows(comm, column->values, own);
    records.columns.emplace_back(*column).values.assign(values.begin(), values.end());
  }
  return records;
}

}  // namespace

double measure_latency(const Communicator& comm, const TrainingData& data, const std::string& family,
                       std::int64_t lookback, std::int64_t seeds) {
  constexpr double kTimedRecords = 200;
  const Family& kind = family_named(family, data.problem.task);
  FixedParameters fixed{{"lookback", std::to_string(lookback)},
                        {"seeds", std::to_string(seeds)},
                        {"epochs", "1"},
                        {"early-stopping-rounds", "0"}};
  std::erase_if(fixed, [&](const auto& entry) { return kind.parameter(entry.first) == nullptr; });
  const Column tools = required_tools(comm, data.table, data.problem.roles);
  const auto fitted_rows =
      static_cast<double>(2000 + 4 * (lookback + static_cast<std::int64_t>(data.problem.horizon)));
  const Pipeline model =
      fit_pipeline(comm, data.dataset(), first_rows_of_a_tool(comm, data, tools, fitted_rows),
                   make_candidate(kind, fixed));
  const Table records =
      records_of(comm, model, data.table, first_rows_of_a_tool(comm, data, tools, kTimedRecords));
  double milliseconds = 0;
  comm.together([&] {
    if (!comm.is_root()) return;
    std::vector<std::size_t> rows(records.share.rows);
    std::iota(rows.begin(), rows.end(), std::size_t{0});
    if (const Column* order = records.find(data.problem.roles.order))
      std::ranges::stable_sort(rows, {}, [&](std::size_t row) { return order->values[row]; });
    const Column one_tool{.values = Buffer<double>(rows.size(), 0.0), .is_text = true, .levels = {""}};
    std::vector<double> seconds = stream::seconds_per_record(model, {records, std::move(rows), one_tool});
    std::ranges::sort(seconds);
    milliseconds = 1000 * seconds[(seconds.size() - 1) * 19 / 20];
  });
  return comm.max(milliseconds);
}

}  // namespace wearcast::api
