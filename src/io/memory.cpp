#include "memory.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "column_view.hpp"
#include "formats.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

constexpr std::array kTypeNames{"numbers", "strings"};

std::int64_t length_of(const MemoryColumn& column) {
  return std::visit([](const auto& values) { return std::ssize(values); }, column.values);
}

/// A position in `kTypeNames`.
std::size_t type_of(const MemoryColumn& column) {
  const auto* view = std::get_if<ColumnView>(&column.values);
  return view == nullptr ? column.values.index() : view->has_numbers() ? 0 : 1;
}

/// Collective. Checks this rank's columns against those of the first rank that has any, and returns their
/// names. A rank without columns gets empty ones.
std::vector<std::string> agree_on_columns(const Communicator& comm, std::vector<MemoryColumn>& columns) {
  const std::vector<std::size_t> counts = comm.all_gather(columns.size());
  const auto first =
      std::ranges::find_if(counts, [](std::size_t count) { return count > 0; }) - counts.begin();
  if (first == comm.size()) throw input_error("The data has no columns.");
  std::vector<std::string> names;
  std::vector<std::size_t> types;
  for (std::size_t i = 0; i < columns.size() && comm.rank() == first; ++i) {
    names.push_back(columns[i].name);
    types.push_back(type_of(columns[i]));
  }
  names = comm.concatenate(names);
  types = comm.concatenate(types);
  for (std::size_t i = 0, absent = columns.empty() ? names.size() : 0; i < absent; ++i) {
    columns.push_back({names[i]});
    if (types[i] != columns[i].values.index()) columns[i].values = std::vector<std::string>();
  }
  comm.together([&] {
    constexpr const char* kAdvice = "Give every rank the same columns in the same order";
    if (columns.size() != names.size()) {
      throw input_error("The data has {} on rank {}, but {} on rank {}. {}.",
                        counted(std::ssize(columns), "column"), comm.rank(), names.size(), first, kAdvice);
    }
    for (std::size_t i = 0; i < names.size(); ++i) {
      const MemoryColumn& column = columns[i];
      if (column.name != names[i] || type_of(column) != types[i]) {
        throw input_error("Column {} of the data is {} ({}) on rank {}, but {} ({}) on rank {}. {}.", i + 1,
                          in_quotes(column.name), kTypeNames[type_of(column)], comm.rank(),
                          in_quotes(names[i]), kTypeNames[types[i]], first, kAdvice);
      }
      if (length_of(column) == length_of(columns[0])) continue;
      throw input_error("In the data{}, column {} has {}, but {} has {}. Give all columns the same length.",
                        comm.size() > 1 ? fmt::format(" on rank {}", comm.rank()) : "", in_quotes(names[i]),
                        counted(length_of(column), "row"), in_quotes(names[0]),
                        counted(length_of(columns[0]), "row"));
    }
  });
  return names;
}

/// Collective. 1 for each column that has levels, unless any rank wants its type inferred.
std::vector<std::uint8_t> declared_text(const Communicator& comm, std::span<const MemoryColumn> columns) {
  enum : std::int64_t { kNoLevels, kText, kInferred };
  std::vector<std::int64_t> kinds(columns.size());
  std::ranges::transform(columns, kinds.begin(), [](const MemoryColumn& column) {
    const auto* view = std::get_if<ColumnView>(&column.values);
    return view == nullptr || !view->levels ? kNoLevels : view->infers_type ? kInferred : kText;
  });
  comm.max(kinds);
  std::vector<std::uint8_t> is_text(kinds.size());
  std::ranges::transform(kinds, is_text.begin(), [](std::int64_t kind) { return kind == kText; });
  return is_text;
}

/// Collective. Sends the values from `cuts[r]` up to `cuts[r + 1]` to rank r, and keeps those that arrive.
template <class Value>
void redistribute(const Communicator& comm, std::span<const std::size_t> cuts, std::vector<Value>& values) {
  std::vector<std::span<const Value>> parts(cuts.size() - 1);
  for (std::size_t rank = 0; rank < parts.size(); ++rank)
    parts[rank] = std::span(values).first(cuts[rank + 1]).subspan(cuts[rank]);
  std::vector<Value> received;
  comm.exchange(parts, received);
  values = std::move(received);
}

/// Collective. Strings travel as their lengths and their joined bytes.
void redistribute(const Communicator& comm, std::span<const std::size_t> cuts,
                  std::vector<std::string>& texts) {
  std::vector<std::size_t> lengths;
  std::vector<char> bytes;
  std::vector<std::size_t> byte_cuts;
  for (const std::size_t cut : cuts) {
    while (lengths.size() < cut) {
      const std::string& text = texts[lengths.size()];
      bytes.insert(bytes.end(), text.begin(), text.end());
      lengths.push_back(text.size());
    }
    byte_cuts.push_back(bytes.size());
  }
  texts.clear();
  redistribute(comm, cuts, lengths);
  redistribute(comm, byte_cuts, bytes);
  std::string_view rest(bytes.data(), bytes.size());
  for (const std::size_t length : lengths) {
    texts.emplace_back(rest.substr(0, length));
    rest.remove_prefix(length);
  }
}

void set_rows(std::span<const std::string> texts, std::size_t row, Notation notation,
              ColumnBuilder& builder) {
  for (const std::string& text : texts) builder.set_cell(row++, trim(text), notation);
}

/// Numbers are spelled wherever the CSV reader would pass on their text, so both give the same column.
void set_rows(std::span<const double> numbers, std::size_t row, Notation /*of_strings*/,
              ColumnBuilder& builder) {
  const bool needs_text = builder.reads_text() || builder.keeps_spellings();
  const Column plain;
  for (const double number : numbers) {
    if (needs_text || !std::isfinite(number)) {
      builder.set_cell(row++, plain.spell(number));
    } else {
      builder.set_number(row++, number);
    }
  }
}

/// The source holds exactly this rank's share. Only a lone rank asks for a part of that.
RowNotes read_memory(const RowRequest& request) {
  const std::vector<MemoryColumn>& columns = request.source.memory->columns;
  const auto [first_row, count] = request.in_share;
  const bool is_part = static_cast<std::int64_t>(count) < length_of(columns[0]);
  const std::size_t start = is_part ? static_cast<std::size_t>(request.first) : 0;
  // The columns may be those of a matrix that is stored by row, so a block of all must fit the cache.
  const std::size_t block_rows = std::max<std::size_t>(256, (1 << 15) / columns.size());
  for (std::size_t done = 0; done < count; done += block_rows) {
    const std::size_t rows = std::min(block_rows, count - done);
    for (const WantedColumn& column : request.columns) {
      std::visit(
          [&, row = first_row + done]<class Values>(const Values& values) {
            if constexpr (std::is_same_v<Values, ColumnView>) {
              set_cells(values.slice(start + done, rows), row, *column.builder);
            } else {
              set_rows(std::span(values).subspan(start + done, rows), row, request.source.dialect.notation,
                       *column.builder);
            }
          },
          columns[column.position].values);
    }
  }
  return {};
}

constexpr Format kMemory{.read = read_memory};

}  // namespace

Source share_memory(const Communicator& comm, MemoryTable own_rows, const ReadOptions& options) {
  Source source{.path = own_rows.name,
                .format = &kMemory,
                .names = agree_on_columns(comm, own_rows.columns),
                .description = "columns in memory",
                .extraction = own_rows.extraction};
  source.declared_text = declared_text(comm, own_rows.columns);
  check_column_count(source.path, source.names.size());
  std::set<std::string_view> taken;
  for (const std::string& name : source.names) {
    if (!trim(name).empty() && !taken.insert(trim(name)).second)
      throw input_error("The data has more than one column {}. Give each its own name.", in_quotes(name));
  }
  clean_names(source);
  // What was computed from raw files has points, whatever mark those and the joined tables have.
  if (options.decimal_mark && own_rows.raw_files.empty())
    source.dialect.notation = notation_with(*options.decimal_mark, true);

  const Share held = Share::holding(static_cast<std::size_t>(length_of(own_rows.columns[0])), comm);
  source.rows = held.total_rows;
  if (comm.sum(std::int64_t{held.rows != Share::of(source.rows, comm).rows}) > 0) {
    std::vector<std::size_t> cuts{0};
    for (int rank = 0; rank < comm.size(); ++rank) {
      const std::int64_t end = Share::of(source.rows, rank, comm.size()).end_row();
      cuts.push_back(
          static_cast<std::size_t>(std::clamp(end, held.first_row, held.end_row()) - held.first_row));
    }
    for (MemoryColumn& column : own_rows.columns) {
      if (const auto* view = std::get_if<ColumnView>(&column.values)) column.values = copy_of(*view);
      if (auto* numbers = std::get_if<std::vector<double>>(&column.values)) {
        redistribute(comm, cuts, *numbers);
      } else {
        redistribute(comm, cuts, std::get<std::vector<std::string>>(column.values));
      }
    }
  }
  source.memory = std::make_shared<const MemoryTable>(std::move(own_rows));
  return source;
}

}  // namespace wearcast::io
