#include "mat/outline.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <fstream>

#include "mat/variable_bytes.hpp"
#include "source.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// MATLAB's own limit for this format.
constexpr std::uint64_t kMostVariableBytes = std::uint64_t{1} << 31;
constexpr std::size_t kMostMatArrays = 2'000'000;
constexpr int kDeepestMatArray = 32;

/// The file is a tree of elements, each a type, a length and that many bytes, padded to a multiple of 8.
class MatOutliner {
 public:
  MatOutliner(const std::string& path, bool goes_inside)
      : path_(path), file_(path, std::ios::binary), goes_inside_(goes_inside) {}

  MatArray read_all() {
    const std::int64_t file_bytes = stamp_of(path_).bytes;
    std::array<char, kMatHeaderBytes> header{};
    require(file_.read(header.data(), header.size()).good());
    is_big_endian_ = header.back() == 'I';
    MatArray all{.kind = MAT_C_STRUCT, .rows = 1, .columns = 1};
    for (std::int64_t start = kMatHeaderBytes; start < file_bytes;) {
      std::array<char, 8> tag{};
      require(file_.seekg(start).read(tag.data(), tag.size()).good());
      const bool is_packed = word(tag.data()) == MAT_T_COMPRESSED;
      const std::int64_t length = word(&tag[4]);
      require(length <= file_bytes - start - 8);
      VariableBytes bytes(file_, is_packed ? start + 8 : start, static_cast<std::uint64_t>(length),
                          is_packed);
      bytes_ = &bytes;
      offset_ = value_bytes_ = 0;
      // Deflate packs no more than about 1,030 bytes into one.
      MatArray variable = take_array(static_cast<std::uint64_t>(is_packed ? 1040 * length : length + 8), 0);
      if (is_packed && !variable.name.empty())
        packed_.try_emplace(variable.name,
                            PackedVariable{start + 8, static_cast<std::uint64_t>(length), offset_});
      // The one without a name holds the insides of objects.
      if (!variable.name.empty()) all.children.push_back(std::move(variable));
      start += 8 + length;
    }
    return all;
  }
  /// After `read_all`.
  const PackedVariables& packed() const { return packed_; }

 private:
  struct Element {
    std::uint32_t type;
    std::uint64_t length;
    std::uint64_t end;
  };

  void require(bool holds) const {
    if (!holds) throw damaged_mat_error(path_);
  }
  void require_within(bool holds, const std::string& limit) const {
    if (holds) return;
    throw input_error(
        "{} has more than the limit of {}. Save the table's variables alone, with the option '-v7.3'.", path_,
        limit);
  }

  std::uint32_t word(const char* bytes) const {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes, sizeof value);
    return is_big_endian_ ? __builtin_bswap32(value) : value;
  }

  std::string take(std::uint64_t count) {
    std::string bytes(count, '\0');
    require(bytes_->read(offset_, bytes));
    offset_ += count;
    return bytes;
  }

  /// An element of up to 4 bytes has its length in the word of its type.
  Element take_tag(std::uint64_t end) {
    const std::uint64_t start = offset_;
    const std::uint32_t first = word(take(4).data());
    const bool is_small = first > 0xFFFF;
    const std::uint64_t length = is_small ? first >> 16 : word(take(4).data());
    require(offset_ + length <= end && (!is_small || length <= 4));
    return {first & 0xFFFF, length, start + 8 + (is_small ? 0 : (length + 7) / 8 * 8)};
  }

  /// For flags, sizes and names.
  std::string take_short(std::uint64_t end, std::uint64_t least_bytes = 0) {
    constexpr std::uint64_t kLongest = 2 << 20;
    const Element element = take_tag(end);
    require(element.length >= least_bytes && element.length <= kLongest);
    std::string bytes = take(element.length);
    offset_ = element.end;
    return bytes;
  }

  std::string name_in(std::string_view bytes) const {
    constexpr std::size_t kLongestName = 2048;
    const std::string_view name = bytes.substr(0, bytes.find('\0'));
    require(name.size() <= kLongestName);
    return std::string(name);
  }

  MatArray take_array(std::uint64_t outer_end, int depth) {
    const Element element = take_tag(outer_end);
    require(element.type == MAT_T_MATRIX);
    if (++arrays_ > kMostMatArrays) require_within(false, "2,000,000 variables, cells and fields");
    if (depth > kDeepestMatArray) require_within(false, "32 levels of structs and cells");
    if (element.length > kMostVariableBytes) require_within(false, "2 GB in a variable");
    MatArray array;
    if (element.length > 0) describe(array, element.end, depth);
    offset_ = element.end;
    return array;
  }

  void describe(MatArray& array, std::uint64_t end, int depth) {
    const std::uint32_t flags = word(take_short(end, 8).data());
    require((flags & 0xFF) <= MAT_C_OPAQUE);
    array.kind = static_cast<matio_classes>(flags & 0xFF);
    array.is_complex = (flags & MAT_F_COMPLEX) != 0;
    if (array.kind != MAT_C_OPAQUE) take_shape(array, end);
    array.name = name_in(take_short(end));
    if (array.kind == MAT_C_OPAQUE) take_short(end);
    if (array.kind == MAT_C_OPAQUE || array.kind == MAT_C_OBJECT) array.class_name = name_in(take_short(end));
    if (!goes_inside_) return;
    if (array.kind == MAT_C_CELL) return take_children(array, {""}, end, depth);
    if (array.kind == MAT_C_STRUCT) return take_children(array, take_field_names(end), end, depth);
    if (array.kind == MAT_C_FUNCTION) require(array.size() <= 1);
    if (array.size() == 0 || (!array.is_numeric() && array.kind != MAT_C_CHAR)) return;
    // Whole numbers are stored in the shortest type that holds them, and grow when they are read.
    value_bytes_ += std::min(array.size(), kMostVariableBytes + 1) *
                    (array.is_numeric() ? Mat_SizeOfClass(array.kind) : 2);
    if (value_bytes_ > kMostVariableBytes) require_within(false, "2 GB in a variable");
    const Element values = take_tag(end);
    require(values.type <= MAT_T_UTF32);
    if (array.is_numeric()) {
      require(values.length > 0 &&
              values.length == array.size() * Mat_SizeOf(static_cast<matio_types>(values.type)));
    } else {
      // MATLAB may store no bytes for a single space.
      require(values.length >= array.size() || array.size() == 1);
    }
  }

  void take_shape(MatArray& array, std::uint64_t end) {
    const std::string lengths = take_short(end, 8);
    array.rows = word(lengths.data());
    array.columns = 1;
    for (std::size_t axis = 1; axis < lengths.size() / 4; ++axis) {
      const std::uint32_t length = word(&lengths[4 * axis]);
      array.columns = std::min<std::size_t>(array.columns * length, UINT32_MAX);
      if (length != 1) array.dimensions = axis + 1;
    }
    require(array.rows <= INT32_MAX);
  }

  std::vector<std::string> take_field_names(std::uint64_t end) {
    const std::size_t width = word(take_short(end, 4).data());
    const std::string all = take_short(end);
    std::vector<std::string> names;
    for (std::size_t at = 0; width > 0 && at + width <= all.size(); at += width)
      names.push_back(name_in(std::string_view(all).substr(at, width)));
    return names;
  }

  void take_children(MatArray& array, const std::vector<std::string>& fields, std::uint64_t end, int depth) {
    for (std::size_t i = 0; i < array.size() && !fields.empty(); ++i) {
      for (const std::string& field : fields) {
        MatArray& child = array.children.emplace_back(take_array(end, depth + 1));
        child.name = i == 0 ? field : "";
      }
    }
  }

  const std::string& path_;
  std::ifstream file_;
  /// Whether it reads more of a variable than its name.
  bool goes_inside_;
  bool is_big_endian_ = false;
  PackedVariables packed_;
  std::size_t arrays_ = 0;
  // Of the current variable.
  VariableBytes* bytes_ = nullptr;
  std::uint64_t offset_ = 0;
  std::uint64_t value_bytes_ = 0;
};

}  // namespace

MatArray outline_mat(const std::string& path) { return MatOutliner(path, true).read_all(); }

PackedVariables find_packed_variables(const std::string& path) {
  MatOutliner outliner(path, false);
  outliner.read_all();
  return outliner.packed();
}

Error damaged_mat_error(const std::string& path) { return damaged_file_error(path, "a MATLAB file"); }

}  // namespace wearcast::io
