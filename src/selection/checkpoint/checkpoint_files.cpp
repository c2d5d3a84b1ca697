#include "checkpoint/checkpoint_files.hpp"

#include <algorithm>
#include <boost/crc.hpp>

#include "wearcast/core/error.hpp"
#include "wearcast/io/files.hpp"

namespace wearcast {
namespace {

namespace fs = std::filesystem;

constexpr const char* kExtension = ".ckpt";
constexpr int kFormatVersion = 2;

/// Other programs keep their `checkpoint/*.ckpt` too.
bool is_ours(const std::string& name) {
  const std::size_t kind = name.starts_with("results-") ? 8 : name.starts_with("trees-") ? 6 : 0;
  return name == "wearcast" || (kind > 0 && name.size() >= kind + 16 &&
                                name.find_first_not_of("0123456789abcdef-", kind) == std::string::npos);
}

std::string first_line(int version, const std::string& owner, std::string_view bytes) {
  return fmt::format("wearcast checkpoint {} {:016x}\n", version,
                     checksum(fmt::format("{} {} {}", version, owner, checksum(bytes))));
}

}  // namespace

std::uint64_t checksum(std::string_view bytes) {
  // CRC-64/XZ
  boost::crc_optimal<64, 0x42F0E1EBA9EA3693, ~std::uint64_t{0}, ~std::uint64_t{0}, true, true> crc;
  crc.process_bytes(bytes.data(), bytes.size());
  return crc.checksum();
}

fs::path CheckpointFiles::path_of(const std::string& name) const { return folder / (name + kExtension); }

std::vector<std::string> CheckpointFiles::names() const {
  std::vector<std::string> found;
  std::error_code missing;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, missing)) {
    if (entry.path().extension() == kExtension && is_ours(entry.path().stem()))
      found.push_back(entry.path().stem());
  }
  std::ranges::sort(found);
  return found;
}

std::optional<std::string> CheckpointFiles::read(const std::string& name, int* found_version) const {
  if (std::error_code missing; !fs::is_regular_file(path_of(name), missing)) return std::nullopt;
  std::string bytes = read_file(path_of(name));
  const std::string line = bytes.substr(0, bytes.find('\n') + 1);
  bytes.erase(0, line.size());
  int version = 0;
  if (std::sscanf(line.c_str(), "wearcast checkpoint %d", &version) != 1 ||
      line != first_line(version, run + name, bytes))
    return std::nullopt;
  if (version > kFormatVersion)
    throw input_error("{} is from a later version of wearcast. Resume with that, or remove its folder.",
                      path_of(name).string());
  if (found_version != nullptr) *found_version = version;
  return bytes;
}

void CheckpointFiles::write(const std::string& name, std::string_view bytes) const {
  PendingFile file(path_of(name));
  file.append(first_line(kFormatVersion, run + name, bytes));
  file.append(bytes);
  file.commit();
}

void CheckpointFiles::remove(const std::string& name) const {
  std::error_code ignored;
  fs::remove(path_of(name), ignored);
}

void CheckpointFiles::remove_all() const {
  for (const std::string& name : names()) remove(name);
  remove_abandoned_files(folder);
  if (std::error_code ignored; fs::is_directory(fs::symlink_status(folder, ignored)))
    fs::remove(folder, ignored);
}

}  // namespace wearcast
