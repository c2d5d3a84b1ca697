// A table is put together in stages: the files' own columns, those from the files' names, a pivot, the joins,
// and the failures. Each stage reads from the one before, and only what it is asked for.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "wearcast/core/name_index.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {

class Stage {
 public:
  Stage(Communicator comm, ReadOptions options, std::vector<std::string> names)
      : comm_(std::move(comm)), options_(std::move(options)), names_(std::move(names)) {}
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  virtual ~Stage() = default;

  const Communicator& comm() const { return comm_; }
  const ReadOptions& options() const { return options_; }
  const std::vector<std::string>& names() const { return names_; }

  /// Collective. As `DataFiles::read`, but local times are left as they are written.
  virtual Table read(const std::vector<ColumnRequest>& requests, ReadingReport& report) const = 0;

 protected:
  void remark(std::string text) const { options_.remark({WarningKind::file_reading, std::move(text)}); }

 private:
  Communicator comm_;
  ReadOptions options_;
  std::vector<std::string> names_;
};

using SharedStage = std::shared_ptr<const Stage>;

/// A stage that keeps the rows, and gives them further columns.
class AddedColumns : public Stage {
 public:
  /// A name that `before` has too hides that column.
  AddedColumns(SharedStage before, const std::vector<std::string>& added);

  Table read(const std::vector<ColumnRequest>& requests, ReadingReport& report) const final;

 protected:
  const Stage& before() const { return *before_; }

 private:
  /// The columns of the stage before from which the added ones follow.
  virtual std::vector<ColumnRequest> keys(std::span<const ColumnRequest> requests) const = 0;
  /// Collective. `rows` has the `keys` as its columns, with times in UTC if their zone is known.
  virtual std::vector<Column> make(const Table& rows, const std::vector<ColumnRequest>& wanted,
                                   ReadingReport& report) const = 0;

  SharedStage before_;
  NameIndex all_;
  NameIndex added_;
};

/// Gives the table the `added` columns too, and puts all in the order of the requests.
void merge_columns(std::span<const ColumnRequest> requests, std::vector<Column> added, Table& table);

/// Whether the name is one such as time, day or cycle.
bool is_named_like_time(const std::string& name);
/// Whether it is one of `kUsualGroup`.
bool is_usual_group(const std::string& name);

}  // namespace wearcast::io
