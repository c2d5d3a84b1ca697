#pragma once

#include <mpi.h>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// For a program that starts MPI itself. Collective: it duplicates `comm`, so the library's messages never
/// meet the caller's, and the caller may free `comm`. The result may be destroyed, but not used, after
/// MPI_Finalize.
Communicator from_mpi(MPI_Comm comm);

}  // namespace wearcast
