#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>

#include "io/cell_cursor.hpp"
#include "io/hdf5.hpp"
#include "io/readers.hpp"

namespace wearcast::io {
namespace {

constexpr std::size_t kSlabBytes = std::size_t{1} << 20;

template <class Visit>
void for_each_slab(FileRows rows, std::size_t value_bytes, Visit visit) {
  const std::size_t step = kSlabBytes / value_bytes + 1;
  for (std::size_t done = 0; done < rows.in_share.count; done += step) {
    visit(FileRows{rows.first + static_cast<std::int64_t>(done),
                   {rows.in_share.first + done, std::min(step, rows.in_share.count - done)}});
  }
}

/// As h5py writes NumPy's bool.
bool is_bool(const Hdf5Handle& type) {
  return H5Tget_class(*type) == H5T_ENUM && H5Tget_nmembers(*type) == 2 &&
         H5Tget_member_index(*type, "FALSE") == 0 && H5Tget_member_index(*type, "TRUE") == 1;
}

/// Moves rows of one data set into a column.
class DatasetReader {
 public:
  DatasetReader(const Hdf5Handle& file, const Source& source, const Target& target)
      : path_(source.path),
        name_(source.names[target.position]),
        builder_(*target.builder),
        dataset_(H5Dopen2(*file, dataset_name(name_).c_str(), H5P_DEFAULT)),
        type_(H5Dget_type(*dataset_)) {
    if (!type_) throw damaged_hdf5_error(path_);
  }

  void read(FileRows rows) {
    const H5T_class_t kind = H5Tget_class(*type_);
    if (kind == H5T_STRING) return H5Tis_variable_str(*type_) > 0 ? read_strings(rows) : read_padded(rows);
    if (kind != H5T_FLOAT && kind != H5T_INTEGER && !is_bool(type_)) {
      throw input_error(
          "{}, column \"{}\": its type is not numbers, booleans or strings. Save it as one of them.", path_,
          name_);
    }
    if (!builder_.reads_text()) {
      return builder_.set_numbers(
          rows.in_share, [&](std::span<double> values) { fetch(rows, H5T_NATIVE_DOUBLE, values.data()); });
    }
    // Each type is spelled as itself, so that a 64-bit integer keeps its digits and 0.1f gains none.
    if (kind == H5T_FLOAT && H5Tget_size(*type_) <= sizeof(float))
      return spell<float>(rows, H5T_NATIVE_FLOAT);
    if (kind == H5T_FLOAT) return spell<double>(rows, H5T_NATIVE_DOUBLE);
    if (H5Tget_sign(*type_) == H5T_SGN_NONE) return spell<std::uint64_t>(rows, H5T_NATIVE_UINT64);
    spell<std::int64_t>(rows, H5T_NATIVE_INT64);
  }

 private:
  void fetch(FileRows rows, hid_t memory_type, void* values) const {
    const auto first = static_cast<hsize_t>(rows.first);
    const hsize_t count = rows.in_share.count;
    const Hdf5Handle in_file(H5Dget_space(*dataset_));
    const Hdf5Handle in_memory(H5Screate_simple(1, &count, nullptr));
    if (H5Sselect_hyperslab(*in_file, H5S_SELECT_SET, &first, nullptr, &count, nullptr) < 0 ||
        H5Dread(*dataset_, memory_type, *in_memory, *in_file, H5P_DEFAULT, values) < 0) {
      throw read_failure();
    }
  }

  Error read_failure() const {
    const Hdf5Handle creation(H5Dget_create_plist(*dataset_));
    for (int position = 0; position < H5Pget_nfilters(*creation); ++position) {
      std::array<char, 64> name{};
      const H5Z_filter_t filter = H5Pget_filter2(*creation, static_cast<unsigned>(position), nullptr, nullptr,
                                                 nullptr, name.size() - 1, name.data(), nullptr);
      if (filter < 0 || H5Zfilter_avail(filter) > 0) continue;
      return input_error(
          "{}, column \"{}\": this HDF5 library lacks compression filter {} ({}). Save the file with gzip "
          "compression or none.",
          path_, name_, filter, in_quotes(name.data()));
    }
    return damaged_hdf5_error(path_);
  }

  template <class Number>
  void spell(FileRows rows, hid_t memory_type) {
    std::vector<Number> numbers;
    std::string spelling;
    for_each_slab(rows, sizeof(Number), [&](FileRows slab) {
      numbers.resize(slab.in_share.count);
      fetch(slab, memory_type, numbers.data());
      for (std::size_t row = 0; row < numbers.size(); ++row) {
        if (std::isinf(numbers[row])) builder_.refuse_infinity(slab.in_share.first + row);
        // Adding 0 turns -0 into 0.
        if (row == 0 || numbers[row] != numbers[row - 1]) spelling = fmt::format("{}", numbers[row] + 0);
        builder_.set_cell(slab.in_share.first + row, spelling, Decimal::point);
      }
    });
  }

  void read_padded(FileRows rows) {
    const std::size_t width = H5Tget_size(*type_);
    if (width == 0) throw damaged_hdf5_error(path_);
    std::string bytes;
    for_each_slab(rows, width, [&](FileRows slab) {
      bytes.resize(slab.in_share.count * width);
      fetch(slab, *type_, bytes.data());
      for (std::size_t row = 0; row < slab.in_share.count; ++row) {
        const std::string_view padded(&bytes[row * width], width);
        builder_.set_cell(slab.in_share.first + row, trim(padded.substr(0, padded.find('\0'))),
                          Decimal::point);
      }
    });
  }

  void read_strings(FileRows rows) {
    constexpr std::size_t kUsualBytes = 64;
    std::vector<char*> texts;
    for_each_slab(rows, kUsualBytes, [&](FileRows slab) {
      texts.assign(slab.in_share.count, nullptr);
      fetch(slab, *type_, texts.data());
      for (std::size_t row = 0; row < texts.size(); ++row) {
        builder_.set_cell(slab.in_share.first + row, trim(texts[row] == nullptr ? "" : texts[row]),
                          Decimal::point);
        H5free_memory(texts[row]);
      }
    });
  }

  const std::string& path_;
  const std::string& name_;
  ColumnBuilder& builder_;
  Hdf5Handle dataset_;
  Hdf5Handle type_;
};

}  // namespace

void read_hdf5_rows(const Source& source, FileRows rows, std::span<const Target> targets) {
  const Hdf5Handle file = open_hdf5(source.path);
  for (const Target& target : targets) DatasetReader(file, source, target).read(rows);
}

}  // namespace wearcast::io
