#include <algorithm>
#include <array>
#include <list>
#include <map>

#include "hdf5/column.hpp"
#include "hdf5/format.hpp"

namespace wearcast::io {
namespace {

// Small enough to stay in the cache while its columns are picked out.
constexpr hsize_t kSlabBytes = hsize_t{256} << 10;

/// Reads rows of one data set once, for all the columns that lie in it.
class DatasetReader {
 public:
  DatasetReader(hid_t file, const Source& source, std::list<Hdf5ColumnReader>& columns)
      : source_(source),
        columns_(columns),
        dataset_(file, columns.front().column().place.dataset),
        type_(dataset_.type()),
        creation_(H5Dget_create_plist(*dataset_)),
        shape_(dataset_.shape()),
        axis_(columns.front().column().place.transposed ? 1 : 0) {
    if (!type_ || shape_.size() <= axis_ || shape_.size() > 2) throw damaged_hdf5_error(source.path);
  }

  void read(const RowRequest& rows) {
    if (columns_.front().column().content == Hdf5Content::pickled) return read_pickle(rows);
    if (read_straight(rows)) return;
    const hsize_t width = shape_.size() == 2 ? shape_[1 - axis_] : 1;
    const auto start = static_cast<hsize_t>(rows.first);
    const hsize_t end = start + rows.in_share.count;
    const hsize_t step = slab_rows(width);
    for (hsize_t first = start; first < end; first = (first / step + 1) * step) {
      std::vector<hsize_t> offset(shape_.size());
      std::vector<hsize_t> count = shape_;
      offset[axis_] = first;
      count[axis_] = std::min(end, (first / step + 1) * step) - first;
      Hdf5Values values(*type_, count);
      fetch(offset, count, *type_, values.data());
      for (Hdf5ColumnReader& column : columns_)
        column.take({values.data(), *type_, count[axis_], width, column.column().place},
                    rows.in_share.first + (first - start), width);
    }
  }

 private:
  /// Reads a plain column of numbers without a copy in between. Returns false for any other.
  bool read_straight(const RowRequest& rows) {
    const H5T_class_t kind = H5Tget_class(*type_);
    ColumnBuilder& builder = columns_.front().builder();
    if (shape_.size() > 1 || columns_.size() > 1 || (kind != H5T_FLOAT && kind != H5T_INTEGER) ||
        columns_.front().column().content != Hdf5Content::plain || builder.reads_text())
      return false;
    builder.set_numbers(rows.in_share, kind == H5T_INTEGER, [&](std::span<double> values) {
      fetch({static_cast<hsize_t>(rows.first)}, {values.size()}, H5T_NATIVE_DOUBLE, values.data());
    });
    return true;
  }

  /// Whole chunks, so that each is unpacked once.
  hsize_t slab_rows(hsize_t width) const {
    constexpr hsize_t kWidestRow = hsize_t{16} << 20;
    if (width > kWidestRow / std::max<hsize_t>(1, H5Tget_size(*type_)))
      throw input_error("{}: a row is longer than the limit of {} MB.", columns_.front().subject(),
                        kWidestRow >> 20);
    std::array<hsize_t, 2> chunk{1, 1};
    H5Pget_chunk(*creation_, 2, chunk.data());
    // Each column costs some calls for each slab.
    constexpr hsize_t kLeastRows = 128;
    const hsize_t row_bytes = std::max<hsize_t>(1, width * H5Tget_size(*type_));
    const hsize_t rows = std::max(kSlabBytes / row_bytes, std::min(kLeastRows, kWidestRow / row_bytes));
    return (rows / std::max<hsize_t>(1, chunk[axis_]) + 1) * std::max<hsize_t>(1, chunk[axis_]);
  }

  void fetch(const std::vector<hsize_t>& offset, const std::vector<hsize_t>& count, hid_t type,
             void* values) const {
    const Hdf5Handle in_memory(H5Screate_simple(static_cast<int>(count.size()), count.data(), nullptr));
    const Hdf5Handle in_file(H5Dget_space(*dataset_));
    if (H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, offset.data(), nullptr, count.data(), nullptr) < 0 ||
        H5Dread(*dataset_, type, *in_memory, *in_file, H5P_DEFAULT, values) < 0) {
      throw read_failure();
    }
  }

  void read_pickle(const RowRequest& rows) {
    if (shape_.size() != 1 || H5Tget_size(*Hdf5Handle(H5Tget_super(*type_))) != 1)
      throw damaged_hdf5_error(source_.path);
    Hdf5Values values(*type_, {1});
    fetch({0}, {1}, *type_, values.data());
    hvl_t bytes{};
    std::memcpy(&bytes, values.data(), sizeof bytes);
    const Pickle block = scan_pickle({static_cast<const char*>(bytes.p), bytes.len});
    for (Hdf5ColumnReader& column : columns_) column.take(block, rows);
  }

  Error read_failure() const {
    for (int position = 0; position < H5Pget_nfilters(*creation_); ++position) {
      std::array<char, 64> name{};
      const H5Z_filter_t filter = H5Pget_filter2(*creation_, static_cast<unsigned>(position), nullptr,
                                                 nullptr, nullptr, name.size() - 1, name.data(), nullptr);
      if (filter < 0 || H5Zfilter_avail(filter) > 0) continue;
      return input_error(
          "{}: this HDF5 library lacks compression filter {} ({}). Save the file with gzip (in pandas, "
          "complib=\"zlib\") or without compression.",
          columns_.front().subject(), filter, in_quotes(name.data()));
    }
    return damaged_hdf5_error(source_.path);
  }

  const Source& source_;
  std::list<Hdf5ColumnReader>& columns_;
  Hdf5Object dataset_;
  Hdf5Handle type_;
  Hdf5Handle creation_;
  std::vector<hsize_t> shape_;
  std::size_t axis_;
};

}  // namespace

RowNotes read_hdf5(const RowRequest& request) {
  const Source& source = request.source;
  const Hdf5Handle file = open_hdf5(source.path);
  const Hdf5Table table = open_tables(*file, source.path, source.datasets);
  if (table.columns.size() != source.names.size() || table.rows != source.rows)
    throw changed_file_error(source.path);
  std::map<std::string, std::list<Hdf5ColumnReader>> by_dataset;
  for (const auto& [position, builder] : request.columns) {
    const Hdf5Column& column = table.columns[position];
    by_dataset[column.place.dataset].emplace_back(
        *file, column, *builder, fmt::format("{}, column \"{}\"", source.path, source.names[position]));
  }
  for (auto& [dataset, columns] : by_dataset) DatasetReader(*file, source, columns).read(request);
  return {};
}

}  // namespace wearcast::io
