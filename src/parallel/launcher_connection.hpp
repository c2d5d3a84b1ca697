#pragma once

namespace wearcast {

/// Makes this rank's connection to mpirun or srun send small messages at once. Call it after `MPI_Init`.
///
/// When MPI ends, PMIx 4 sends several in a row. TCP holds the later ones back until the first is
/// acknowledged, and the launcher acknowledges only after 40 ms. That is a quarter of a short run.
void send_to_launcher_without_delay();

}  // namespace wearcast
