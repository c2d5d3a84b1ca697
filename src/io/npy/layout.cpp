#include "npy/layout.hpp"

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "source.hpp"
#include "text/line_reader.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/core/unicode.hpp"
#include "wearcast/io/recoder.hpp"

namespace wearcast::io {
namespace {

constexpr std::string_view kNpyKind = "a NumPy array";
constexpr std::size_t kLongestNpyHeader = std::size_t{1} << 20;

/// A Python literal. A dictionary's keys and values take turns in `items`.
struct Literal {
  std::string text;
  std::vector<Literal> items;
  bool is_list = false;

  const Literal* find(std::string_view key) const {
    for (std::size_t at = 0; at + 1 < items.size(); at += 2) {
      if (items[at].text == key) return &items[at + 1];
    }
    return nullptr;
  }
};

/// Removes one from the front of `text`.
std::optional<Literal> take_literal(std::string_view& text, int depth = 0) {
  constexpr int kDeepest = 16;
  const auto skip_gaps = [&] { text.remove_prefix(std::min(text.find_first_not_of(" \n,:"), text.size())); };
  skip_gaps();
  if (text.empty() || depth > kDeepest) return std::nullopt;
  Literal literal;
  const char first = text[0];
  if (const std::size_t bracket = std::string_view("([{").find(first); bracket != std::string_view::npos) {
    literal.is_list = true;
    text.remove_prefix(1);
    for (skip_gaps(); !text.starts_with(")]}"[bracket]); skip_gaps()) {
      std::optional<Literal> item = take_literal(text, depth + 1);
      if (!item) return std::nullopt;
      literal.items.push_back(*std::move(item));
    }
    text.remove_prefix(1);
    return literal;
  }
  const bool is_quoted = first == '\'' || first == '"';
  std::size_t end = is_quoted ? 1 : text.find_first_of(" \n,:)]}");
  for (; is_quoted && end < text.size() && text[end] != first; ++end) {
    if (text[end] == '\\' && end + 1 < text.size()) ++end;
    literal.text += text[end];
  }
  if (end == 0 || end >= text.size()) return std::nullopt;
  if (!is_quoted) literal.text = text.substr(0, end);
  text.remove_prefix(is_quoted ? end + 1 : end);
  return literal;
}

/// Reads the digits at its start. Python 2 wrote an L after them.
std::optional<std::size_t> leading_count(std::string_view text) {
  std::size_t count = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), count).ec != std::errc()) return std::nullopt;
  return count;
}

/// Turns the description of an array's items into columns, whose offsets count from an item's start.
class NpyFields {
 public:
  NpyFields(const std::string& path, const Literal& description) : path_(path) { add("", description); }

  std::vector<NpyColumn> columns;
  std::size_t item_bytes = 0;

 private:
  void add(const std::string& name, const Literal& description) {
    if (!description.is_list) return add_value(name, description.text);
    if (description.items.empty()) throw damaged_file_error(path_, kNpyKind);
    for (const Literal& field : description.items) {
      if (field.items.size() < 2) throw damaged_file_error(path_, kNpyKind);
      // A field with a title has that before its name.
      const std::string& own =
          field.items[0].items.empty() ? field.items[0].text : field.items[0].items.back().text;
      const std::string full = name.empty() ? own : fmt::format("{}.{}", name, own);
      const std::size_t count = field.items.size() > 2 ? count_values(field.items[2]) : 1;
      for (std::size_t i = 0; i < count; ++i)
        add(count > 1 ? fmt::format("{}_{}", full, i + 1) : full, field.items[1]);
    }
  }

  std::size_t count_values(const Literal& shape) const {
    std::size_t count = 1;
    for (const Literal& length : shape.items)
      count = std::min(count * std::min(leading_count(length.text).value_or(0), kMostColumns + 1),
                       kMostColumns + 1);
    if (count == 0) throw damaged_file_error(path_, kNpyKind);
    return count;
  }

  void add_value(const std::string& name, std::string_view text) {
    constexpr std::size_t kLongestName = 1000;
    if (text.starts_with("|O")) {
      throw input_error(
          "{} holds pickled Python objects, which are not run. Save an array of numbers, as from "
          "astype(float), or save the table with to_csv.",
          path_);
    }
    const std::size_t count = text.size() > 2 ? leading_count(text.substr(2)).value_or(0) : 0;
    if (count == 0 || name.size() > kLongestName) throw damaged_file_error(path_, kNpyKind);
    NpyType type{text[1], std::min(count, kLongestLine + 1) * (text[1] == 'U' ? 4 : 1), text[0] == '>'};
    if (const std::size_t bracket = text.find('['); bracket != std::string_view::npos)
      type.unit = text.substr(bracket + 1, text.size() - bracket - 2);
    // Raw bytes are the padding between aligned fields.
    if (type.kind != 'V') columns.push_back({name, type, static_cast<std::int64_t>(item_bytes)});
    item_bytes += type.bytes;
    check_column_count(path_, std::max(columns.size(), ++values_ / 2));
  }

  const std::string& path_;
  std::size_t values_ = 0;
};

/// Returns the header's dictionary, and sets `end` to where the values start.
Literal read_npy_header(const std::string& path, std::int64_t& end) {
  const std::unique_ptr<TextStream> file = open_text(path, {});
  const auto take = [&](std::size_t count) {
    std::string bytes(count, '\0');
    if (file->read(bytes) < count) throw damaged_file_error(path, kNpyKind);
    end += static_cast<std::int64_t>(count);
    return bytes;
  };
  const int version = static_cast<unsigned char>(take(8)[6]);
  if (version < 1 || version > 3)
    throw input_error("{} has version {} of NumPy's format, and wearcast reads 1 to 3.", path, version);
  std::uint32_t length = 0;
  const std::string length_bytes = take(version == 1 ? 2 : 4);
  std::memcpy(&length, length_bytes.data(), length_bytes.size());
  if (length > kLongestNpyHeader)
    throw input_error("{}: the header is longer than the limit of 1 MB. Save fewer fields.", path);
  const std::string raw = take(length);
  std::string recoded;
  std::string_view text = raw;
  if (version < 3 && !is_ascii(raw)) {
    Recoder("ISO-8859-1").convert(text, recoded);
    text = recoded;
  }
  return take_literal(text).value_or(Literal());
}

}  // namespace

NpyLayout::NpyLayout(const std::string& path) {
  const Literal header = read_npy_header(path, first_byte);
  const Literal* description = header.find("descr");
  const Literal* order = header.find("fortran_order");
  const Literal* shape = header.find("shape");
  if (description == nullptr || order == nullptr || shape == nullptr)
    throw damaged_file_error(path, kNpyKind);
  NpyFields fields(path, *description);
  std::vector<std::size_t> lengths;
  lengths.reserve(shape->items.size());
  for (const Literal& length : shape->items) lengths.push_back(leading_count(length.text).value_or(SIZE_MAX));
  if (lengths.empty() || lengths.size() > (description->is_list ? 1U : 2U)) {
    throw input_error("{} is an array of {}{}. Save a matrix, with a column for each signal.", path,
                      counted(std::ssize(lengths), "dimension"), description->is_list ? " with fields" : "");
  }
  const std::size_t width = lengths.size() == 2 ? lengths[1] : 1;
  if (width == 0 || fields.columns.empty()) throw input_error("{} has no columns.", path);
  check_column_count(path, width);
  const std::size_t row_bytes = width * fields.item_bytes;
  if (row_bytes > kLongestLine)
    throw input_error("{}: a row is longer than the limit of {} MB.", path, kLongestLine >> 20);
  const auto bytes = static_cast<std::size_t>(std::max<std::int64_t>(0, stamp_of(path).bytes - first_byte));
  if (lengths[0] > bytes / row_bytes) throw damaged_file_error(path, kNpyKind);
  if (bytes > lengths[0] * row_bytes) {
    throw input_error(
        "{} goes on after its array, as when numpy.save wrote to it several times. Save the arrays as one.",
        path);
  }

  rows = static_cast<std::int64_t>(lengths[0]);
  is_by_column = width > 1 && order->text == "True";
  stride = is_by_column ? fields.item_bytes : row_bytes;
  columns = std::move(fields.columns);
  for (NpyColumn& column : columns) column.offset += first_byte;
  const auto step = static_cast<std::int64_t>(fields.item_bytes) * (is_by_column ? rows : 1);
  while (columns.size() < width) columns.push_back({"", columns.back().type, columns.back().offset + step});
}

}  // namespace wearcast::io
