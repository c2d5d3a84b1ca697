// HDF5 only lays the file out, and the values are then written to their places directly: the library cannot
// close a file after a failed write, and crashes when the program ends.

#include <algorithm>
#include <string>
#include <vector>

#include "io/hdf5.hpp"
#include "io/writers.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::io {
namespace {

/// Texts are padded to the longest, so that each row has a known place.
std::size_t value_bytes(const Column& column) {
  if (!column.is_text) return sizeof(double);
  std::size_t longest = 1;
  for (const std::string& level : column.levels) longest = std::max(longest, level.size());
  return longest;
}

Hdf5Handle value_type(const Column& column) {
  Hdf5Handle type(H5Tcopy(column.is_text ? H5T_C_S1 : H5T_NATIVE_DOUBLE));
  if (column.is_text) {
    H5Tset_size(*type, value_bytes(column));
    H5Tset_strpad(*type, H5T_STR_NULLPAD);
    H5Tset_cset(*type, H5T_CSET_UTF8);
  }
  return type;
}

/// Meets a full disk or a limit on file size before the library does.
void probe_space(const Table& table, PendingFile& file) {
  std::size_t layout_bytes = 8192;
  std::int64_t row_bytes = 0;
  for (const Column& column : table.columns) {
    layout_bytes += 1024 + 2 * column.name.size();
    row_bytes += static_cast<std::int64_t>(value_bytes(column));
  }
  file.write_at(row_bytes * table.share.total_rows, std::string(layout_bytes, '\0'));
}

bool write_version(const Hdf5Handle& file) {
  const Hdf5Handle scalar(H5Screate(H5S_SCALAR));
  const Hdf5Handle version(
      H5Acreate2(*file, kVersionAttribute, H5T_STD_I32LE, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  return H5Awrite(*version, H5T_NATIVE_INT, &kFormatVersion) >= 0;
}

Hdf5Handle create_dataset(const Hdf5Handle& file, const Column& column, hsize_t rows) {
  const Hdf5Handle link(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_char_encoding(*link, H5T_CSET_UTF8);
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(*creation, false);
  H5Pset_alloc_time(*creation, H5D_ALLOC_TIME_EARLY);
  H5Pset_fill_time(*creation, H5D_FILL_TIME_NEVER);
  const Hdf5Handle space(H5Screate_simple(1, &rows, nullptr));
  return Hdf5Handle(H5Dcreate2(*file, dataset_name(column.name).c_str(), *value_type(column), *space, *link,
                               *creation, H5P_DEFAULT));
}

/// Returns where each column's values go.
std::vector<std::int64_t> lay_out(const Table& table, const std::string& path, const std::string& target) {
  const Hdf5Handle access = hdf5_access();
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_link_creation_order(*creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_obj_track_times(*creation, false);
  Hdf5Handle file(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation, *access));
  if (!write_version(file)) throw run_error("Cannot write {}: HDF5 could not create it.", target);

  std::vector<std::int64_t> offsets;
  for (const Column& column : table.columns) {
    const Hdf5Handle dataset = create_dataset(file, column, static_cast<hsize_t>(table.share.total_rows));
    if (!dataset) {
      throw input_error("Cannot write {}: the column name \"{}\" is repeated, or not allowed in HDF5.",
                        target, column.name);
    }
    offsets.push_back(static_cast<std::int64_t>(H5Dget_offset(*dataset)));
  }
  if (!file.close()) throw run_error("Cannot write {}: HDF5 could not finish it.", target);
  return offsets;
}

std::string_view encode(const Column& column, std::span<const double> values, std::size_t width,
                        std::string& scratch) {
  if (!column.is_text) return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
  scratch.assign(values.size() * width, '\0');
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (is_missing(values[row])) continue;
    column.levels[static_cast<std::size_t>(values[row])].copy(&scratch[row * width], width);
  }
  return scratch;
}

}  // namespace

void write_hdf5(const Communicator& comm, const Table& table, PendingFile* file,
                const std::filesystem::path& target) {
  std::vector<std::int64_t> offsets;
  comm.together([&] {
    if (!comm.is_root()) return;
    probe_space(table, *file);
    offsets = lay_out(table, file->path().string(), target.string());
  });

  const std::vector<Share> shares = comm.all_gather(table.share);
  const std::size_t most_rows = std::ranges::max(shares, {}, &Share::rows).rows;
  std::string scratch;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    const std::size_t width = value_bytes(column);
    const std::size_t piece_rows = kPieceBytes / width + 1;
    for (std::size_t done = 0; done < most_rows; done += piece_rows) {
      const auto rest = std::span(column.values).subspan(std::min(done, table.share.rows));
      const auto piece = rest.first(std::min(piece_rows, rest.size()));
      collect(comm, encode(column, piece, width, scratch), [&](int rank, std::string_view bytes) {
        const auto row = static_cast<std::size_t>(shares[static_cast<std::size_t>(rank)].first_row) + done;
        file->write_at(offsets[index] + static_cast<std::int64_t>(row * width), bytes);
      });
    }
  }
}

}  // namespace wearcast::io
