#include <poll.h>
#include <unistd.h>

#include <algorithm>

#include "line_writer.hpp"
#include "status.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::stream {
namespace {

constexpr std::size_t kReadBytes = 1 << 18;
constexpr int kWaitMilliseconds = 100;

/// Cuts bytes into lines that end in LF, CRLF or CR. A line is complete at its CR, without waiting for more.
class Lines {
 public:
  explicit Lines(std::function<void(std::int64_t, std::string_view)> take) : take_(std::move(take)) {}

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

/// Nothing at the end of the input, and no bytes if none come for a while.
std::optional<std::string_view> read_some(std::string& buffer) {
  pollfd input{.fd = STDIN_FILENO, .events = POLLIN};
  if (poll(&input, 1, kWaitMilliseconds) <= 0) return "";
  const ssize_t count = read(STDIN_FILENO, buffer.data(), buffer.size());
  if (count < 0 && errno != EINTR && errno != EAGAIN)
    throw input_error("Cannot read standard input: {}.", std::strerror(errno));
  if (count == 0) return std::nullopt;
  return std::string_view(buffer).substr(0, static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
}

}  // namespace

void score_pipe(const Pipeline& pipeline, const ScoringOptions& options, std::int64_t skip,
                const Console& console) {
  LineWriter predictions(stdout);
  LineWriter rejects(stderr);
  Scorer scorer(
      pipeline, options,
      [&](Output kind, std::string_view /*key*/, std::string_view json) {
        (kind == Output::reject ? rejects : predictions).add(json);
      },
      console.tell);
  const auto flush = [&] {
    scorer.flush();
    predictions.flush();
    rejects.flush();
  };
  const Source& source = scorer.source(Place::kPipe);
  Lines lines([&](std::int64_t number, std::string_view line) {
    if (number == 1 && (line.starts_with("\xFF\xFE") || line.starts_with("\xFE\xFF")))
      throw input_error("Standard input is UTF-16. Convert it with iconv -f UTF-16 -t UTF-8.");
    if (number > skip) scorer.take({Place::kPipe, number}, "", line);
    // No record under this header could be scored.
    if (source.csv.fault.empty() || source.fleet.size() > 0) return;
    flush();
    throw input_error("Standard input, line {}: {}", number, source.csv.fault);
  });

  Status status(scorer, options.report_seconds, console);
  std::string buffer(kReadBytes, '\0');
  while (!console.wants_stop()) {
    const auto bytes = read_some(buffer);
    bytes ? lines.add(*bytes) : lines.finish();
    flush();
    if (!bytes) break;
    if (status.is_due()) status.report(std::nullopt);
  }
  if (source.fleet.size() == 0 && scorer.counts().rejects > 0)
    throw input_error("No line of standard input could be read. The reasons are above.");
  status.finish();
}

}  // namespace wearcast::stream
