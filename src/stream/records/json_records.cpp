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

const JsonRecords::Member& JsonRecords::take_name(std::size_t position, JsonCursor& cursor) {
  const bool is_new = position == members_.size();
  Member& member = is_new ? members_.emplace_back() : members_[position];
  if (member.is_plain && cursor.take_string_if(member.name)) return member;
  const std::string_view name = cursor.take_string();
  if (!is_new && member.name == name) return member;
  // Not assigned in place, which would keep the room of the longest name ever seen.
  std::string(name).swap(member.name);
  member.is_plain = std::ranges::none_of(
      name, [](unsigned char letter) { return letter == '"' || letter == '\\' || letter < ' '; });
  member.exact = by_name_.contains(member.name);
  const auto& fields = member.exact ? by_name_ : by_folded_name_;
  const auto found = fields.find(member.exact ? member.name : fold_name(name));
  member.field = found == fields.end() ? std::nullopt : std::optional(found->second);
  return member;
}

void JsonRecords::read(std::string_view text, RawRecord& raw) {
  raw.notation = {};
  const std::vector<Field>& fields = schema_.fields();
  for (Cell& cell : raw.cells) cell.present = false;
  is_exact_.assign(fields.size(), 0);
  JsonCursor cursor(text);
  cursor.expect('{');
  std::size_t members = 0;
  for (bool more = cursor.peek() != '}'; more; more = cursor.take(',')) {
    const auto& [spelling, field, exact, is_plain] = take_name(members++, cursor);
    cursor.expect(':');
    if (!field || (is_exact_[*field] != 0 && !exact)) {
      cursor.skip_value(1);
      continue;
    }
    Cell& cell = raw.cells[*field];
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
  members_.resize(members);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    if (fields[i].required && !raw.cells[i].present) refuse_without(fields[i]);
  }
}

void JsonRecords::refuse_without(const Field& field) const {
  std::vector<std::string> unused;
  for (const Member& member : members_) {
    if (!member.field) unused.push_back(member.name);
  }
  const std::string hint = suggestion(unused, field.name) + field.advice_if_absent;
  throw input_error("The record has no \"{}\".{}", field.name,
                    hint.empty() ? " Write null for a reading that is missing." : hint);
}

}  // namespace wearcast::stream
