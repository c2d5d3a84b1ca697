#include "cut_table.hpp"

#include <algorithm>
#include <set>

#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::extraction {
namespace {

class TableBuilder {
 public:
  TableBuilder(const Plan& plan, std::span<const CutRow> rows)
      : plan_(plan),
        columns_(plan.columns),
        rows_(rows),
        features_(WaveformAnalyzer(plan.options.spectrum).names()) {
    result_.options = plan.options;
    result_.options.by = result_.options.keep = result_.options.signals = {};
    result_.options.time = columns_.time ? columns_.name(*columns_.time) : "";
  }

  CutTable build() && {
    for (const PathField& field : plan_.fields)
      add(field.name, [&](const CutRow& row) { return field.cells[row.file]; });
    for (std::size_t i = 0; i < columns_.by.size(); ++i) result_.options.by.push_back(add_listed(i));
    if (plan_.options.window > 0)
      add(kWindowColumn, [](const CutRow& row) { return static_cast<double>(row.window); });
    add_copied();
    add_signals();
    return std::move(result_);
  }

 private:
  template <class ValueOf>
  const std::string& add(const std::string& name, ValueOf value_of) {
    if (!names_.insert(name).second) {
      throw input_error(
          "The table would have two columns \"{}\". Rename it in {} or in [[path]]. [[file-column]] gives "
          "the "
          "column of the files' names another name.",
          name, plan_.files[0]);
    }
    std::vector<std::invoke_result_t<ValueOf, CutRow>> values(rows_.size());
    std::ranges::transform(rows_, values.begin(), value_of);
    result_.table.columns.push_back({name, std::move(values)});
    return name;
  }

  const std::string& add_listed(std::size_t i) {
    const std::size_t column = listed_[i];
    if (columns_.is_text(column) || columns_.time_formats[column])
      return add(columns_.name(column), [&](const CutRow& row) { return spell_value(columns_, row, i); });
    return add(columns_.name(column), [&](const CutRow& row) { return row.numbers[i]; });
  }

  bool any_row(auto holds) const { return std::ranges::any_of(rows_, holds); }

  void add_copied() {
    std::vector<std::string> left_out;
    for (std::size_t i = columns_.by.size(); i < listed_.size(); ++i) {
      const bool is_wanted = i < columns_.by.size() + columns_.kept;
      const bool is_time = listed_[i] == columns_.time;
      // If every cut starts at 0, the time tells nothing.
      const bool is_useful = is_time ? plan_.options.window > 0 || any_row([&](const CutRow& row) {
                                         return row.numbers[i] != rows_[0].numbers[i];
                                       })
                                     : !any_row([&](const CutRow& row) { return row.varies[i] != 0; });
      if (is_wanted || is_useful) {
        result_.options.keep.push_back(add_listed(i));
      } else if (!is_time) {
        left_out.push_back(columns_.name(listed_[i]));
      }
    }
    if (left_out.empty()) return;
    result_.remarks.push_back(
        message("Left out the columns of text or times that change within a cut: {}. To keep a column's "
                "first value in each cut, name it with [[keep]].",
                list_names(left_out)));
  }

  auto feature(std::size_t signal, std::size_t position) const {
    return [at = signal * features_.size() + position](const CutRow& row) { return row.features[at]; };
  }

  auto first_value(std::size_t signal) const {
    return [at = listed_.size() + signal](const CutRow& row) { return row.numbers[at]; };
  }

  /// Such as the feed, or a label that is repeated in every row. It goes by the whole cuts and not their
  /// steady parts, since a model will copy the first value from raw files.
  bool is_setting(std::size_t signal) const {
    const auto value = first_value(signal);
    const auto first = std::ranges::find_if_not(rows_, is_missing, value);
    return !any_row([&](const CutRow& row) { return row.varies[listed_.size() + signal] != 0; }) &&
           any_row([&](const CutRow& row) { return !is_missing(value(row)) && value(row) != value(*first); });
  }

  void add_signals() {
    std::vector<std::size_t> signals;
    std::vector<std::string> settings;
    std::vector<std::string> left_out = columns_.row_numbers;
    for (std::size_t signal = 0; signal < columns_.signals.size(); ++signal) {
      const std::string& name = columns_.name(columns_.signals[signal]);
      if (columns_.are_signals_guessed && is_setting(signal)) {
        settings.push_back(add(name, first_value(signal)));
      } else if (columns_.are_signals_guessed &&
                 std::ranges::all_of(rows_, is_missing, first_value(signal))) {
        left_out.push_back(name);
      } else {
        signals.push_back(signal);
      }
    }
    if (!left_out.empty())
      result_.remarks.push_back(fmt::format(
          "Left out the columns that count the rows or have no numbers: {}.", list_names(left_out)));
    if (signals.empty()) {
      throw input_error(
          "No column of {} changes within a cut, so there is no signal. If each row is a cut already, train "
          "on it as it is.",
          plan_.files[0]);
    }
    for (const std::size_t signal : signals) {
      const std::string& name = result_.options.signals.emplace_back(columns_.name(columns_.signals[signal]));
      for (std::size_t i = 0; i < features_.size(); ++i) add(name + '_' + features_[i], feature(signal, i));
    }
    if (settings.empty()) return;
    result_.options.keep.insert(result_.options.keep.end(), settings.begin(), settings.end());
    result_.remarks.push_back(
        fmt::format("Copied the columns that are constant within each cut: {}.", list_names(settings)));
  }

  const Plan& plan_;
  const RawColumns& columns_;
  std::span<const CutRow> rows_;
  std::vector<std::string> features_;
  std::vector<std::size_t> listed_ = listed_columns(columns_);
  std::set<std::string> names_;
  CutTable result_;
};

}  // namespace

CutTable table_of(const Plan& plan, std::span<const CutRow> rows) { return TableBuilder(plan, rows).build(); }

}  // namespace wearcast::extraction
