#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "support/support.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/parallel/launch.hpp"

int main(int argc, char** argv) {
  wearcast::set_option_style(wearcast::OptionStyle::command_line);
  const auto run_tests = [&](const wearcast::Communicator& world) {
    wearcast::test::ScratchFolder::share_among(world);
    Catch::Session session;
    // Ranks must meet in the same test case, and newer versions shuffle them by default.
    session.configData().rngSeed = 1;
    return session.run(argc, argv);
  };
  // Asked for these cases, the program never starts MPI, so any MPI call aborts it.
  if (argc > 1 && std::string_view(argv[1]) == "[no_mpi]") return run_tests(wearcast::Communicator::self());
  return wearcast::run_with_mpi(run_tests);
}
