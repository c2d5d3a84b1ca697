#include <utility>

#include "text/format.hpp"
#include "text/row_parser.hpp"

namespace wearcast::io {
RowNotes read_delimited(const RowRequest& request) {
  RowParser parser(request);
  bool has_failed = false;
  RowNotes notes = read_lines(request, [&](std::string_view text, std::size_t row) {
    if (parser.parse(text, row) || std::exchange(has_failed, true)) return std::string();
    return parser.explain(text, request.first + static_cast<std::int64_t>(row - request.in_share.first) ==
                                    request.source.rows - 1);
  });
  parser.finish(request.in_share.count);
  return notes;
}

}  // namespace wearcast::io
