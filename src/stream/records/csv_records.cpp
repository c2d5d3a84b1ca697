#include "records/csv_records.hpp"

#include <algorithm>
#include <utility>

#include "wearcast/core/error.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cell_converter.hpp"
#include "wearcast/io/cell_cursor.hpp"
#include "wearcast/io/units.hpp"

namespace wearcast::stream {
namespace {

std::vector<std::string> cells_of(std::string_view line, char separator) {
  std::vector<std::string> cells;
  for (io::CellCursor cursor(line, separator); !cursor.done();) cells.emplace_back(cursor.take());
  return cells;
}

/// The name that files give a column without a header.
std::string name_at(std::size_t position) { return fmt::format("V{}", position + 1); }

bool is_positional(const Field& field) {
  return !field.required || (field.name.size() > 1 && field.name[0] == 'V' &&
                             field.name.find_first_not_of("0123456789", 1) == std::string::npos);
}

/// The decimal mark of the first number that shows one. Columns of text, such as a tool 1.10, do not count.
io::Decimal decimal_of(std::string_view line, const CsvLayout& layout, const Schema& schema) {
  io::Decimal of_unused = io::Decimal::unsettled;
  if (line.find_first_of(".,") == std::string_view::npos) return of_unused;
  io::CellCursor cursor(line, layout.separator);
  for (const std::optional<std::size_t>& field : layout.fields) {
    const io::Decimal decimal = io::notation_of(cursor.take()).decimal;
    if (decimal == io::Decimal::unsettled) continue;
    if (!field && of_unused == io::Decimal::unsettled) of_unused = decimal;
    if (field && schema.holds_numbers(*field)) return decimal;
  }
  return of_unused;
}

}  // namespace

CsvRecords::CsvRecords(const Schema& schema, const ScoringOptions& options, const SavedReading& trained)
    : schema_(schema),
      given_columns_(options.columns.empty() ? options.reading.names : options.columns),
      given_separator_(options.reading.separator),
      trained_(trained) {
  if (const auto mark = options.reading.decimal_mark)
    given_decimal_ = mark == ',' ? io::Decimal::comma : io::Decimal::point;
  // With decimal commas, a line of semicolons has commas too.
  separators_ = given_separator_ ? std::string(1, *given_separator_) : ";\t|, ";
  if (!given_separator_ && trained.separator && separators_.find(*trained.separator) == std::string::npos)
    separators_.insert(0, 1, *trained.separator);
  CsvLayout given{given_columns_};
  match(given);
  if (!given.fault.empty()) throw input_error("[[columns]]: {}", given.fault);
}

void CsvRecords::resume(CsvLayout& layout) const {
  if (!given_columns_.empty() && given_columns_ != layout.columns) layout = {};
  layout.decimal = given_decimal_.value_or(layout.decimal);
  match(layout);
}

/// Sets the layout's `fields` and `fault` from its columns.
void CsvRecords::match(CsvLayout& layout) const {
  layout.fields.assign(layout.columns.size(), std::nullopt);
  layout.fault.clear();
  const NameIndex index(layout.columns);
  std::vector<std::size_t> uses(layout.columns.size());
  for (const std::string& name : layout.columns) ++uses[index.find_exact(name).value_or(0)];
  for (std::size_t i = 0; i < schema_.fields().size() && !layout.columns.empty() && layout.fault.empty();
       ++i) {
    const Field& field = schema_.fields()[i];
    const auto column = index.find(field.name);
    if (column) layout.fields[*column] = i;
    if (column && uses[*column] > 1) {
      layout.fault = fmt::format("The header has \"{}\" twice.", field.name);
    } else if (!column && (field.required || field.is_in_headers)) {
      layout.fault = fmt::format("The header has no column \"{}\".{}{}", field.name,
                                 suggestion(layout.columns, field.name), field.advice_if_absent);
    }
  }
}

void CsvRecords::begin_layout(std::vector<std::string> columns, char separator, CsvLayout& layout) const {
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (columns[i].empty()) columns[i] = name_at(i);
  }
  layout = {std::move(columns), separator,
            given_decimal_.value_or(separator == ',' ? io::Decimal::point : io::Decimal::unsettled)};
  match(layout);
}

bool CsvRecords::take_header(std::string_view line, CsvLayout& layout) const {
  const std::vector<Field>& fields = schema_.fields();
  const auto required = std::ranges::count_if(fields, &Field::required);
  std::ptrdiff_t most = 0;
  char best = 0;
  for (const char separator : separators_) {
    const NameIndex names(cells_of(line, separator));
    const auto named = std::ranges::count_if(
        fields, [&](const Field& field) { return field.required && names.find(field.name); });
    // Split at spaces, any sentence may name some fields, so then it must name all.
    const bool counts = separator != ' ' || named == required;
    if (counts && named > most) std::tie(most, best) = std::pair(named, separator);
  }
  if (most == 0 || 2 * most < required) return false;
  // A bad record whose text happens to be a column's name must not spoil those that follow.
  const auto is_number = [](const std::string& cell) {
    return io::parse_cell(cell, io::Decimal::unsettled).type == io::CellType::number;
  };
  if (!layout.columns.empty() && std::ranges::any_of(cells_of(line, best), is_number)) return false;
  // A header of one column has no separator to go by.
  if (line.find(best) == std::string_view::npos) best = given_separator_.value_or(';');
  begin_layout(cells_of(line, best), best, layout);
  layout.follows_header = true;
  return true;
}

bool CsvRecords::holds_units(std::string_view line, char separator, std::span<const Cell> cells) const {
  std::vector<std::string> split = cells_of(line, separator);
  if (!io::has_only_words(split) || io::extent(split) == 0) return false;
  // A dash says that a column has no unit.
  const std::size_t dashes = std::erase_if(split, io::is_dashes);
  if (split.empty()) return dashes > 1;
  if (!io::has_mostly_units(split) && trained_.header != Header::names_and_units) return false;
  // N may also be "no", A a category, and NA a gap.
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const std::string& text = cells[i].text;
    if (cells[i].present && schema_.holds_numbers(i) && !io::spells_missing(text) && !parse_timestamp(text) &&
        (schema_.fields()[i].is_measurement || io::without_brackets(text) != text ||
         (io::is_unit(text) && !io::find_truth_word(text))))
      return true;
  }
  return false;
}

/// For lines before the first header. Returns whether the line is a record.
bool CsvRecords::find_layout(std::string_view line, CsvLayout& layout) const {
  if (line.starts_with('#') && !take_header(line, layout)) return false;
  if (line.starts_with("sep=") || take_header(line, layout)) return false;
  const std::vector<std::string>& names = given_columns_.empty() ? trained_.names : given_columns_;
  const bool is_named = !names.empty();
  if (is_named || std::ranges::all_of(schema_.fields(), is_positional)) {
    for (const char separator : separators_) {
      const std::size_t count = cells_of(line, separator).size();
      if (is_named ? count != names.size() : count < 2) continue;
      CsvLayout found;
      begin_layout(is_named ? names : std::vector<std::string>(count), separator, found);
      if (!found.fault.empty()) continue;
      layout = std::move(found);
      return true;
    }
  }
  if (!given_columns_.empty())
    throw input_error("The line does not have the {} of [[columns]].",
                      counted(std::ssize(given_columns_), "cell"));
  std::vector<std::string> needed;
  for (const Field& field : schema_.fields()) {
    if (field.required) needed.push_back(field.name);
  }
  throw input_error(
      "The record is neither a JSON object nor a header with {}. For CSV without a header, add "
      "[[columns]].{}",
      list_names(needed), trained_.extraction.empty() ? "" : kAdviceOnRawSignals);
}

bool CsvRecords::read(std::string_view line, CsvLayout& layout, RawRecord& raw) const {
  const std::span<Cell> cells = raw.cells;
  if (line.find_first_not_of(" \t,;|") == std::string_view::npos) return false;
  if (layout.columns.empty() && !find_layout(line, layout)) return false;
  if (!layout.fault.empty()) throw input_error("{}", layout.fault);
  for (Cell& cell : cells) cell.present = cell.quoted = cell.is_null = false;
  io::CellCursor cursor(line, layout.separator);
  std::size_t count = 0;
  // Spreadsheets pad lines with empty cells.
  std::size_t filled = 0;
  bool repeats_header = true;
  const bool has_quotes = layout.separator == ',' && line.find('"') != std::string_view::npos;
  for (; !cursor.done(); ++count) {
    const std::string_view text = cursor.take();
    if (!text.empty()) filled = count + 1;
    if (count >= layout.fields.size()) continue;
    if (const auto field = layout.fields[count]) {
      cells[*field].present = true;
      cells[*field].text = text;
      cells[*field].quoted = has_quotes && text.find(',') != std::string_view::npos;
      repeats_header = repeats_header && text == layout.columns[count];
    }
  }
  if (cursor.quote_problem() != nullptr) throw input_error("In this line, {}.", cursor.quote_problem());
  // A header may end in a separator that the rows lack.
  const bool is_short =
      count < layout.columns.size() &&
      (layout.fields[count] || count + 1 < layout.columns.size() || layout.columns[count] != name_at(count));
  if (is_short || filled > layout.columns.size()) {
    throw input_error("The line has {}, and the header {}.",
                      counted(static_cast<std::int64_t>(count), "cell"), layout.columns.size());
  }
  const bool is_header = repeats_header && std::ranges::any_of(cells, &Cell::present);
  const bool follows_header = std::exchange(layout.follows_header, is_header);
  if (is_header || (follows_header && holds_units(line, layout.separator, cells))) return false;
  raw.notation = notation(line, layout, cells);
  return true;
}

/// How the line writes numbers. The first line that shows it settles the layout's decimal mark.
io::Notation CsvRecords::notation(std::string_view line, CsvLayout& layout,
                                  std::span<const Cell> cells) const {
  if (given_decimal_) return {layout.decimal, true};
  if (!trained_.decimal_mark && layout.decimal != io::Decimal::unsettled) return {layout.decimal};
  const std::optional<io::Notation> trained = io::trained_notation(trained_, layout.separator);
  if (layout.decimal == io::Decimal::unsettled) layout.decimal = decimal_of(line, layout, schema_);
  io::Decimal decimal = layout.decimal;
  // Between commas, only a number in quotes can have a decimal comma.
  for (std::size_t i = 0; i < cells.size() && trained && layout.separator == ','; ++i) {
    if (cells[i].quoted && schema_.holds_numbers(i)) decimal = trained->decimal;
  }
  const bool is_as_trained = trained && (decimal == io::Decimal::unsettled || decimal == trained->decimal);
  return is_as_trained ? *trained : io::Notation{decimal};
}

}  // namespace wearcast::stream
