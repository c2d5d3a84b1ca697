#include "records/table_builder.hpp"

#include <utility>

namespace wearcast::stream {

TableBuilder::TableBuilder(const Schema& schema) {
  for (std::size_t i = 0; i < schema.fields().size(); ++i) {
    const Field& field = schema.fields()[i];
    if (field.is_number || field.is_text)
      inputs_.push_back({i, {.name = field.name, .is_text = field.is_text}});
  }
}

void TableBuilder::add(const Reading& reading) {
  for (auto& [field, column, levels] : inputs_) {
    double value = reading.numbers[field];
    if (column.is_text && !reading.texts[field].empty()) {
      const auto [level, is_new] =
          levels.try_emplace(reading.texts[field], static_cast<double>(levels.size()));
      if (is_new) column.levels.push_back(level->first);
      value = level->second;
    }
    column.values.push_back(value);
  }
  ++size_;
}

Table TableBuilder::take() {
  Table table{.share = Share::of(static_cast<std::int64_t>(std::exchange(size_, 0)), 0, 1)};
  for (Input& input : inputs_) {
    table.columns.push_back(input.column);
    input.column.values.clear();
    input.column.levels.clear();
    input.levels.clear();
  }
  return table;
}

}  // namespace wearcast::stream
