#include "wearcast/io/publish.hpp"

#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <optional>
#include <ranges>

#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast {
namespace {

namespace fs = std::filesystem;

constexpr const char* kStagedPrefix = ".wearcast-staged-";
/// Each line is a name, after + if it is added or - if it is removed.
constexpr const char* kJournal = ".wearcast-journal";

struct Journal {
  std::vector<std::string> added;
  std::vector<std::string> removed;
};

std::optional<Journal> read_journal(const fs::path& folder) {
  std::ifstream file(folder / kJournal);
  Journal journal;
  for (std::string line; std::getline(file, line);) {
    // The folder may come from somebody else, and its journal must reach no file outside it.
    if (line.find('/') == 1 || line.find("../") != std::string::npos) continue;
    if (line.starts_with('+')) journal.added.push_back(line.substr(1));
    if (line.starts_with('-')) journal.removed.push_back(line.substr(1));
  }
  return journal.added.empty() ? std::nullopt : std::optional(journal);
}

void remove_file(const fs::path& path) {
  std::error_code problem;
  fs::remove(path, problem);
  if (problem) throw run_error("Cannot remove {}: {}.", path.string(), problem.message());
}

/// It can be repeated after a kill at any step, since a file that is no longer staged is already the new one.
void carry_out(const fs::path& folder, Journal journal) {
  std::erase_if(journal.added,
                [&](const std::string& name) { return !fs::exists(staged_path(folder / name)); });
  for (const std::string& name : std::views::reverse(journal.added)) remove_file(folder / name);
  for (const fs::path name : journal.removed) {
    remove_file(folder / name);
    // This leaves a folder that is not empty.
    if (name.has_parent_path()) rmdir((folder / name.parent_path()).c_str());
  }
  for (const std::string& name : journal.added) {
    std::error_code problem;
    fs::rename(staged_path(folder / name), folder / name, problem);
    if (problem) throw run_error("Cannot write {}: {}.", (folder / name).string(), problem.message());
  }
  remove_file(folder / kJournal);
}

void remove_staged_files(const fs::path& folder) {
  remove_abandoned_files(folder);
  std::error_code ignored;
  for (const auto& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(kStagedPrefix)) fs::remove(entry, ignored);
  }
}

}  // namespace

fs::path staged_path(const fs::path& target) {
  return target.parent_path() / (kStagedPrefix + target.filename().string());
}

void publish(const fs::path& folder, const std::vector<std::string>& added,
             const std::vector<std::string>& removed) {
  Journal journal{added, removed};
  std::erase_if(journal.removed,
                [&](const std::string& name) { return std::ranges::count(added, name) > 0; });
  PendingFile file(folder / kJournal);
  for (const std::string& name : journal.added) file.append('+' + name + '\n');
  for (const std::string& name : journal.removed) file.append('-' + name + '\n');
  file.commit();
  carry_out(folder, std::move(journal));
}

bool finish_publishing(const fs::path& folder) {
  const std::optional<Journal> journal = read_journal(folder);
  if (journal) carry_out(folder, *journal);
  return journal.has_value();
}

bool discard_staged(const fs::path& folder, const std::vector<std::string>& inner) {
  if (read_journal(folder)) return false;
  remove_staged_files(folder);
  for (const std::string& name : inner) {
    remove_staged_files(folder / name);
    rmdir((folder / name).c_str());
  }
  return true;
}

void check_published(const fs::path& file) {
  std::error_code ignored;
  const fs::path path = fs::absolute(file, ignored).lexically_normal();
  for (const fs::path& folder : {path.parent_path(), path.parent_path().parent_path()}) {
    const std::optional<Journal> journal = read_journal(folder);
    if (!journal || fs::exists(folder / journal->added.back(), ignored)) continue;
    const std::string name = path.lexically_relative(folder);
    if (std::ranges::count(journal->added, name) + std::ranges::count(journal->removed, name) == 0) continue;
    throw input_error(
        "Cannot read {}: the run that writes {} has not finished saving its files. If it was killed, run its "
        "command again.",
        file.string(), folder.string());
  }
}

}  // namespace wearcast
