// HDF5 only lays the file out, and values of a fixed size are then written to their places directly: the
// library cannot close a file after a failed write, and crashes when the program ends.

#include <algorithm>
#include <string>
#include <vector>

#include "hdf5/format.hpp"
#include "hdf5/hdf5.hpp"
#include "output/on_root.hpp"

namespace wearcast::io {
namespace {

/// Texts are padded to the longest, so that each row has a known place. Past this, padding could make the
/// file any number of times too large.
constexpr std::size_t kLongestPadded = 64;
constexpr std::size_t kVariable = 0;

std::size_t value_bytes(const Column& column) {
  if (column.time) return column.spell(column.time.clock == Clock::time_of_day ? 99999 * 3600 : 0).size();
  if (!column.is_text) return sizeof(double);
  std::size_t longest = 1;
  for (const std::string& level : column.levels) longest = std::max(longest, level.size());
  return longest > kLongestPadded ? kVariable : longest;
}

Hdf5Handle value_type(const Column& column) {
  if (!column.is_text && !column.time) return Hdf5Handle(H5Tcopy(H5T_NATIVE_DOUBLE));
  Hdf5Handle type(H5Tcopy(H5T_C_S1));
  const std::size_t bytes = value_bytes(column);
  H5Tset_size(*type, bytes == kVariable ? H5T_VARIABLE : bytes);
  if (bytes != kVariable) H5Tset_strpad(*type, H5T_STR_NULLPAD);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  return type;
}

/// Collective. Writes zeros, to find a full disk or a limit on file size before the library does.
void check_free_space(const Communicator& comm, const TableOutput& output) {
  const Table& table = output.table;
  PendingFile* const file = output.file;
  std::size_t library_bytes =
      comm.is_root() ? 8192 + 2 * output.extraction.size() + (output.extraction.empty() ? 0 : 8192) : 0;
  std::int64_t row_bytes = 0;
  for (const Column& column : table.columns) {
    if (comm.is_root()) library_bytes += 1024 + 2 * column.name.size();
    const std::size_t width = value_bytes(column);
    row_bytes += static_cast<std::int64_t>(width);
    if (width != kVariable) continue;
    // The library's heaps may be half empty.
    if (comm.is_root()) library_bytes += std::size_t{128} << 10;
    for (const double value : column.values)
      library_bytes +=
          96 + (is_missing(value) ? 0 : 2 * column.levels[static_cast<std::size_t>(value)].size());
  }
  const auto total = static_cast<std::size_t>(comm.sum(static_cast<std::int64_t>(library_bytes)));
  on_root(comm, [&] {
    const std::string zeros(std::min(total, kPieceBytes), '\0');
    for (std::size_t done = 0; done < total; done += zeros.size())
      file->write_at(row_bytes * table.share.total_rows + static_cast<std::int64_t>(done), zeros);
  });
}

bool write_attribute(hid_t object, const char* name, int value) {
  const Hdf5Handle scalar(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute(H5Acreate2(object, name, H5T_STD_I32LE, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  return H5Awrite(*attribute, H5T_NATIVE_INT, &value) >= 0;
}

bool write_attribute(hid_t object, const char* name, const std::string& text) {
  const Hdf5Handle type(H5Tcopy(H5T_C_S1));
  H5Tset_size(*type, H5T_VARIABLE);
  H5Tset_cset(*type, H5T_CSET_UTF8);
  const Hdf5Handle scalar(H5Screate(H5S_SCALAR));
  const Hdf5Handle attribute(H5Acreate2(object, name, *type, *scalar, H5P_DEFAULT, H5P_DEFAULT));
  const char* const start = text.c_str();
  return H5Awrite(*attribute, *type, static_cast<const void*>(&start)) >= 0;
}

Hdf5Handle create_file(const std::string& path) {
  const Hdf5Handle access = hdf5_access();
  const Hdf5Handle creation(H5Pcreate(H5P_FILE_CREATE));
  H5Pset_link_creation_order(*creation, H5P_CRT_ORDER_TRACKED | H5P_CRT_ORDER_INDEXED);
  H5Pset_obj_track_times(*creation, false);
  return Hdf5Handle(H5Fcreate(path.c_str(), H5F_ACC_TRUNC, *creation, *access));
}

Hdf5Handle create_dataset(const Hdf5Handle& file, const Column& column, hsize_t rows) {
  const Hdf5Handle link(H5Pcreate(H5P_LINK_CREATE));
  H5Pset_char_encoding(*link, H5T_CSET_UTF8);
  const Hdf5Handle creation(H5Pcreate(H5P_DATASET_CREATE));
  H5Pset_obj_track_times(*creation, false);
  H5Pset_alloc_time(*creation, H5D_ALLOC_TIME_EARLY);
  if (value_bytes(column) != kVariable) H5Pset_fill_time(*creation, H5D_FILL_TIME_NEVER);
  const Hdf5Handle space(H5Screate_simple(1, &rows, nullptr));
  return Hdf5Handle(H5Dcreate2(*file, dataset_name(column.name).c_str(), *value_type(column), *space, *link,
                               *creation, H5P_DEFAULT));
}

/// `values` holds all ranks' rows.
bool write_strings(const Hdf5Handle& dataset, const Column& column, std::span<const double> values) {
  std::vector<const char*> texts(values.size());
  std::ranges::transform(values, texts.begin(), [&](double value) {
    return is_missing(value) ? "" : column.levels[static_cast<std::size_t>(value)].c_str();
  });
  return H5Dwrite(*dataset, *value_type(column), H5S_ALL, H5S_ALL, H5P_DEFAULT,
                  static_cast<const void*>(texts.data())) >= 0;
}

/// Collective. Writes the strings of variable length, and returns on rank 0 where the other columns' values
/// go.
std::vector<std::int64_t> lay_out(const Communicator& comm, const TableOutput& output) {
  const Table& table = output.table;
  check_free_space(comm, output);
  const std::int64_t rows = table.share.total_rows;
  Hdf5Handle hdf5 = comm.is_root() ? create_file(output.file->path().string()) : Hdf5Handle(H5I_INVALID_HID);
  on_root(comm, [&] {
    if (!write_attribute(*hdf5, kVersionAttribute, kFormatVersion) ||
        !write_attribute(*hdf5, kWriterAttribute, 1) ||
        (!output.extraction.empty() && !write_attribute(*hdf5, kExtractionAttribute, output.extraction)))
      throw run_error("Cannot write {}: HDF5 could not create it.", output.path);
  });
  std::vector<std::int64_t> offsets;
  for (const Column& column : table.columns) {
    const bool is_variable = value_bytes(column) == kVariable;
    const Share all{rows, 0, comm.is_root() ? static_cast<std::size_t>(rows) : 0};
    const Buffer<double> values =
        is_variable ? fetch_share(comm, column.values, table.share, all) : Buffer<double>();
    on_root(comm, [&] {
      const Hdf5Handle dataset = create_dataset(hdf5, column, static_cast<hsize_t>(rows));
      if (!dataset) {
        throw input_error("Cannot write {}: the column name \"{}\" is repeated, or not allowed in HDF5.",
                          output.path, column.name);
      }
      if ((is_variable && !write_strings(dataset, column, values)) ||
          (std::ranges::count(output.spelled_numbers, column.name) > 0 &&
           !write_attribute(*dataset, kSpelledNumbersAttribute, 1)))
        throw run_error("Cannot write {}: HDF5 could not store the column \"{}\".", output.path, column.name);
      offsets.push_back(static_cast<std::int64_t>(H5Dget_offset(*dataset)));
    });
  }
  on_root(comm, [&] {
    if (!hdf5.close()) throw run_error("Cannot write {}: HDF5 could not finish it.", output.path);
  });
  return offsets;
}

std::string_view encode(const Column& column, std::span<const double> values, std::size_t width,
                        std::string& scratch) {
  if (!column.is_text && !column.time)
    return {reinterpret_cast<const char*>(values.data()), values.size_bytes()};
  scratch.assign(values.size() * width, '\0');
  for (std::size_t row = 0; row < values.size(); ++row) {
    if (column.time) {
      column.spell(values[row]).copy(&scratch[row * width], width);
    } else if (!is_missing(values[row])) {
      column.levels[static_cast<std::size_t>(values[row])].copy(&scratch[row * width], width);
    }
  }
  return scratch;
}

}  // namespace

void write_hdf5(const Communicator& comm, const TableOutput& output) {
  const Table& table = output.table;
  const std::vector<std::int64_t> offsets = lay_out(comm, output);
  const std::vector<Share> shares = comm.all_gather(table.share);
  const std::size_t most_rows = std::ranges::max(shares, {}, &Share::rows).rows;
  std::string scratch;
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    const std::size_t width = value_bytes(column);
    if (width == kVariable) continue;
    const std::size_t piece_rows = kPieceBytes / width + 1;
    for (std::size_t done = 0; done < most_rows; done += piece_rows) {
      const auto rest = std::span(column.values).subspan(std::min(done, table.share.rows));
      const auto piece = rest.first(std::min(piece_rows, rest.size()));
      send_to_root(comm, encode(column, piece, width, scratch), [&](int rank, std::string_view bytes) {
        const auto row = static_cast<std::size_t>(shares[static_cast<std::size_t>(rank)].first_row) + done;
        output.file->write_at(offsets[index] + static_cast<std::int64_t>(row * width), bytes);
      });
    }
  }
}

}  // namespace wearcast::io
