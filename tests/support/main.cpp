#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"
#include "wearcast/core/message.hpp"
#include "wearcast/parallel/launch.hpp"

int main(int argc, char** argv) {
  wearcast::set_option_spelling([](std::string_view name, std::string_view value) {
    return fmt::format("--{}{}{}", name, value.empty() ? "" : " ", value);
  });
  return wearcast::run_with_mpi([&](const wearcast::Communicator& /*world*/) {
    Catch::Session session;
    // Ranks must meet in the same test case, and newer versions shuffle them by default.
    session.configData().rngSeed = 1;
    return session.run(argc, argv);
  });
}
