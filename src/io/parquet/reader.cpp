#include <absl/strings/str_split.h>
#include <arrow/memory_pool.h>
#include <arrow/record_batch.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/reader.h>
#include <parquet/arrow/schema.h>
#include <parquet/exception.h>

#include <algorithm>
#include <cmath>
#include <optional>

#include "cells/typed_cells.hpp"
#include "parquet/cells.hpp"
#include "parquet/format.hpp"
#include "partitions.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

/// An index of evenly spaced whole numbers, such as the cuts 1, 2, 3. pandas saves only its description.
struct RangeIndex {
  std::string name;
  double start = 0;
  double step = 1;
};

/// Nothing unless it has a name and as many values as the file has rows: a part of a table keeps the
/// description of the whole.
std::optional<RangeIndex> named_range_index(const std::string& pandas_metadata, std::int64_t rows) try {
  const Json metadata = Json::parse(pandas_metadata);
  const Json& index = metadata.at("index_columns").at(0);
  RangeIndex range{index.at("name"), index.at("start"), index.at("step")};
  if (std::ceil((index.at("stop").get<double>() - range.start) / range.step) != static_cast<double>(rows))
    return std::nullopt;
  return range;
} catch (const Json::exception&) {
  // No pandas wrote it, or its index is of another kind.
  return std::nullopt;
}

/// A file's columns, and the batch of rows that was read last. Ranges of rows that follow each other are
/// unpacked once.
class ParquetFile {
 public:
  explicit ParquetFile(std::string path) : path_(std::move(path)) {
    // Arrow's own allocator and its reading ahead would start threads.
    parquet::ReaderProperties file_options(arrow::system_memory_pool());
    file_options.enable_buffered_stream();
    file_options.set_page_checksum_verification(true);
    parquet::ArrowReaderProperties options(false);
    options.set_pre_buffer(false);
    options.set_coerce_int96_timestamp_unit(arrow::TimeUnit::MICRO);
    parquet::arrow::FileReaderBuilder builder;
    check(builder.OpenFile(path_, false, file_options));
    reader_ = take(builder.memory_pool(arrow::system_memory_pool())->properties(options)->Build());
    metadata_ = reader_->parquet_reader()->metadata();
    check_column_count(path_, reader_->manifest().schema_fields.size());
    for (const parquet::arrow::SchemaField& field : reader_->manifest().schema_fields) {
      // pandas' index only counts the rows, unless it has a name or holds something else.
      if (!is_index(field) || !arrow::is_integer(field.field->type()->id())) columns_.push_back(&field);
    }
    for (int group = 0; group < metadata_->num_row_groups(); ++group) add_group(*metadata_->RowGroup(group));
    range_index_ = named_range_index(value_of("pandas"), rows());
  }

  std::int64_t rows() const { return group_starts_.back(); }
  /// A range index is the last column.
  std::size_t width() const { return columns_.size() + (range_index_ ? 1 : 0); }

  void describe(Source& source) const {
    const std::vector<std::string> spelled = absl::StrSplit(value_of(kSpelledNumbersKey), '\n');
    for (const parquet::arrow::SchemaField* column : columns_) {
      const std::string& name =
          source.names.emplace_back(is_index(*column) ? "index" : column->field->name());
      source.declared_text.push_back(is_text_type(*column->field->type()) &&
                                     std::ranges::count(spelled, name) == 0);
    }
    if (!range_index_) return;
    source.names.push_back(range_index_->name);
    source.declared_text.push_back(0);
  }

  /// `request` has only columns of the file itself.
  void read(const RowRequest& request) {
    RowRequest stored{request.source, request.first, request.in_share};
    for (const WantedColumn& column : request.columns) {
      if (!range_index_ || column.position < columns_.size()) {
        stored.columns.push_back(column);
        continue;
      }
      const double step = range_index_->step;
      const double start = range_index_->start + static_cast<double>(request.first) * step;
      set_typed_numbers(*column.builder, request.in_share,
                        [&](std::size_t row) { return start + static_cast<double>(row) * step; });
    }
    if (!stored.columns.empty()) read_stored(stored);
  }

 private:
  /// Of a key of the file's metadata. Empty if it is absent.
  std::string value_of(const char* key) const {
    const auto& keys = metadata_->key_value_metadata();
    return keys ? keys->Get(key).ValueOr("") : "";
  }

  void read_stored(const RowRequest& request) {
    std::vector<int> leaves;
    for (const WantedColumn& wanted : request.columns) {
      const arrow::DataType& type = *columns_[wanted.position]->field->type();
      if (!is_cell_type(type)) {
        throw column_type_error(
            fmt::format("{}, column \"{}\"", path_, request.source.names[wanted.position]),
            "values of the type " + in_quotes(type.ToString()));
      }
      leaves.push_back(columns_[wanted.position]->column_index);
    }
    std::ranges::sort(leaves);
    leaves.erase(std::unique(leaves.begin(), leaves.end()), leaves.end());
    const std::int64_t end = request.first + static_cast<std::int64_t>(request.in_share.count);
    for (std::int64_t row = request.first; row < end; row = batch_end_) {
      move_to(row, leaves);
      const auto rows =
          batch_->Slice(row - (batch_end_ - batch_->num_rows()), std::min(end, batch_end_) - row);
      for (const auto& [position, builder] : request.columns) {
        const int leaf = columns_[position]->column_index;
        // Spark's and Impala's timestamps of 96 bits are in UTC, and cannot say so.
        const bool is_utc = metadata_->schema()->Column(leaf)->physical_type() == parquet::Type::INT96;
        const auto array =
            rows->column(static_cast<int>(std::ranges::lower_bound(leaves, leaf) - leaves.begin()));
        if (!set_arrow_cells(*array, is_utc ? Clock::utc : Clock::local, *builder,
                             request.in_share.first + static_cast<std::size_t>(row - request.first))) {
          throw column_type_error(fmt::format("{}, column \"{}\"", path_, request.source.names[position]),
                                  "a value that is out of range");
        }
      }
    }
  }

  static bool is_index(const parquet::arrow::SchemaField& field) {
    return field.field->name().starts_with("__index_level_");
  }

  void add_group(const parquet::RowGroupMetaData& group) {
    constexpr std::int64_t kMostGroupRows = 1'000'000'000;
    constexpr std::int64_t kMostChunkBytes = std::int64_t{2} << 30;
    if (group.num_rows() < 0) throw damaged_file_error(path_, "Parquet");
    bool is_too_large = group.num_rows() > kMostGroupRows;
    for (int column = 0; column < group.num_columns(); ++column)
      is_too_large = is_too_large || group.ColumnChunk(column)->total_uncompressed_size() > kMostChunkBytes;
    if (is_too_large) {
      throw input_error(
          "{}: a row group has more than the limit of {}, or of 2 GB in a column. Save it with smaller row "
          "groups.",
          path_, counted(kMostGroupRows, "row"));
    }
    group_starts_.push_back(rows() + group.num_rows());
  }

  /// Makes `batch_` the one that has the row.
  void move_to(std::int64_t row, const std::vector<int>& leaves) {
    const auto group =
        static_cast<int>(std::ranges::upper_bound(group_starts_, row) - group_starts_.begin()) - 1;
    if (!batch_ || group != group_ || leaves != leaves_ || row < batch_end_ - batch_->num_rows()) {
      // Small enough to stay in the cache until it is copied.
      constexpr std::int64_t kBatchCells = 1 << 16;
      reader_->set_batch_size(std::max<std::int64_t>(1024, kBatchCells / std::ssize(leaves)));
      batch_.reset();
      batches_ = take(reader_->GetRecordBatchReader({group}, leaves));
      group_ = group;
      leaves_ = leaves;
      batch_end_ = group_starts_[static_cast<std::size_t>(group)];
    }
    while (batch_end_ <= row) {
      batch_ = take(batches_->Next());
      if (!batch_ || batch_->num_rows() == 0) throw damaged_file_error(path_, "Parquet");
      check(batch_->Validate());
      batch_end_ += batch_->num_rows();
    }
  }

  void check(const arrow::Status& status) const {
    if (!status.ok()) throw parquet::ParquetStatusException(status);
  }
  template <class Value>
  Value take(arrow::Result<Value> result) const {
    check(result.status());
    return result.MoveValueUnsafe();
  }

  std::string path_;
  std::unique_ptr<parquet::arrow::FileReader> reader_;
  std::shared_ptr<parquet::FileMetaData> metadata_;
  std::vector<const parquet::arrow::SchemaField*> columns_;
  std::optional<RangeIndex> range_index_;
  /// The first row of each row group, and then the number of rows.
  std::vector<std::int64_t> group_starts_{0};

  int group_ = 0;
  /// Parquet's numbers of the columns that `batches_` gives.
  std::vector<int> leaves_;
  std::unique_ptr<arrow::RecordBatchReader> batches_;
  std::shared_ptr<arrow::RecordBatch> batch_;
  std::int64_t batch_end_ = 0;
};

Error unreadable_parquet_error(const std::string& path, const parquet::ParquetException& cause) {
  return input_error("{} is damaged, cut off or encrypted: Arrow says {}. Copy or export it again.", path,
                     in_quotes(cause.what()));
}

}  // namespace

Source inspect_parquet(FileStart& file) try {
  const ParquetFile table(file.path);
  Source source{.path = file.path, .description = "Parquet", .rows = table.rows()};
  table.describe(source);
  // Spark leaves the columns that it partitions by out of the files.
  for (auto& [key, value] : partitions_of(file.path)) {
    if (find_name(source.names, key)) continue;
    source.names.push_back(std::move(key));
    source.declared_text.push_back(0);
    source.partition_values.push_back(std::move(value));
  }
  if (source.names.empty()) throw input_error("{} has no columns.", file.path);
  return source;
} catch (const parquet::ParquetException& cause) {
  throw unreadable_parquet_error(file.path, cause);
}

RowNotes read_parquet(const RowRequest& request) try {
  const Source& source = request.source;
  ParquetFile& table = source.opened<ParquetFile>(source.path);
  if (table.rows() != source.rows || table.width() + source.partition_values.size() != source.names.size())
    throw changed_file_error(source.path);
  RowRequest in_file{source, request.first, request.in_share};
  for (const WantedColumn& column : request.columns) {
    if (column.position < table.width()) {
      in_file.columns.push_back(column);
      continue;
    }
    for (std::size_t row = 0; row < request.in_share.count; ++row)
      column.builder->set_cell(request.in_share.first + row,
                               source.partition_values[column.position - table.width()]);
  }
  table.read(in_file);
  return {};
} catch (const parquet::ParquetException& cause) {
  throw unreadable_parquet_error(request.source.path, cause);
}

}  // namespace wearcast::io
