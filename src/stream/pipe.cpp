#include <algorithm>
#include <cctype>

#include "status.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::stream {
namespace {

/// Cuts bytes into lines that end in LF, CRLF or CR. A line is complete at its CR, without waiting for more.
class LineSplitter {
 public:
  explicit LineSplitter(std::function<void(std::int64_t, std::string_view)> take) : take_(std::move(take)) {}

  void add(std::string_view bytes) {
    for (std::size_t feed = bytes.find('\n'); !bytes.empty();) {
      const std::size_t end = std::min(feed, bytes.substr(0, feed).find('\r'));
      const bool completes_crlf = after_return_ && feed == 0;
      after_return_ = end != feed;
      // One byte past the limit is enough for the line to be refused.
      if (end == std::string_view::npos || !start_.empty())
        start_ += bytes.substr(0, std::min(end, kLongestRecord + 1 - start_.size()));
      if (end == std::string_view::npos) return;
      if (!completes_crlf) take_(++count_, start_.empty() ? bytes.substr(0, end) : start_);
      start_.clear();
      bytes.remove_prefix(end + 1);
      if (feed != std::string_view::npos) feed = end == feed ? bytes.find('\n') : feed - end - 1;
    }
  }

  void finish() {
    if (!start_.empty()) take_(++count_, start_);
  }

 private:
  std::function<void(std::int64_t, std::string_view)> take_;
  std::string start_;
  bool after_return_ = false;
  std::int64_t count_ = 0;
};

}  // namespace

std::vector<std::string> score_text(const Pipeline& pipeline, const ScoringOptions& options,
                                    std::string_view text, const Monitor& monitor) {
  std::vector<std::string> messages;
  Scorer scorer(
      pipeline, options,
      [&](auto /*kind*/, auto /*key*/, std::string_view json) { messages.emplace_back(json); }, monitor);
  LineSplitter lines([&](std::int64_t number, std::string_view line) {
    if (number > options.reading.skip.value_or(0)) scorer.take({Origin::kPipe, number}, "", line);
  });
  lines.add(text);
  lines.finish();
  scorer.flush();
  return messages;
}

std::function<std::string(std::string_view)> record_scorer(const Pipeline& pipeline,
                                                           const ScoringOptions& options,
                                                           const Monitor& monitor) {
  const auto last = std::make_shared<std::string>();
  const auto scorer = std::make_shared<Scorer>(
      pipeline, options, [last](auto /*kind*/, auto /*key*/, std::string_view json) { *last = json; },
      monitor);
  return [last, scorer, count = std::int64_t{0}](std::string_view record) mutable {
    record = record.substr(0, record.find_last_not_of("\r\n") + 1);
    scorer->take({Origin::kPipe, ++count}, "", record);
    scorer->flush();
    return std::exchange(*last, {});
  };
}

void score_pipe(const Pipeline& pipeline, const ScoringOptions& options, const Pipe& pipe,
                const Monitor& monitor) {
  Scorer scorer(pipeline, options, pipe.write, monitor);
  const auto flush = [&] {
    scorer.flush();
    pipe.flush();
  };
  std::string subject = pipe.name;
  subject[0] = static_cast<char>(std::toupper(static_cast<unsigned char>(subject[0])));
  const PartitionState& state = scorer.state_of(Origin::kPipe);
  LineSplitter lines([&](std::int64_t number, std::string_view line) {
    if (number == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")))
      throw input_error("{} is UTF-16. Convert it with iconv -f UTF-16 -t UTF-8.", subject);
    if (number > options.reading.skip.value_or(0)) scorer.take({Origin::kPipe, number}, "", line);
    if (state.csv.fault.empty() || state.tools.size() > 0) return;
    // No record under this header could be scored.
    flush();
    throw input_error("{}, line {}: {}", subject, number, state.csv.fault);
  });

  StatusReporter status(scorer, options.report_seconds, monitor);
  // Each batch has a cost for every column, so a backlog of wide records is not scored read by read.
  constexpr std::size_t kMostHeldBytes = std::size_t{16} << 20;
  std::size_t held_bytes = 0;
  while (!monitor.wants_stop()) {
    const auto bytes = pipe.read();
    if (!bytes) {
      lines.finish();
      break;
    }
    lines.add(*bytes);
    held_bytes += bytes->size();
    if (held_bytes < kMostHeldBytes && pipe.has_more()) continue;
    held_bytes = 0;
    flush();
    if (status.is_due()) status.report(std::nullopt);
  }
  flush();
  if (state.tools.size() == 0 && scorer.counts().rejects > 0)
    throw input_error("No line of {} could be read. The reasons are above.", pipe.name);
  status.finish();
}

}  // namespace wearcast::stream
