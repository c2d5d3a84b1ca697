// A table that `extract` made carries a record of how, as JSON. HDF5 files hold it, and others have it beside
// them.
#pragma once

#include <filesystem>
#include <span>
#include <string>

#include "source.hpp"

namespace wearcast::io {

inline constexpr const char* kRecordSuffix = ".extraction.json";

std::filesystem::path record_path(const std::filesystem::path& table);
/// Empty if there is none.
std::string read_record_beside(const std::string& table);

/// The first of the sources' records, or nothing. Throws an input error if one is damaged, or if their
/// methods differ from each other or from that in the record of a model's table.
std::string common_record(std::span<const Source> sources, const std::string& trained);

}  // namespace wearcast::io
