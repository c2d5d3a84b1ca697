// Reading the sources' own columns. The folder `combine` has what is added to them.
#pragma once

#include <span>

#include "source.hpp"

namespace wearcast::io {

/// Collective. Local times are left as they are written.
Table read_sources(const Communicator& comm, std::span<Source> sources,
                   std::span<const ColumnRequest> requests, const ReadOptions& options,
                   ReadingReport& report);

/// Collective. Converts local times to UTC if their zone is known, and otherwise checks that none is needed.
void resolve_local_times(const Communicator& comm, std::span<const ColumnRequest> requests,
                         const ReadOptions& options, Table& table);

}  // namespace wearcast::io
