#include <algorithm>
#include <csignal>
#include <cstdio>
#include <cstdlib>

#include "console.hpp"
#include "help.hpp"
#include "output/output_folder.hpp"
#include "wearcast/core/simd.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/parallel/launch.hpp"

namespace wearcast::cli {
namespace {

bool asks_for_help(const std::string& word) { return word == "--help" || word == "-h"; }

const Command& command_named(const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands()) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  throw input_error("There is no command \"{}\".{} The commands are {}.", name, suggestion(names, name),
                    list_names(names));
}

void dispatch(const Communicator& world, const std::vector<std::string>& words) {
  if (words.size() < 2) throw input_error("A command is missing.\n\n{}", program_help());
  if (words[1] == "--version") {
    print(world, "wearcast " WEARCAST_VERSION "\n");
  } else if (words[1] == "help" || asks_for_help(words[1])) {
    print(world, words.size() > 2 ? command_help(command_named(words[2])) : program_help());
  } else if (const Command& command = command_named(words[1]); std::ranges::any_of(words, asks_for_help)) {
    print(world, command_help(command));
  } else {
    world.together([] {
      if (const char* target = std::getenv("WEARCAST_SIMD")) use_simd_target(target);
    });
    const Arguments arguments = read_arguments(world, command, words);
    protect_side_tables(world, arguments);
    command.run(world, arguments);
  }
}

}  // namespace
}  // namespace wearcast::cli

int main(int argc, char** argv) {
  using namespace wearcast;
  set_option_style(OptionStyle::command_line);
  // Installing asks for these two texts, on login nodes where MPI may not start.
  if (const std::string_view word = argc == 2 ? argv[1] : "";
      word == "--manual-page" || word == "--bash-completion") {
    const std::string text = word == "--manual-page" ? cli::manual_page() : cli::bash_completion();
    return std::fputs(text.c_str(), stdout) < 0 ? 1 : 0;
  }
  catch_signal(SIGUSR1);
  return run_with_mpi([&](const Communicator& world) {
    cli::dispatch(world, {argv, argv + argc});
    return 0;
  });
}
