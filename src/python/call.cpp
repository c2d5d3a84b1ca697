#include "call.hpp"

#include "wearcast/frontend/explore_options.hpp"
#include "wearcast/frontend/extract_options.hpp"
#include "wearcast/frontend/file_options.hpp"
#include "wearcast/frontend/fit_options.hpp"
#include "wearcast/frontend/input_options.hpp"
#include "wearcast/frontend/scorer_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/parallel/from_mpi.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/parallel/threads.hpp"

namespace wearcast::python {

using namespace frontend;

namespace {

std::vector<Option> flattened(const std::vector<OptionGroup>& groups) {
  std::vector<Option> options;
  for (const OptionGroup& group : groups)
    options.insert(options.end(), group.options.begin(), group.options.end());
  return options;
}

Communicator communicator_of(int handle) {
  const std::optional<Communicator> comm = from_fortran_handle(handle);
  if (!comm)
    throw input_error(
        "[[comm]] is not from the MPI library that wearcast was built with. Install mpi4py for that "
        "library.");
  return *comm;
}

}  // namespace

const std::vector<Option>& options_of(const std::string& function) {
  static const std::map<std::string, std::vector<Option>> all{
      {"train", flattened(train_options())},
      {"tune", flattened(joined(tune_options(), {{"", {save_predictions_option()}}}))},
      {"explore", flattened(explore_options())},
      {"extract", flattened(extract_options())},
      {"predict", flattened(predict_options())},
      {"evaluate", flattened(evaluate_options())},
      {"explain", flattened(explain_options())},
      {"scorer", flattened({alert_options(),
                            role_options(),
                            threshold_options(),
                            extra_options(),
                            {"", {most_tools_option()}},
                            file_options()})}};
  return all.at(function);
}

Call::Call(const py::object& request)
    : listener_(request.attr("listener")),
      command_(request.attr("command").cast<std::string>()),
      threads_(request.attr("threads").cast<int>()) {
  if (const auto handle = request.attr("comm").cast<std::optional<int>>()) comm_ = communicator_of(*handle);
  const auto function = request.attr("function").cast<std::string>();
  const std::vector<Option>& options = options_of(function);
  arguments.command_line = {"wearcast", function};
  arguments.data = request.attr("paths").cast<std::vector<std::string>>();
  for (const auto& [name, value] :
       request.attr("options").cast<std::vector<std::pair<std::string, std::string>>>()) {
    const Option* option = find_option(options, name);
    if (option == nullptr) throw input_error("{} has no option {}.", function, spell_option(name));
    add_option(arguments, options, *option, value);
  }
  pair_joins_with_keys(arguments);
  if (const auto path = request.attr("config").cast<std::optional<std::string>>()) {
    const Context own = context(comm_.value_or(Communicator::self()));
    std::vector<std::string> unused = add_config(
        own.comm, *path, options, [](const std::string& /*name*/) { return true; }, arguments);
    std::erase_if(unused, [](const std::string& name) { return name == "data" || name == "out"; });
    if (!unused.empty() && own.comm.is_root())
      own.warn({.text = fmt::format("{}: {} has no use for {}.", *path, function, list_names(unused))});
  }
  if (request.attr("blocks").is_none()) return;
  table_ = table_of(request.attr("blocks"));
  table_->extraction = request.attr("extraction").cast<std::string>();
}

Context Call::context(const Communicator& comm) const {
  const auto notify = [this](const char* method, const auto& value) {
    const py::gil_scoped_acquire gil;
    listener_.attr(method)(value);
  };
  return {.comm = comm,
          .warn = [=](const Warning& warning) { notify("warn", printable(warning.text)); },
          .log = [=](const std::string& line) { notify("log", printable(line)); },
          .progress =
              [=, next = 0.0](double done) mutable {
                // Waiting for the GIL in every round would slow a fit down beside other threads.
                if (seconds_since_start() < next) return;
                next = seconds_since_start() + 0.1;
                notify("progress", done);
              },
          .provenance = {.command = command_}};
}

DataSource Call::source_of(const Communicator& comm) const {
  DataSource source = data_source(arguments);
  if (!table_) return source;
  const auto rows = static_cast<std::int64_t>(row_count(*table_));
  const Share share = Share::of(rows, comm_ ? Communicator::self() : comm);
  source.table = slice_of(*table_, static_cast<std::size_t>(share.first_row), share.rows);
  // The types of a frame without rows mean nothing.
  if (comm_ && comm.sum(rows) > 0 && rows == 0) source.table->columns.clear();
  return source;
}

void Call::run(const std::function<void(const Context&, DataSource)>& work) const {
  const WithoutGil without_gil;
  const auto on_rank = [&](const Communicator& comm) { work(context(comm), source_of(comm)); };
  if (comm_) return on_rank(*comm_);
  run_on_threads(threads_, on_rank, [this] {
    const py::gil_scoped_acquire gil;
    check_signals();
    listener_.attr("tick")();
  });
}

Table Call::rows_for_caller(Table table) const {
  const Communicator& comm = comm_.value();
  const std::int64_t total = table.share.total_rows;
  const Column* positions = table.find(kInputRow);
  if (!table_ || positions == nullptr) {
    const std::int64_t first = comm.is_root() ? 0 : total;
    return fetch_share(comm, table, {total, first, static_cast<std::size_t>(total - first)});
  }
  // A rank's results start after those of all input rows before its first.
  const Share given = Share::holding(row_count(*table_), comm);
  std::vector<std::int64_t> starts;
  for (const std::int64_t first_given : comm.all_gather(given.first_row)) {
    starts.push_back(std::ranges::lower_bound(positions->values, static_cast<double>(first_given)) -
                     positions->values.begin());
  }
  comm.sum(starts);
  starts.push_back(total);
  const auto rank = static_cast<std::size_t>(comm.rank());
  table = fetch_share(comm, table,
                      {total, starts[rank], static_cast<std::size_t>(starts[rank + 1] - starts[rank])});
  for (double& position : std::ranges::find(table.columns, kInputRow, &Column::name)->values)
    position -= static_cast<double>(given.first_row);
  return table;
}

py::list Call::run_for_table(
    const std::function<std::optional<Table>(const Context&, DataSource)>& work) const {
  std::vector<Table> shares(comm_ ? 1 : static_cast<std::size_t>(std::max(threads_, 1)));
  run([&](const Context& of_rank, DataSource source) {
    std::optional<Table> table = work(of_rank, std::move(source));
    if (!table) return;
    shares[comm_ ? 0 : static_cast<std::size_t>(of_rank.comm.rank())] =
        comm_ ? rows_for_caller(std::move(*table)) : std::move(*table);
  });
  return columns_of(std::move(shares));
}

}  // namespace wearcast::python
