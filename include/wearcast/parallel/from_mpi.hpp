#pragma once

#include <mpi.h>

#include <optional>

#include "wearcast/parallel/communicator.hpp"

namespace wearcast {

/// For a program that starts MPI itself. Collective: it duplicates `comm`, so the library's messages never
/// meet the caller's, and the caller may free `comm`. The result may be destroyed, but not used, after
/// MPI_Finalize.
Communicator from_mpi(MPI_Comm comm);

/// The same for a communicator's Fortran handle, which is how other languages pass one. There is none if the
/// MPI library that wearcast is linked to was never started.
std::optional<Communicator> from_fortran_handle(int handle);

}  // namespace wearcast
