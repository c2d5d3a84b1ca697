#include "combine/keys.hpp"

#include <algorithm>
#include <cmath>

#include "combine/small_table.hpp"
#include "listing.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::io {
namespace {

constexpr std::string_view kKeyDigits = "0123456789";

bool is_whole_key(std::string_view text) { return !text.empty() && count_digits(text) == text.size(); }

std::string_view without_leading_zeros(std::string_view digits) {
  return digits.substr(std::min(digits.find_first_not_of('0'), digits.size() - 1));
}

/// t1 for T01, t_1 and "T 1". A mark between two numbers stays, as in 1_1, and so do the zeros of v1.05.
std::string form_of_name(std::string_view name) {
  std::string form;
  while (!name.empty()) {
    const std::size_t digits = count_digits(name);
    const std::size_t marks = std::min(name.find_first_not_of(" _-"), name.size());
    const std::size_t length = std::max({digits, marks, std::size_t{1}});
    if (digits > 0 && !form.ends_with('.') && !form.ends_with(',')) {
      form += without_leading_zeros(name.substr(0, digits));
    } else if (marks == 0 || form.empty() || marks == name.size()) {
      form += name.substr(0, length);
    } else if (kKeyDigits.find(form.back()) != std::string_view::npos &&
               count_digits(name.substr(marks)) > 0) {
      form += '_';
    }
    name.remove_prefix(length);
  }
  return form;
}

/// The only number in a form such as run1, or nothing.
std::string number_inside(std::string_view form) {
  const std::size_t first = form.find_first_of(kKeyDigits);
  if (first == std::string_view::npos || form.starts_with('-') || form.starts_with('\n')) return {};
  const std::size_t digits = count_digits(form.substr(first));
  if (digits == form.size() || form.find_first_of(kKeyDigits, first + digits) != std::string_view::npos ||
      (first > 0 && form[first - 1] == '.'))
    return {};
  return std::string(form.substr(first, digits));
}

/// Nothing if a key is missing. With four bytes a key, a string holds three without allocating.
template <class KeyOf>
std::optional<std::string> bytes_of_keys(std::size_t count, KeyOf key_of) {
  std::string bytes;
  for (std::size_t column = 0; column < count; ++column) {
    const double key = key_of(column);
    if (is_missing(key)) return std::nullopt;
    ByteWriter{bytes}(static_cast<std::uint32_t>(key));
  }
  return bytes;
}

template <class Spell>
std::string spell_keys(std::size_t count, Spell spell) {
  std::string text;
  for (std::size_t key = 0; key < count; ++key) {
    const std::string cell = spell(key);
    text += (key > 0 ? "/" : "") + (cell.empty() ? "(empty)" : printable(cell));
  }
  return text;
}

}  // namespace

KeyColumn::KeyColumn(const DataFiles& table, const std::string& name, std::string data_name,
                     const ReadOptions& options)
    : path_(table.first_path()), request_{std::move(data_name), ColumnKind::identifier} {
  for (const auto* texts : {&options.text, &options.trained.text})
    is_exact_ = is_exact_ || find_name(*texts, request_.name).has_value();
  if (is_exact_) {
    column_ = table.read({{name, ColumnKind::identifier}}).columns[0];
  } else {
    column_ = read_key_column(table, name);
  }
  // Times and fractions depend on how their file writes them.
  const auto is_fraction = [](double value) { return value > std::floor(value); };
  if (!is_exact_ && (column_.time || std::ranges::any_of(column_.values, is_fraction)))
    request_ = {.name = request_.name, .keep = {.long_digits = false}};

  keys_.assign(column_.values.size(), kMissing);
  for (std::size_t row = 0; row < keys_.size(); ++row) {
    if (is_missing(column_.values[row])) continue;
    const auto [entry, is_new] = by_form_.try_emplace(form_of(column_.spell(column_.values[row])),
                                                      static_cast<double>(by_form_.size()));
    keys_[row] = entry->second;
    const std::string number = is_new && !is_exact_ ? number_inside(entry->first) : "";
    if (number.empty()) continue;
    auto& [first, second] = by_number_.try_emplace(number, row, std::nullopt).first->second;
    if (first != row && !second) second = row;
  }
}

std::string KeyColumn::form_of(std::string_view text) const {
  text = trim(text);
  if (is_exact_) return std::string(text);
  // A table of labels often names each run by its file.
  while (text.find('.') != std::string_view::npos && is_data_file(text))
    text = text.substr(0, text.rfind('.'));
  if (is_whole_key(text)) return std::string(without_leading_zeros(text));
  for (const Decimal decimal : {Decimal::point, Decimal::comma}) {
    if (const Cell cell = parse_cell(text, decimal); cell.type == CellType::number)
      return Column().spell(cell.value);
  }
  if (const std::optional<Timestamp> stamp = parse_timestamp(text)) {
    if (const std::optional<double> seconds = stamp->in_any_order())
      return fmt::format("\n{} {}", static_cast<int>(stamp->clock), *seconds);
  }
  return form_of_name(fold_name(text));
}

double KeyColumn::find(std::string_view text) const {
  const std::string form = form_of(text);
  if (const auto same = by_form_.find(form); same != by_form_.end()) return same->second;
  if (is_exact_) return kMissing;
  if (!is_whole_key(form)) {
    const std::string number = number_inside(form);
    const auto plain = number.empty() ? by_form_.end() : by_form_.find(number);
    return plain == by_form_.end() ? kMissing : plain->second;
  }
  const auto holders = by_number_.find(form);
  if (holders == by_number_.end()) return kMissing;
  const auto [first, second] = holders->second;
  if (!second) return keys_[first];
  throw input_error("The data's {} {} could be {} or {} in {}. Spell the keys alike in both.", request_.name,
                    in_quotes(text), in_quotes(column_.spell(column_.values[first])),
                    in_quotes(column_.spell(column_.values[*second])), path_);
}

Buffer<double> KeyColumn::find_all(const Column& data) const {
  if (data.time && column_.time && data.time.clock != column_.time.clock)
    throw clocks_differ_error(path_, data.name);
  Buffer<double> keys = data.values;
  if (!data.is_text) {
    double value = kMissing;
    double key = kMissing;
    for (double& own : keys) {
      if (own != value) key = is_missing(own) ? kMissing : find(data.spell(own));
      value = std::exchange(own, key);
    }
    return keys;
  }
  std::vector<double> by_level;
  std::unordered_map<double, const std::string*> takers;
  for (const std::string& level : data.levels) {
    const double key = by_level.emplace_back(find(level));
    if (is_missing(key)) continue;
    const std::string& other = *takers.try_emplace(key, &level).first->second;
    if (&other == &level || form_of(other) == form_of(level)) continue;
    throw input_error(
        "The data's {} {} and {} would both take the same row of {}. Spell the keys alike in both.",
        data.name, in_quotes(other), in_quotes(level), path_);
  }
  recode(keys, by_level);
  return keys;
}

KeyedRows::KeyedRows(std::vector<KeyColumn> columns, std::size_t rows) : columns_(std::move(columns)) {
  first_rows_.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) {
    const auto key_of = [&](std::size_t column) { return columns_[column].key_of_row(row); };
    if (const auto bytes = bytes_of_keys(columns_.size(), key_of)) first_rows_.try_emplace(*bytes, row);
  }
}

template <class KeyOf>
std::optional<std::size_t> KeyedRows::look_up(KeyOf key_of) const {
  const std::optional<std::string> bytes = bytes_of_keys(columns_.size(), key_of);
  const auto found = bytes ? first_rows_.find(*bytes) : first_rows_.end();
  return found == first_rows_.end() ? std::nullopt : std::optional(found->second);
}

std::vector<ColumnRequest> KeyedRows::requests() const {
  std::vector<ColumnRequest> all(columns_.size());
  std::ranges::transform(columns_, all.begin(), &KeyColumn::request);
  return all;
}

std::optional<std::size_t> KeyedRows::first_like(std::size_t row) const {
  return look_up([&](std::size_t column) { return columns_[column].key_of_row(row); });
}

std::optional<std::size_t> KeyedRows::find(std::span<const std::string> texts) const {
  return look_up([&](std::size_t column) { return columns_[column].find(texts[column]); });
}

Buffer<double> KeyedRows::find_all(const Communicator& comm, const Table& data) const {
  std::vector<Buffer<double>> keys(columns_.size());
  for (std::size_t column = 0; column < keys.size(); ++column)
    comm.together([&] { keys[column] = columns_[column].find_all(data.columns[column]); });
  Buffer<double> rows(data.share.rows);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    if (row > 0 && std::ranges::all_of(keys, [&](const auto& own) { return own[row] == own[row - 1]; })) {
      rows[row] = rows[row - 1];
      continue;
    }
    const std::optional<std::size_t> found = look_up([&](std::size_t column) { return keys[column][row]; });
    rows[row] = found ? static_cast<double>(*found) : kMissing;
  }
  return rows;
}

std::string KeyedRows::title() const {
  return spell_keys(columns_.size(), [&](std::size_t key) { return columns_[key].request().name; });
}

std::string KeyedRows::spell(std::size_t row) const {
  return spell_keys(columns_.size(), [&](std::size_t key) {
    return columns_[key].column().spell(columns_[key].column().values[row]);
  });
}

std::string KeyedRows::spell_unmatched(const Communicator& comm, const Table& data,
                                       std::span<const double> rows) const {
  const auto add = [](std::vector<std::string>& texts, const std::string& text) {
    if (texts.size() <= kKeysNamed && std::ranges::count(texts, text) == 0) texts.push_back(text);
  };
  const auto keys = std::span(data.columns).first(columns_.size());
  std::vector<std::string> own;
  for (std::size_t row = 0; row < rows.size() && own.size() <= kKeysNamed; ++row) {
    const auto repeats = [&](const Column& key) { return key.values[row] == key.values[row - 1]; };
    if (!is_missing(rows[row]) || (row > 0 && std::ranges::all_of(keys, repeats))) continue;
    add(own,
        spell_keys(keys.size(), [&](std::size_t key) { return keys[key].spell(keys[key].values[row]); }));
  }
  std::vector<std::string> all;
  for (const std::string& text : comm.concatenate(own)) add(all, text);
  if (all.size() <= kKeysNamed) return list_names(all);
  return list_names(std::span(all).first(kKeysNamed)) + " and more";
}

}  // namespace wearcast::io
