#pragma once

#include "formats.hpp"

namespace wearcast::io {

/// A page or the footer follows the signature. Both start with this byte, which sets them apart from text.
inline bool is_parquet(FileStart& file) { return file.bytes.starts_with("PAR1\x15"); }

// These exist only in a build with Apache Arrow.
Source inspect_parquet(FileStart& file);
RowNotes read_parquet(const RowRequest& request);
void write_parquet(const Communicator& comm, const TableOutput& output);

/// A key of the file's metadata. Its value lists, one to a line, the strings that keep the digits of numbers.
inline constexpr const char* kSpelledNumbersKey = "wearcast.spelled_numbers";

}  // namespace wearcast::io
