#include "records/json_records.hpp"

#include <algorithm>

#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/io/cells.hpp"

namespace wearcast::stream {

JsonRecords::JsonRecords(const Schema& schema) : schema_(schema) {
  for (const Field& field : schema.fields()) {
    by_folded_name_.emplace(fold_name(field.name), by_name_.size());
    by_name_.emplace(field.name, by_name_.size());
  }
}

JsonRecords::Match JsonRecords::match(std::size_t position, JsonCursor& cursor) {
  if (position < names_.size() && matches_[position].is_plain && cursor.take_string_if(names_[position]))
    return matches_[position];
  const std::string_view name = cursor.take_string();
  if (position < names_.size() && names_[position] == name) return matches_[position];
  if (position == names_.size()) {
    names_.emplace_back();
    matches_.emplace_back();
  }
  // Not assigned in place, which would keep the room of the longest name ever seen.
  std::string(name).swap(names_[position]);
  const bool is_plain = std::ranges::none_of(
      name, [](unsigned char letter) { return letter == '"' || letter == '\\' || letter < ' '; });
  if (const auto exact = by_name_.find(names_[position]); exact != by_name_.end())
    return matches_[position] = {exact->second, true, is_plain};
  const auto alike = by_folded_name_.find(fold_name(name));
  return matches_[position] = {alike == by_folded_name_.end() ? std::nullopt : std::optional(alike->second),
                               false, is_plain};
}

void JsonRecords::read(std::string_view text, std::span<Cell> cells) {
  const std::vector<Field>& fields = schema_.fields();
  for (Cell& cell : cells) cell.present = false;
  is_exact_.assign(fields.size(), 0);
  JsonCursor cursor(text);
  cursor.expect('{');
  std::size_t members = 0;
  for (bool more = cursor.peek() != '}'; more; more = cursor.take(',')) {
    const auto [field, exact, is_plain] = match(members++, cursor);
    cursor.expect(':');
    if (!field || (is_exact_[*field] != 0 && !exact)) {
      cursor.skip_value(1);
      continue;
    }
    Cell& cell = cells[*field];
    const std::string& name = fields[*field].name;
    if (cell.present && (is_exact_[*field] != 0) == exact)
      throw input_error("The record has \"{}\" twice.", name);
    const char first = cursor.peek();
    if (first == '{' || first == '[')
      throw input_error("Column \"{}\" holds {}, and needs one value.", name,
                        first == '{' ? "an object" : "a list");
    is_exact_[*field] = exact ? 1 : 0;
    cell.present = true;
    cell.quoted = first == '"';
    cell.text = cell.quoted ? io::trim(cursor.take_string()) : cursor.take_word();
    cell.is_null = first == 'n' || first == 'N';
  }
  cursor.expect('}');
  cursor.expect_end();
  names_.resize(members);
  matches_.resize(members);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].required && !cells[i].present) refuse_without(fields[i]);
  }
}

void JsonRecords::refuse_without(const Field& field) const {
  std::vector<std::string> unused;
  for (std::size_t i = 0; i < names_.size(); ++i) {
    if (!matches_[i].field) unused.push_back(names_[i]);
  }
  const std::string hint = suggestion(unused, field.name) + field.advice_if_absent;
  throw input_error("The record has no \"{}\".{}", field.name,
                    hint.empty() ? " Write null for a reading that is missing." : hint);
}

}  // namespace wearcast::stream
