#include "wearcast/api/extract.hpp"

#include "calls.hpp"
#include "wearcast/extraction/extraction.hpp"

namespace wearcast {

ExtractedTable extract(const DataSource& source, const ExtractOptions& options, const Context& context) {
  if (source.table && context.comm.size() > 1)
    throw input_error("Several ranks extract from files alone. Give their paths, or use one rank.");
  if (source.paths.empty() != source.table.has_value())
    throw input_error("Give the data either as paths or as a table.");
  if (!source.where.empty() || source.per_group)
    throw input_error("[[where]] and [[per-group]] are for the extracted table.");
  const auto log = [&](const std::string& text) { api::inform(context, text); };
  const auto [cuts, record] = extract_cuts(context.comm, source.paths, api::read_options(source, context),
                                           options, GapMarks(source.not_missing), log, source.table);
  ReadingReport report;
  ExtractedTable result{read_whole(cuts, report), {report.spelled_numbers, record}};
  result.table.files.clear();
  for (const std::string& path : cuts.raw_files()) result.table.files.push_back({path});
  return result;
}

}  // namespace wearcast
