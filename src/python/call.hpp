#pragma once

#include "tables.hpp"
#include "wearcast/api/data_source.hpp"
#include "wearcast/frontend/options.hpp"
#include "without_gil.hpp"

namespace wearcast::python {

/// The options of a function of the package, by its name.
const std::vector<frontend::Option>& options_of(const std::string& function);

/// One call of a function: its options, its data, and the ranks that do its work.
class Call {
 public:
  /// From a `_call.Request`, which must outlive it.
  explicit Call(const py::object& request);

  /// Runs `work` on every rank of this process, without the GIL. Its data is that rank's share.
  void run(const std::function<void(const Context&, DataSource)>& work) const;
  /// Does that for work that gives a table, and returns its columns. Under MPI, each process gets the rows
  /// that it gave in memory. If it gave paths, rank 0 gets all rows.
  py::list run_for_table(const std::function<std::optional<Table>(const Context&, DataSource)>& work) const;
  /// Whether the rank speaks for this process: under MPI each does, and of threads the first.
  bool is_callers(const Context& context) const { return comm_ || context.comm.is_root(); }
  /// For work that stays on the calling thread.
  Context context(const Communicator& comm = Communicator::self()) const;

  frontend::Arguments arguments;

 private:
  DataSource source_of(const Communicator& comm) const;
  Table rows_for_caller(Table table) const;

  py::object listener_;
  std::string command_;
  std::optional<MemoryTable> table_;
  int threads_;
  std::optional<Communicator> comm_;
};

}  // namespace wearcast::python
