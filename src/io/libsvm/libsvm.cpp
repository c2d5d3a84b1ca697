#include "libsvm/libsvm.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "text/line_reader.hpp"
#include "text/pieces.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cell_cursor.hpp"

namespace wearcast::io {
namespace {

std::string_view take_word(std::string_view& rest) {
  rest = trim(rest);
  const std::string_view word(rest.begin(), std::ranges::find_if(rest, is_blank));
  rest.remove_prefix(word.size());
  return word;
}

/// Calls `visit(index, value)` for each pair after the label. Returns the first word that is no pair.
template <class Visit>
std::string_view for_each_pair(std::string_view line, Visit visit) {
  line = line.substr(0, line.find('#'));
  take_word(line);
  for (std::string_view word = take_word(line); !word.empty(); word = take_word(line)) {
    if (word.starts_with("qid:")) continue;
    std::int64_t index = 0;
    const char* const end = word.data() + word.size();
    const auto [colon, problem] = std::from_chars(word.data(), end, index);
    if (problem != std::errc() || index < 0 || end - colon < 2 || *colon != ':') return word;
    visit(index, std::string_view(colon + 1, end));
  }
  return {};
}

bool is_number(std::string_view text) { return parse_cell(text, Decimal::point).type == CellType::number; }

/// The largest index, and whether any is 0.
void scan(const Source& source, const Piece& piece, std::array<std::int64_t, 2>& found) {
  LineReader reader(source.path, source.coding, piece.first_byte, source.dialect.first_byte);
  while (reader.offset() < piece.end_byte) {
    const auto line = reader.next();
    if (!line) break;
    for_each_pair(*line, [&](std::int64_t index, std::string_view /*value*/) {
      found = {std::max(found[0], index), index == 0 ? 1 : found[1]};
    });
  }
}

}  // namespace

bool looks_like_libsvm(std::span<const std::string_view> lines) {
  // By a majority, so that a damaged line is reported as such.
  std::ptrdiff_t lead = 0;
  for (std::string_view line : lines) {
    std::size_t pairs = 0;
    bool numbers = true;
    bool like_minutes = false;
    const bool whole = for_each_pair(line, [&](std::int64_t /*index*/, std::string_view value) {
                         ++pairs;
                         like_minutes = value.size() == 2 && count_digits(value) == 2;
                         numbers = numbers && is_number(value);
                       }).empty();
    // "1 8:30" says nothing.
    if (pairs == 1 && like_minutes) pairs = 0;
    lead += !whole || !numbers || !is_number(take_word(line)) ? -1 : pairs > 0 ? 1 : 0;
  }
  return lead > 0;
}

std::optional<LibsvmLayout> settle_libsvm(const Communicator& comm, std::span<Source> sources,
                                          const std::optional<LibsvmLayout>& known) {
  const auto first = std::ranges::find(sources, Format::libsvm, &Source::format);
  if (first == sources.end()) return std::nullopt;
  std::array<std::int64_t, 2> found{};
  comm.together([&] {
    for (const Piece& piece : own_pieces(comm, sources)) {
      if (sources[piece.file].format == Format::libsvm) scan(sources[piece.file], piece, found);
    }
  });
  comm.max(found);
  LibsvmLayout layout = known.value_or(LibsvmLayout{.base = 1 - found[1]});
  if (found[0] - layout.base >= kMostLibsvmFeatures) {
    throw input_error("{}{} has the index {}, and LIBSVM data may have at most {}.", first->path,
                      sources.size() > 1 ? " or another file" : "", found[0],
                      counted(kMostLibsvmFeatures, "feature"));
  }
  layout.width = std::max(layout.width, found[0] + 1 - layout.base);
  for (Source& source : sources) {
    if (source.format != Format::libsvm) continue;
    source.dialect.index_base = layout.base;
    for (std::int64_t feature = 1; feature <= layout.width; ++feature)
      source.names.push_back(fmt::format("V{}", feature));
    source.declared_text.resize(source.names.size());
  }
  return layout;
}

LibsvmParser::LibsvmParser(const Source& source, std::span<const Target> targets)
    : base_(source.dialect.index_base), targets_(targets), cells_(source.names.size()) {}

std::string LibsvmParser::parse(std::string_view line, std::size_t row) {
  std::ranges::fill(cells_, std::string_view());
  std::string problem;
  const std::string_view stray = for_each_pair(line, [&](std::int64_t index, std::string_view value) {
    if (index < base_) {
      problem = ": it has the index 0, but the model's training data counted from 1.";
    } else if (index - base_ + 1 >= std::ssize(cells_) ||
               !std::exchange(cells_[static_cast<std::size_t>(index - base_ + 1)], value).empty()) {
      problem = fmt::format(": the index {} is there twice.", index);
    }
  });
  if (!stray.empty())
    problem = fmt::format(": {} is not INDEX:VALUE, as the rest of this LIBSVM file is.", in_quotes(stray));
  cells_[0] = take_word(line);
  if (cells_[0].find_first_of(":#") != std::string_view::npos)
    problem = ": the line does not start with a label.";
  for (const auto& [position, builder] : targets_) {
    if (cells_[position].empty() && !builder->reads_text()) {
      builder->set_number(row, 0);
    } else {
      builder->set_cell(row, cells_[position].empty() ? "0" : cells_[position]);
    }
  }
  return problem;
}

}  // namespace wearcast::io
