#include "column_freeing.hpp"

#include <unordered_map>

namespace wearcast {

ColumnFreeing::ColumnFreeing(const FreeableRows& rows, const Examples& examples)
    : last_used_by_(examples.design.features.size() + 1) {
  const std::vector<Feature>& features = examples.design.features;
  std::unordered_map<const double*, std::size_t> last_user;
  for (std::size_t i = 0; i < features.size(); ++i)
    last_user[features[i].source.data()] = last_user[features[i].times.data()] = i;
  // These are needed throughout, and so come after all features.
  for (const std::span<const double> label : examples.labels) last_user[label.data()] = features.size();
  for (const OptionalColumn& column : {examples.weights, examples.design.offsets}) {
    if (column) last_user[column->data()] = features.size();
  }

  const auto assign = [&](Column& column) {
    if (const auto found = last_user.find(column.values.data()); found != last_user.end()) {
      last_used_by_[found->second].push_back(&column);
    } else {
      column.values = Buffer<double>();
    }
  };
  for (Column& column : rows.table.columns) assign(column);
  assign(rows.tools);
}

void ColumnFreeing::free_features_before(std::size_t position) {
  for (; freed_features_ < position; ++freed_features_) {
    for (Column* column : last_used_by_[freed_features_]) column->values = Buffer<double>();
  }
}

}  // namespace wearcast
