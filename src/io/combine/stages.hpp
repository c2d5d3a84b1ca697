// The stages after the first. All these calls are collective.
#pragma once

#include "combine/stage.hpp"
#include "source.hpp"
#include "wearcast/io/file_list.hpp"

namespace wearcast::io {

/// Adds the fields of the paths and, unless its name is empty, a column with each row's file.
SharedStage with_file_names(SharedStage before, std::vector<PathField> fields,
                            const std::string& file_column);

/// `columns` are those of `ReadOptions::pivot`, and `sources` the files of the log.
SharedStage pivoted(SharedStage log, const std::vector<std::string>& columns,
                    std::shared_ptr<const std::vector<Source>> sources, std::vector<std::string>& new_names);

/// Also describes the join for a model.
SharedStage with_join(SharedStage before, const Join& join, SavedJoin& saved);

/// Adds `kNextFailure`, and sets the keys that the table seems to have.
SharedStage with_failures(SharedStage before, FailureKeys& keys);

}  // namespace wearcast::io
