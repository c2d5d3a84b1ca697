#include "output/output_folder.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstring>

#include "console.hpp"
#include "wearcast/io/files.hpp"
#include "wearcast/io/publish.hpp"
#include "wearcast/io/write.hpp"

namespace wearcast::cli {
namespace {

namespace fs = std::filesystem;

bool discard_unsaved(const fs::path& folder) { return discard_staged(folder, {"models", "figures"}); }

/// Checks that the target can be replaced, and stages its content if that is a text.
void stage(const fs::path& target, const OutputFile::Content& content) {
  make_folder(target.parent_path());
  const PendingFile trial(target);
  if (const auto* text = std::get_if<std::string_view>(&content)) {
    PendingFile file(staged_path(target));
    file.append(*text);
    file.commit();
  }
}

void check_writable(const fs::path& folder) {
  const std::vector<fs::path> missing = missing_folders(folder);
  const fs::path nearest = missing.empty() ? folder : missing.back().parent_path();
  if (std::error_code ignored; !fs::is_directory(nearest, ignored)) {
    throw input_error("--out {}: {} is not a folder.", folder.string(), nearest.string());
  }
  if (access(nearest.c_str(), W_OK | X_OK) != 0) {
    const char* cause = std::strerror(errno);
    throw input_error("--out {}: cannot write in {}: {}.", folder.string(), nearest.string(), cause);
  }
}

void check_not_among(const Communicator& world, const fs::path& output, std::span<const SourceFile> inputs) {
  world.together([&] {
    if (!world.is_root() || !path_exists(output)) return;
    for (const SourceFile& file : inputs) {
      if (std::error_code ignored; !fs::equivalent(file.path, output, ignored)) continue;
      throw input_error("{} is one of the input files, and would be replaced. Choose another --out.",
                        output.string());
    }
  });
}

}  // namespace

std::map<std::string, std::string> deciding_options(const Arguments& arguments) {
  // --remaining is left out because its effect shows in the labels, wherever its file is.
  const std::set<std::string> others{"out",        "force",         "config",           "checkpoint-interval",
                                     "time-limit", "memory-budget", "save-predictions", "dry-run",
                                     "remaining",  "json"};
  std::map<std::string, std::string> deciding{{"the command", arguments.command_line.at(1)}};
  for (const auto& [name, values] : arguments.options) {
    if (others.contains(name)) continue;
    const std::vector<std::string> pieces =
        name == "group" || name == "model" ? arguments.list(name) : values;
    deciding["--" + name] = list_names(pieces, pieces.size());
  }
  return deciding;
}

void check_not_input(const Communicator& world, const fs::path& output, const Table& input) {
  check_not_among(world, output, input.files);
}

void check_new_table(const Communicator& world, const Arguments& arguments, const fs::path& out) {
  check_table_path(world, out);
  world.together([&] {
    if (!world.is_root()) return;
    std::error_code ignored;
    for (const std::string& data : arguments.data) {
      if (!fs::equivalent(data, fs::absolute(out, ignored).parent_path(), ignored)) continue;
      throw input_error(
          "{} would be written into the data folder {}, so a later run would read its rows twice. Choose "
          "another --out.",
          out.string(), data);
    }
    if (fs::exists(out, ignored) && !arguments.is_on("force"))
      throw input_error("{} exists. Add --force to replace it, or choose another --out.", out.string());
  });
}

void protect_side_tables(const Communicator& world, const Arguments& arguments) {
  std::vector<SourceFile> tables;
  for (const char* option : {"join", "failures", "remaining"}) {
    for (const std::string& path : arguments.all(option)) tables.push_back({path});
  }
  const fs::path out = arguments.word("out");
  if (tables.empty() || out.empty()) return;
  for (const fs::path& output : {out, out / kPredictions}) check_not_among(world, output, tables);
}

OutputFolder::OutputFolder(Communicator world, const Arguments& arguments, std::vector<std::string> names)
    : world_(std::move(world)),
      path_(arguments.is_on("dry-run") ? arguments.text("out").value_or("") : arguments.required("out")) {
  command_ = list_names(arguments.data, arguments.data.size());
  for (const auto& [name, value] : deciding_options(arguments))
    command_ += fmt::format("\n{} {}", name, value);
  world_.together([&] {
    if (!world_.is_root() || path_.empty()) return;
    check_writable(path_);
    if (!arguments.is_on("dry-run")) {
      lock_and_recover();
      if (lock_->note() == command_) return;
    }
    std::erase_if(names, [&](const std::string& name) { return !path_exists(path_ / name); });
    if (names.empty() || arguments.is_on("force")) return;
    if (path_exists(path_ / "checkpoint" / "wearcast.ckpt")) {
      throw input_error(
          "{} holds results, and also the checkpoint of a later, unfinished run. To resume that run and "
          "replace the results, run its command again with --force.",
          path_.string());
    }
    throw input_error("{} already holds results ({}). Add --force to replace them, or choose another --out.",
                      path_.string(), list_names(names, 3));
  });
}

void OutputFolder::lock_and_recover() {
  const FolderLock& lock = lock_.emplace(path_);
  if (!lock.is_held()) {
    tell(world_, fmt::format("Warning: the file system of {} does not support locks. Make sure that no other "
                             "job writes to this folder.",
                             path_.string()));
  }
  if (finish_publishing(path_))
    tell(world_, fmt::format("Finished saving the files of an interrupted run in {}.", path_.string()));
  if (lock.was_left() && (lock.is_held() || lock.note() == command_)) discard_unsaved(path_);
}

void OutputFolder::save(const std::vector<OutputFile>& files, const std::vector<std::string>& stale) {
  const std::string earlier_note = lock_ ? lock_->note() : "";
  try {
    std::vector<std::string> names;
    world_.together([&] {
      if (!lock_) return;
      lock_->set_note(command_);
      for (const auto& [name, content] : files) {
        names.push_back(name);
        stage(path_ / name, content);
      }
    });
    for (const auto& [name, content] : files) {
      if (const auto* table = std::get_if<const Table*>(&content))
        write_table(world_, **table, staged_path(path_ / name));
    }
    world_.together([&] {
      if (!lock_) return;
      publish(path_, names, stale);
      lock_->drop_note();
    });
  } catch (const Error&) {
    if (lock_ && discard_unsaved(path_) && earlier_note.empty()) lock_->drop_note();
    throw;
  }
  tell(world_, fmt::format("Saved in {}.", path_.string()));
}

}  // namespace wearcast::cli
