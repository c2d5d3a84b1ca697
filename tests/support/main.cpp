#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "wearcast/parallel/launch.hpp"

int main(int argc, char** argv) {
  return wearcast::run_with_mpi([&](const wearcast::Communicator& /*world*/) {
    Catch::Session session;
    // Ranks must meet in the same test case, and newer versions shuffle them by default.
    session.configData().rngSeed = 1;
    return session.run(argc, argv);
  });
}
