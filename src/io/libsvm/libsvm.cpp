#include "libsvm/format.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <utility>

#include "dialect/sample.hpp"
#include "text/format.hpp"
#include "text/line_reader.hpp"
#include "text/row_index.hpp"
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

bool is_libsvm(FileStart& file) {
  if (text_sample(file) == nullptr || file.options.separator) return false;
  // By a majority, so that a damaged line is reported as such.
  std::ptrdiff_t lead = 0;
  for (const SampleLine& sampled : file.sample->lines) {
    std::string_view line = sampled.text;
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

Source inspect_libsvm(FileStart& file) {
  const SampleLine& first = file.sample->lines[0];
  return {.path = file.path,
          .names = {"label"},
          .dialect = {.separator = ' ', .first_byte = first.first_byte, .first_line = first.number},
          .coding = file.sample->coding};
}

void name_libsvm_features(const Communicator& comm, std::span<Source> sources, const ReadOptions& options,
                          SavedReading& reading) {
  const auto is_own = [](const Source& source) { return source.format->read == read_libsvm; };
  const auto first = std::ranges::find_if(sources, is_own);
  if (first == sources.end()) return;
  std::array<std::int64_t, 2> found{};
  comm.together([&] {
    for (const Piece& piece : own_pieces(comm, sources)) {
      if (is_own(sources[piece.file])) scan(sources[piece.file], piece, found);
    }
  });
  comm.max(found);
  LibsvmLayout& layout = reading.libsvm.emplace(options.libsvm.value_or(LibsvmLayout{.base = 1 - found[1]}));
  if (found[0] - layout.base >= kMostLibsvmFeatures) {
    throw input_error("{}{} has the index {}, and LIBSVM data may have at most {}.", first->path,
                      sources.size() > 1 ? " or another file" : "", found[0],
                      counted(kMostLibsvmFeatures, "feature"));
  }
  layout.width = std::max(layout.width, found[0] + 1 - layout.base);
  for (Source& source : sources) {
    if (!is_own(source)) continue;
    source.dialect.index_base = layout.base;
    source.description = fmt::format("LIBSVM, counted from {}", layout.base);
    for (std::int64_t feature = 1; feature <= layout.width; ++feature)
      source.names.push_back(fmt::format("V{}", feature));
  }
}

RowNotes read_libsvm(const RowRequest& request) {
  const std::int64_t base = request.source.dialect.index_base;
  // By column. Empty where the line has no value.
  std::vector<std::string_view> cells(request.source.names.size());
  return read_lines(request, [&](std::string_view line, std::size_t row) {
    std::ranges::fill(cells, std::string_view());
    std::string problem;
    const std::string_view stray = for_each_pair(line, [&](std::int64_t index, std::string_view value) {
      if (index < base) {
        problem = ": it has the index 0, but the model's training data counted from 1.";
      } else if (index - base + 1 >= std::ssize(cells) ||
                 !std::exchange(cells[static_cast<std::size_t>(index - base + 1)], value).empty()) {
        problem = fmt::format(": the index {} is there twice.", index);
      }
    });
    if (!stray.empty())
      problem = fmt::format(": {} is not INDEX:VALUE, as the rest of this LIBSVM file is.", in_quotes(stray));
    cells[0] = take_word(line);
    if (cells[0].find_first_of(":#") != std::string_view::npos)
      problem = ": the line does not start with a label.";
    for (const auto& [position, builder] : request.columns) {
      if (cells[position].empty() && !builder->reads_text()) {
        builder->set_number(row, 0);
      } else {
        builder->set_cell(row, cells[position].empty() ? "0" : cells[position]);
      }
    }
    return problem;
  });
}

}  // namespace wearcast::io
