// The two layouts of pandas' to_hdf. Both keep the columns of one type together in a block.

#include <algorithm>
#include <map>
#include <set>

#include "hdf5/pickle.hpp"
#include "hdf5/table.hpp"
#include "wearcast/io/cells.hpp"
#include "wearcast/io/read.hpp"

namespace wearcast::io {
namespace {

std::vector<std::string> pickled_texts(const Hdf5Object& object, const std::string& attribute) {
  const Pickle pickle = scan_pickle(object.text(attribute));
  std::vector<std::string> texts(pickle.items.size());
  for (std::size_t item = 0; item < texts.size(); ++item) texts[item] = pickle[item];
  return texts;
}

/// `type` is NumPy's name for it, such as datetime64[us].
void mark_ticks(Hdf5Column& column, std::string_view type, bool has_zone) {
  const bool is_time = type.starts_with("datetime64");
  if (!is_time && !type.starts_with("timedelta64")) return;
  column.content = Hdf5Content::ticks;
  column.clock = !is_time ? Clock::none : has_zone ? Clock::utc : Clock::local;
  const std::string_view unit = type.substr(std::min(type.find('['), type.size()));
  column.tick_nanoseconds = unit.starts_with("[s")    ? 1'000'000'000
                            : unit.starts_with("[ms") ? 1'000'000
                            : unit.starts_with("[us") ? 1000
                                                      : 1;
}

void mark_periods(Hdf5Table& table, Hdf5Column& index, const std::optional<Period>& period) {
  if (!period) {
    table.refusal = "its index has periods of an unknown frequency. Save it after to_timestamp().";
    return;
  }
  index.content = Hdf5Content::ticks;
  index.clock = Clock::local;
  index.tick_nanoseconds = period->tick_nanoseconds();
  index.period = period;
}

/// An index without a name only counts the rows, unless it holds times.
void add_index(Hdf5Table& table, Hdf5Column index) {
  if (index.name.empty() && index.content != Hdf5Content::ticks && !index.is_text) return;
  if (index.name.empty()) index.name = "index";
  table.columns.insert(table.columns.begin(), std::move(index));
}

/// Columns that `order` lacks stay in front.
void put_in_order(Hdf5Table& table, std::span<const std::string> order) {
  std::map<std::string, std::size_t> ranks;
  for (const std::string& name : order) ranks.emplace(name, ranks.size() + 1);
  std::ranges::stable_sort(table.columns, {}, [&](const Hdf5Column& column) { return ranks[column.name]; });
}

Hdf5Column fixed_column(const Hdf5Object& values, const char* type_attribute) {
  const std::string name = values.text("name");
  // A pickled None.
  Hdf5Column column{name == "N." ? "" : name, {values.path()}, values.type_class() == H5T_STRING};
  mark_ticks(column, values.text(type_attribute), values.has_attribute("tz"));
  if (values.type_class() == H5T_VLEN) column.content = Hdf5Content::pickled;
  column.is_text = column.is_text || column.content == Hdf5Content::pickled;
  return column;
}

void add_fixed_index(const Hdf5Object& group, Hdf5Table& table) {
  if (const Hdf5Object index = group.member("axis1")) {
    const std::vector<hsize_t> shape = index.shape();
    table.rows = shape.empty() || index.has_attribute("shape") ? 0 : static_cast<std::int64_t>(shape[0]);
    Hdf5Column column = fixed_column(index, "kind");
    if (index.text("kind") == "date") mark_periods(table, column, kOrdinalDates);
    if (index.text("index_class") == "period")
      mark_periods(table, column, pickled_period(scan_pickle(index.text("freq")), 0));
    return add_index(table, std::move(column));
  }
  for (std::ptrdiff_t level = 0;; ++level) {
    const Hdf5Object codes = group.member(fmt::format("axis1_label{}", level));
    if (codes.shape().size() != 1) return;
    const Hdf5Object values = group.member(fmt::format("axis1_level{}", level));
    Hdf5Column column = fixed_column(values, "kind");
    if (column.content != Hdf5Content::plain || values.text("kind") == "date" ||
        values.text("index_class") == "period")
      table.refusal = "its index has a level of times or objects. Save it after reset_index().";
    column.content = Hdf5Content::codes;
    column.categories = std::exchange(column.place, {codes.path()});
    table.columns.insert(table.columns.begin() + level, std::move(column));
    table.rows = static_cast<std::int64_t>(codes.shape()[0]);
  }
}

void read_fixed_layout(const Hdf5Object& group, Hdf5Table& table) {
  for (int block = 0; table.columns.size() <= kMostColumns; ++block) {
    const Hdf5Object values = group.member(fmt::format("block{}_values", block));
    if (!values) break;
    Hdf5Column column = fixed_column(values, "value_type");
    for (const std::string& name : read_texts(group.member(fmt::format("block{}_items", block)))) {
      column.name = name;
      table.columns.push_back(column);
      ++column.place.position;
    }
  }
  const std::vector<std::string> order = read_texts(group.member("axis0"));
  if (order.empty() || order.size() != table.columns.size())
    table.refusal =
        "its columns have several levels of names, or names of mixed types. Give each one name as text.";
  put_in_order(table, order);
  add_fixed_index(group, table);
}

void read_table_layout(const Hdf5Object& group, Hdf5Table& table) {
  const Hdf5Object rows = group.member("table");
  if (rows.shape().size() != 1) return;
  table.rows = static_cast<std::int64_t>(rows.shape()[0]);
  std::vector<Hdf5Column> columns = compound_columns(rows);

  // For each member a dictionary, of which only the keys "tz", "freq" and "index_name" matter.
  const Pickle facts = scan_pickle(group.text("info"));
  std::set<std::string> members;
  for (const Hdf5Column& column : columns) members.insert(column.place.member);
  std::set<std::string> with_zone;
  std::string index_name;
  std::string subject;
  std::optional<std::size_t> frequency;
  for (std::size_t at = 0; at < facts.items.size(); ++at) {
    if (facts[at] == "index_name" && at + 1 < facts.items.size()) {
      index_name = facts[++at];
    } else if (facts[at] == "freq" && subject == "index" && !frequency) {
      frequency = at + 1;
    } else if (members.contains(facts[at])) {
      subject = facts[at];
    } else if (facts[at] == "tz") {
      with_zone.insert(subject);
    }
  }

  std::vector<std::string> names;
  for (Hdf5Column& column : columns) {
    const std::string member = column.place.member;
    const bool is_index = member == "index";
    mark_ticks(column, rows.text(member + (is_index ? "_kind" : "_dtype")), with_zone.contains(member));
    // That is how pandas itself tells periods from counts.
    if (is_index && frequency && rows.text("index_kind") == "integer")
      mark_periods(table, column, pickled_period(facts, *frequency));
    if (column.place.position == 0)
      names = is_index ? std::vector{index_name} : pickled_texts(rows, member + "_kind");
    column.name = column.place.position < names.size() ? names[column.place.position] : "";
    if (rows.text(member + "_meta") == "category") {
      column.content = Hdf5Content::codes;
      column.categories = {fmt::format("{}/meta/{}/meta/table", group.path(), member), "values"};
      column.is_text = true;
    }
    if (is_index) {
      add_index(table, std::move(column));
    } else {
      table.columns.push_back(std::move(column));
    }
  }
  // The number of the axis comes first.
  const std::vector<std::string> order = pickled_texts(group, "non_index_axes");
  if (!order.empty()) put_in_order(table, std::span(order).subspan(1));
}

}  // namespace

std::optional<Hdf5Table> pandas_table(const Hdf5Object& group) {
  const std::string layout = group.text("pandas_type");
  if (layout.empty()) return std::nullopt;
  Hdf5Table table{group.path(), "pandas table"};
  if (layout == "frame") {
    read_fixed_layout(group, table);
  } else if (layout == "frame_table") {
    read_table_layout(group, table);
  } else {
    table.refusal = "it is no DataFrame. Save it after to_frame().";
  }
  if (!table.refusal.empty())
    table.refusal = fmt::format("pandas' {} cannot be read: {}", in_quotes(table.path), table.refusal);
  return table;
}

}  // namespace wearcast::io
