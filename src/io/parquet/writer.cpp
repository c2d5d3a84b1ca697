// Rank 0 writes row groups of a fixed length, so the bytes do not depend on the ranks.

#include <absl/strings/str_join.h>
#include <arrow/builder.h>
#include <arrow/io/interfaces.h>
#include <arrow/memory_pool.h>
#include <arrow/table.h>
#include <arrow/util/compression.h>
#include <arrow/util/key_value_metadata.h>
#include <parquet/arrow/writer.h>

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "output/on_root.hpp"
#include "parquet/format.hpp"

namespace wearcast::io {
namespace {

/// Parquet's times of day end at 24 hours, and ours do not. So they are text, as in a CSV file.
bool is_written_as_text(const Column& column) {
  return column.is_text || column.time.clock == Clock::time_of_day;
}

std::shared_ptr<arrow::DataType> written_type(const Column& column) {
  if (is_written_as_text(column)) return arrow::utf8();
  if (!column.time) return arrow::float64();
  return arrow::timestamp(arrow::TimeUnit::MICRO, column.time.clock == Clock::utc ? "UTC" : "");
}

template <class Builder>
arrow::Result<std::shared_ptr<arrow::Array>> build_array(const Column& column, std::span<const double> values,
                                                         const auto& convert) {
  Builder builder(written_type(column), arrow::system_memory_pool());
  ARROW_RETURN_NOT_OK(builder.Reserve(std::ssize(values)));
  for (const double value : values)
    ARROW_RETURN_NOT_OK(is_missing(value) ? builder.AppendNull() : builder.Append(convert(value)));
  return builder.Finish();
}

arrow::Result<std::shared_ptr<arrow::Array>> array_of(const Column& column, std::span<const double> values) {
  if (is_written_as_text(column))
    return build_array<arrow::StringBuilder>(column, values,
                                             [&](double value) { return column.spell(value); });
  if (column.time)
    return build_array<arrow::TimestampBuilder>(column, values,
                                                [](double value) { return std::llround(value * 1e6); });
  return build_array<arrow::DoubleBuilder>(column, values, [](double value) { return value + 0.0; });
}

std::int64_t rows_per_group(const Table& table) {
  constexpr std::size_t kGroupBytes = std::size_t{64} << 20;
  constexpr std::size_t kMostRows = 1 << 17;
  std::size_t row_bytes = 1;
  for (const Column& column : table.columns) {
    std::size_t longest = 0;
    for (const std::string& level : column.levels) longest = std::max(longest, level.size());
    row_bytes += sizeof(double) + longest;
  }
  return static_cast<std::int64_t>(std::clamp<std::size_t>(kGroupBytes / row_bytes, 1, kMostRows));
}

/// Collects what Arrow writes. `PendingFile` then reports a full disk, and no error has to pass through
/// Arrow.
class ByteSink : public arrow::io::OutputStream {
 public:
  std::string bytes;

  using arrow::io::OutputStream::Write;
  arrow::Status Write(const void* data, std::int64_t size) override {
    bytes.append(static_cast<const char*>(data), static_cast<std::size_t>(size));
    position_ += size;
    return arrow::Status::OK();
  }
  arrow::Result<std::int64_t> Tell() const override { return position_; }
  arrow::Status Close() override { return arrow::Status::OK(); }
  bool closed() const override { return false; }

 private:
  std::int64_t position_ = 0;
};

/// Used on rank 0.
class ParquetWriter {
 public:
  explicit ParquetWriter(const TableOutput& output) : output_(output) {
    arrow::FieldVector fields;
    parquet::WriterProperties::Builder options;
    options.memory_pool(arrow::system_memory_pool())->enable_page_checksum();
    if (arrow::util::Codec::IsAvailable(arrow::Compression::SNAPPY))
      options.compression(arrow::Compression::SNAPPY);
    for (const Column& column : output.table.columns) {
      fields.push_back(arrow::field(column.name, written_type(column)));
      // Readings seldom repeat.
      if (!column.is_text) options.disable_dictionary(column.name);
    }
    schema_ = arrow::schema(std::move(fields));
    writer_ =
        take(parquet::arrow::FileWriter::Open(*schema_, arrow::system_memory_pool(), sink_, options.build()));
  }

  void add_group(const std::vector<Buffer<double>>& columns) {
    arrow::ArrayVector arrays;
    for (std::size_t i = 0; i < columns.size(); ++i)
      arrays.push_back(take(array_of(output_.table.columns[i], columns[i])));
    const auto group = arrow::Table::Make(schema_, arrays);
    check(writer_->WriteTable(*group, group->num_rows()));
    flush();
  }

  void finish() {
    if (!output_.spelled_numbers.empty()) {
      check(writer_->AddKeyValueMetadata(
          arrow::key_value_metadata({kSpelledNumbersKey}, {absl::StrJoin(output_.spelled_numbers, "\n")})));
    }
    check(writer_->Close());
    flush();
  }

 private:
  void flush() { output_.file->append(std::exchange(sink_->bytes, {})); }
  void check(const arrow::Status& status) const {
    if (!status.ok()) throw run_error("Cannot write {}: Arrow says \"{}\".", output_.path, status.message());
  }
  template <class Value>
  Value take(arrow::Result<Value> result) const {
    check(result.status());
    return result.MoveValueUnsafe();
  }

  const TableOutput& output_;
  std::shared_ptr<arrow::Schema> schema_;
  std::shared_ptr<ByteSink> sink_ = std::make_shared<ByteSink>();
  std::unique_ptr<parquet::arrow::FileWriter> writer_;
};

}  // namespace

void write_parquet(const Communicator& comm, const TableOutput& output) {
  const Table& table = output.table;
  std::optional<ParquetWriter> writer;
  on_root(comm, [&] { writer.emplace(output); });
  const std::int64_t total = table.share.total_rows;
  const std::int64_t step = rows_per_group(table);
  for (std::int64_t first = 0; first < total; first += step) {
    const Share wanted{total, first,
                       comm.is_root() ? static_cast<std::size_t>(std::min(step, total - first)) : 0};
    std::vector<Buffer<double>> group;
    group.reserve(table.columns.size());
    for (const Column& column : table.columns)
      group.push_back(fetch_share(comm, column.values, table.share, wanted));
    on_root(comm, [&] { writer.value().add_group(group); });
  }
  on_root(comm, [&] { writer.value().finish(); });
}

}  // namespace wearcast::io
