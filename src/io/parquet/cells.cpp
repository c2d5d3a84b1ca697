#include "parquet/cells.hpp"

#include <arrow/type.h>
#include <arrow/type_traits.h>
#include <arrow/visit_type_inline.h>

#include "cells/typed_cells.hpp"

namespace wearcast::io {
namespace {

/// The nanoseconds of a tick, and what the ticks count from.
template <class Type>
std::pair<std::int64_t, Clock> time_scale(const Type& type, Clock without_zone) {
  if constexpr (arrow::is_date_type<Type>::value) {
    return {type.unit() == arrow::DateUnit::DAY ? 86'400'000'000'000 : 1'000'000, Clock::local};
  } else {
    const std::int64_t tick = std::array<std::int64_t, 4>{1'000'000'000, 1'000'000, 1000, 1}.at(type.unit());
    if constexpr (arrow::is_timestamp_type<Type>::value)
      return {tick, type.timezone().empty() ? without_zone : Clock::utc};
    return {tick, arrow::is_time_type<Type>::value ? Clock::time_of_day : Clock::none};
  }
}

/// Sets `rows` from the values that begin at `start`, none of which is null.
template <class Type>
bool set_run(const Type& type, const arrow::Array& untyped, std::int64_t start, Clock clock,
             ColumnBuilder& builder, RowRange rows);

bool set_any_run(const arrow::Array& array, std::int64_t start, Clock clock, ColumnBuilder& builder,
                 RowRange rows) {
  return arrow::VisitType(
      *array.type(), [&](const auto& type) { return set_run(type, array, start, clock, builder, rows); });
}

template <class Type>
bool set_run(const Type& type, const arrow::Array& untyped, std::int64_t start, Clock clock,
             ColumnBuilder& builder, RowRange rows) {
  const auto at = [&](std::size_t i) { return start + static_cast<std::int64_t>(i); };
  const auto typed = [&]<class Own = Type>()->const auto& {
    return static_cast<const typename arrow::TypeTraits<Own>::ArrayType&>(untyped);
  };
  if constexpr (std::is_same_v<Type, arrow::HalfFloatType>) {
    set_typed_numbers(builder, rows, [&](std::size_t i) { return half_float(typed().Value(at(i))); });
  } else if constexpr (std::is_same_v<Type, arrow::BooleanType>) {
    set_typed_numbers(builder, rows, [&](std::size_t i) { return typed().Value(at(i)) ? 1 : 0; });
  } else if constexpr (arrow::is_number_type<Type>::value) {
    set_typed_numbers(builder, rows, [&](std::size_t i) { return typed().Value(at(i)); });
  } else if constexpr (arrow::is_base_binary_type<Type>::value ||
                       arrow::is_binary_view_like_type<Type>::value) {
    for (std::size_t i = 0; i < rows.count; ++i)
      builder.set_cell(rows.first + i, trim(typed().GetView(at(i))));
  } else if constexpr (arrow::is_decimal_type<Type>::value) {
    for (std::size_t i = 0; i < rows.count; ++i) builder.set_cell(rows.first + i, typed().FormatValue(at(i)));
  } else if constexpr (arrow::is_date_type<Type>::value || arrow::is_time_type<Type>::value ||
                       arrow::is_timestamp_type<Type>::value || arrow::is_duration_type<Type>::value) {
    const auto [tick, own_clock] = time_scale(type, clock);
    for (std::size_t i = 0; i < rows.count; ++i) {
      if (!set_ticks(builder, rows.first + i, typed().Value(at(i)), tick, own_clock)) return false;
    }
  } else if constexpr (std::is_same_v<Type, arrow::DictionaryType>) {
    const arrow::Array& entries = *typed().dictionary();
    for (std::size_t i = 0; i < rows.count; ++i) {
      const std::int64_t entry = typed().GetValueIndex(at(i));
      if (entry < 0 || entry >= entries.length() ||
          !set_any_run(entries, entry, clock, builder, {rows.first + i, 1}))
        return false;
    }
  } else {
    return false;
  }
  return true;
}

const arrow::DataType& value_type(const arrow::DataType& type) {
  return type.id() == arrow::Type::DICTIONARY ? *static_cast<const arrow::DictionaryType&>(type).value_type()
                                              : type;
}

}  // namespace

bool is_text_type(const arrow::DataType& type) {
  const arrow::Type::type id = value_type(type).id();
  return arrow::is_base_binary_like(id) || arrow::is_binary_view_like(id);
}

bool is_cell_type(const arrow::DataType& type) {
  const arrow::Type::type id = value_type(type).id();
  return is_text_type(type) || arrow::is_numeric(id) || arrow::is_decimal(id) || arrow::is_temporal(id) ||
         id == arrow::Type::DURATION || id == arrow::Type::BOOL || id == arrow::Type::NA;
}

bool set_arrow_cells(const arrow::Array& array, Clock clock, ColumnBuilder& builder, std::size_t first) {
  const bool has_nulls = array.null_count() > 0;
  for (std::int64_t start = 0, end = 0; start < array.length(); start = end + 1) {
    for (end = has_nulls ? start : array.length(); end < array.length() && array.IsValid(end);) ++end;
    const RowRange rows{first + static_cast<std::size_t>(start), static_cast<std::size_t>(end - start)};
    if (rows.count > 0 && !set_any_run(array, start, clock, builder, rows)) return false;
    if (end < array.length()) builder.set_cell(rows.first + rows.count, "");
  }
  return true;
}

}  // namespace wearcast::io
