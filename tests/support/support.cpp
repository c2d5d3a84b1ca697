#include "support/support.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

#include "wearcast/core/simd.hpp"

namespace wearcast::test {
namespace {

Communicator all_ranks = Communicator::self();

}  // namespace

void ScratchFolder::share_among(const Communicator& ranks) { all_ranks = ranks; }

ScratchFolder::ScratchFolder() {
  std::string name = (std::filesystem::temp_directory_path() / "wearcast-test-XXXXXX").string();
  if (all_ranks.is_root() && mkdtemp(name.data()) == nullptr) throw std::runtime_error("cannot make " + name);
  all_ranks.broadcast(name);
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  all_ranks.barrier();
  std::error_code ignored;
  if (all_ranks.is_root()) std::filesystem::remove_all(path_, ignored);
}

std::string ScratchFolder::write(const std::string& name, const std::string& content) const {
  all_ranks.barrier();
  if (all_ranks.is_root()) std::ofstream(path_ / name, std::ios::binary) << content;
  all_ranks.barrier();
  return (path_ / name).string();
}

void on_each_simd_target(const std::function<void(const std::string& target)>& test) {
  for (const std::string& target : simd_targets()) {
    use_simd_target(target);
    test(target);
  }
  use_simd_target(simd_targets().front());
}

Table table_of(std::vector<Column> columns, const Communicator& comm) {
  const Share share = Share::of(static_cast<std::int64_t>(columns.front().values.size()), comm);
  for (Column& column : columns) column.values = share_of(column.values, comm);
  return {.share = share, .columns = std::move(columns)};
}

Column number_column(const std::string& name, const std::vector<double>& values) {
  return {.name = name, .values = {values.begin(), values.end()}};
}

Column text_column(const std::string& name, const std::vector<std::string>& texts) {
  Column column{.name = name, .is_text = true};
  for (const std::string& text : texts) {
    column.values.push_back(text.empty() ? kMissing : static_cast<double>(column.levels.size()));
    if (!text.empty()) column.levels.push_back(text);
  }
  share_levels(Communicator::self(), column);
  return column;
}

}  // namespace wearcast::test
