#pragma once

#include <filesystem>
#include <functional>
#include <string_view>

#include "wearcast/io/files.hpp"
#include "wearcast/table/table.hpp"

namespace wearcast::io {

/// A rank prepares about this much at a time.
inline constexpr std::size_t kPieceBytes = std::size_t{4} << 20;

/// Collective. Rank 0 takes each rank's bytes in turn. If `consume` throws an `Error`, every rank does.
void collect(const Communicator& comm, std::string_view bytes,
             const std::function<void(int rank, std::string_view bytes)>& consume);

// Collective. Only rank 0 has the file.
void write_csv(const Communicator& comm, const Table& table, PendingFile* file);
void write_hdf5(const Communicator& comm, const Table& table, PendingFile* file,
                const std::filesystem::path& target, std::span<const std::string> spelled_numbers);

}  // namespace wearcast::io
