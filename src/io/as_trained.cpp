#include "as_trained.hpp"

#include <absl/strings/str_join.h>

#include "formats.hpp"
#include "text/line_reader.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::io {
namespace {

bool is_utf8(const std::string& path) {
  LineReader lines(path, {.gzip = first_bytes(path, {}).starts_with(kGzipSignature)}, 0, 0);
  while (const auto line = lines.next()) {
    if (!is_valid_text(*line)) return false;
  }
  return true;
}

std::optional<Source> try_inspect(const std::string& path, const ReadOptions& options) {
  try {
    return inspect_file(path, options);
  } catch (const Error& error) {
    if (error.status() != ExitStatus::bad_input) throw;
    return std::nullopt;
  }
}

bool has_columns(const Source& source, const SavedReading& trained) {
  // Such a format has not named its columns yet.
  if (source.format->complete_names != nullptr) return true;
  const NameIndex index(source.names);
  const auto has = [&](const std::string& name) { return index.find(name).has_value(); };
  const auto is_added = [&](const std::string& name) {
    return trained.pivot.empty() && !origin_in_training(trained, name).empty();
  };
  return (trained.pivot.size() >= 2 && has(trained.pivot[1])) ||
         std::ranges::all_of(trained.columns,
                             [&](const std::string& name) { return has(name) || is_added(name); });
}

/// Fills the options that are unset from the training data. Returns those that it set, spelled for users.
std::string add_trained_layout(ReadOptions& options) {
  const SavedReading& trained = options.trained;
  std::string added;
  if (!options.skip && trained.skip > 0) added += message(" [[skip {}]]", options.skip.emplace(trained.skip));
  if (!options.header && trained.header) {
    options.header = trained.header;
    added += message(" [[header {}]]", kHeaderNames[static_cast<std::size_t>(*trained.header)]);
  }
  // Files without a header get the names anyway. Here they replace a header, as they did in training.
  if (options.names.empty() && !trained.names.empty() && trained.header > Header::absent) {
    options.names = trained.names;
    added += message(" [[names {}]]", absl::StrJoin(trained.names, ","));
  }
  if (!options.separator && trained.separator) {
    options.separator = trained.separator;
    added += message(" [[separator {}]]", in_quotes({&*trained.separator, 1}));
  }
  if (!options.decimal_mark && trained.decimal_mark && trained.groups_thousands) {
    options.decimal_mark = trained.decimal_mark;
    added += message(" [[decimal {}]]", trained.decimal_mark == ',' ? "comma" : "point");
  }
  if (options.datasets.empty() && !trained.datasets.empty()) {
    options.datasets = trained.datasets;
    for (const std::string& name : trained.datasets) added += message(" [[dataset {}]]", name);
  }
  return added;
}

/// Whether the file would have had the same columns and more rows without `options.skip`.
bool skips_rows(const Source& source, ReadOptions options) {
  if (options.skip.value_or(0) == 0 || !source.format->is_delimited || source.dialect.header_line > 0)
    return false;
  options.skip = 0;
  const auto whole = try_inspect(source.path, options);
  return whole && whole->names == source.names && whole->dialect.first_line < source.dialect.first_line;
}

}  // namespace

void add_trained_options(ReadOptions& options) {
  const SavedReading& trained = options.trained;
  if (!options.libsvm) options.libsvm = trained.libsvm;
  if (options.time_zone.empty()) options.time_zone = trained.time_zone;
  options.missing.insert(options.missing.end(), trained.missing.begin(), trained.missing.end());
}

Source inspect_as_trained(const std::string& path, const ReadOptions& options) {
  const SavedReading& trained = options.trained;
  ReadOptions own = options;
  if (own.encoding.empty() && !trained.encoding.empty() && !is_utf8(path)) own.encoding = trained.encoding;
  ReadOptions as_trained = own;
  const std::string added = add_trained_layout(as_trained);
  if (added.empty()) return inspect_file(path, own);

  std::optional<Source> as_is = try_inspect(path, own);
  const bool may_need_skip = as_is && trained.skips_rows && as_is->format->is_delimited &&
                             as_is->dialect.header_line == 0 &&
                             as_is->dialect.separator == trained.separator.value_or(',');
  if (as_is && has_columns(*as_is, trained) && !may_need_skip) return *std::move(as_is);
  std::optional<Source> as_saved = try_inspect(path, as_trained);
  // If neither way works, the message is about the file as it is.
  if (!as_saved || !has_columns(*as_saved, trained)) return inspect_file(path, own);
  if (as_saved->remark.empty())
    as_saved->remark = fmt::format("{}: read as the model's training data was, with{}.", path, added);
  return *std::move(as_saved);
}

std::optional<Notation> trained_notation(const SavedReading& trained, char separator) {
  if (!trained.decimal_mark || trained.separator.value_or(',') != separator) return std::nullopt;
  return notation_with(*trained.decimal_mark, trained.groups_thousands);
}

void save_options(const ReadOptions& options, const Source& first, SavedReading& reading) {
  reading = {.missing = options.missing,
             .text = options.text,
             .time_zone = options.time_zone,
             .file_column = options.file_column,
             .libsvm = reading.libsvm,
             .path = reading.path,
             .pivot = options.pivot,
             .joins = reading.joins,
             .skip = options.skip.value_or(0),
             .header = options.header,
             .datasets = options.datasets,
             .skips_rows = skips_rows(first, options),
             .sheet = options.sheet,
             .names = options.names,
             .encoding = options.encoding};
}

void add_dialect(std::span<const Source> sources, const ReadOptions& options, SavedReading& reading) {
  std::vector<char> separators;
  std::vector<Decimal> decimals;
  for (const Source& source : sources) {
    if (!source.format->is_delimited) continue;
    separators.push_back(source.dialect.separator);
    const Notation notation = source.index.notation;
    if (notation.decimal != Decimal::unsettled) decimals.push_back(notation.decimal);
    reading.groups_thousands = reading.groups_thousands || notation.grouped;
  }
  const std::optional<char> separator = common_value(separators);
  const std::optional<Decimal> decimal = separator ? common_value(decimals) : std::nullopt;
  reading.groups_thousands = reading.groups_thousands && decimal;
  // Plain CSV is what a reader assumes anyway.
  if (separator != ',' || options.separator) reading.separator = separator;
  if (decimal && (separator != ',' || decimal == Decimal::comma || reading.groups_thousands))
    reading.decimal_mark = decimal == Decimal::comma ? ',' : '.';
}

}  // namespace wearcast::io
