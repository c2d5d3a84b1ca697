#include "wearcast/io/write.hpp"

#include <optional>

#include "extraction_record.hpp"
#include "formats.hpp"
#include "output/on_root.hpp"

namespace wearcast {
namespace {

/// Collective. Opens `file` on rank 0, and returns its format.
const io::Format& start_file(const Communicator& comm, const std::filesystem::path& path,
                             std::optional<PendingFile>& file) {
  const io::Format* format = io::format_by_extension(path, &io::Format::output_extensions);
  if (format == nullptr) {
    throw input_error("Cannot tell the format of {}. End its name with {}.", path.string(),
                      io::list_extensions(&io::Format::output_extensions, 1));
  }
  io::check_available(*format, path.string());
  io::on_root(comm, [&] { file.emplace(path); });
  return *format;
}

}  // namespace

void io::send_to_root(const Communicator& comm, std::string_view bytes,
                      const std::function<void(int rank, std::string_view bytes)>& consume) {
  comm.together([&] {
    if (!comm.is_root()) return comm.send(0, bytes);
    int rank = 0;
    try {
      consume(rank, bytes);
      while (++rank < comm.size()) consume(rank, comm.receive(rank).bytes);
    } catch (const Error&) {
      // The later ranks are still waiting to send.
      while (++rank < comm.size()) comm.receive(rank);
      throw;
    }
  });
}

void check_table_path(const Communicator& comm, const std::filesystem::path& path) {
  std::optional<PendingFile> trial;
  start_file(comm, path, trial);
}

void write_table(const Communicator& comm, const Table& table, const std::filesystem::path& path,
                 const TableNotes& notes) {
  std::optional<PendingFile> file;
  const io::Format& format = start_file(comm, path, file);
  format.write(comm,
               {table, path.string(), file ? &*file : nullptr, notes.spelled_numbers, notes.extraction});
  comm.together([&] {
    if (!file) return;
    std::optional<PendingFile> record;
    if (!notes.extraction.empty() && !format.holds_record)
      record.emplace(io::record_path(path)).append(notes.extraction);
    // The old table's record goes first, so that it never stands beside the new table.
    std::error_code ignored;
    std::filesystem::remove(io::record_path(path), ignored);
    file->commit();
    if (record) record->commit();
  });
}

}  // namespace wearcast
