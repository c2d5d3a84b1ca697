#include "cuts.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <utility>

#include "wearcast/core/bytes.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/parallel/job.hpp"

namespace wearcast::extraction {
namespace {

/// The rows of a file that have one value of the keys. Positions count those rows alone.
struct Recording {
  /// Of the next row that this rank will read.
  std::int64_t position = 0;
  /// How many lie in this rank's share, and in the whole file.
  std::int64_t own_rows = 0;
  std::int64_t all_rows = 0;
  /// The positions that this rank's cuts cover, and the rows of one cut.
  std::int64_t first = 0;
  std::int64_t end = 0;
  std::int64_t cut_rows = 0;
  Cut open;
};

/// Calls `visit` for each run of rows with equal keys, which it gets as bytes. Returns the rows without a
/// key.
template <class Visit>
std::int64_t for_each_run(const Table& piece, std::span<const std::size_t> keys, Visit visit) {
  std::int64_t without_key = 0;
  for (std::size_t first = 0, end = 0; first < piece.share.rows; first = end) {
    const auto has_same_keys = [&](std::size_t row) {
      return std::ranges::all_of(keys, [&](std::size_t key) {
        return piece.columns[key].values[row] == piece.columns[key].values[first];
      });
    };
    // A missing key is not equal to itself.
    end = first;
    while (end < piece.share.rows && has_same_keys(end)) ++end;
    if (end == first) {
      ++without_key;
      ++end;
      continue;
    }
    std::string bytes;
    for (const std::size_t key : keys) {
      const Column& column = piece.columns[key];
      // Adding 0 turns -0 into 0.
      const double value = column.values[first] + 0.0;
      column.is_text ? ByteWriter{bytes}(column.levels[static_cast<std::size_t>(value)])
                     : ByteWriter{bytes}(value);
    }
    visit(bytes, RowRange{first, end - first});
  }
  return without_key;
}

class CutFinder {
 public:
  CutFinder(const DataFiles& file, const RawColumns& columns, std::int64_t rows, const RangeReader& read)
      : comm_(file.comm()), columns_(columns), share_(Share::of(rows, comm_)), read_(read) {}

  /// Returns this rank's rows without a key.
  std::int64_t count_own_rows() {
    if (columns_.by.empty()) {
      recordings_[""].own_rows = static_cast<std::int64_t>(share_.rows);
      return 0;
    }
    // A small share is read once, and a large one first for its keys alone.
    const bool fits = std::cmp_less_equal(share_.rows, piece_rows());
    std::vector<ColumnRequest> requests = fits ? columns_.requests : std::vector<ColumnRequest>();
    std::vector<std::size_t> keys = columns_.by;
    for (std::size_t i = 0; i < keys.size() && !fits; ++i)
      requests.push_back(columns_.requests[std::exchange(keys[i], i)]);
    std::int64_t without_key = 0;
    for (std::int64_t first = share_.first_row; first < share_.end_row(); first += piece_rows()) {
      Table piece = read_(requests, first, std::min(piece_rows(), share_.end_row() - first));
      without_key += for_each_run(piece, keys, [&](const std::string& key, RowRange run) {
        recordings_[key].own_rows += static_cast<std::int64_t>(run.count);
      });
      if (fits) whole_share_ = std::move(piece);
    }
    return without_key;
  }

  /// Collective. Returns the rows after the last whole window, of the recordings that begin on this rank.
  std::int64_t assign_cuts(std::int64_t window) {
    std::vector<std::string> keys;
    std::vector<std::array<std::int64_t, 2>> counts;
    for (const auto& [key, recording] : recordings_) {
      keys.push_back(key);
      counts.push_back({comm_.rank(), recording.own_rows});
    }
    keys = comm_.concatenate(keys);
    counts = comm_.concatenate(counts);
    for (std::size_t i = 0; i < keys.size(); ++i) {
      const auto own = recordings_.find(keys[i]);
      if (own == recordings_.end()) continue;
      const auto [rank, rows] = counts[i];
      own->second.all_rows += rows;
      own->second.position += rank < comm_.rank() ? rows : 0;
    }
    std::int64_t left_over = 0;
    for (auto& [key, recording] : recordings_) {
      const std::int64_t rows = recording.cut_rows = window > 0 ? window : recording.all_rows;
      const auto cuts_begun_before = [&](std::int64_t position) {
        return position / rows + (position % rows > 0 ? 1 : 0);
      };
      const std::int64_t whole_cuts = recording.all_rows / rows;
      recording.first = std::min(whole_cuts, cuts_begun_before(recording.position)) * rows;
      recording.end = std::min(whole_cuts, cuts_begun_before(recording.position + recording.own_rows)) * rows;
      wanted_rows_ += recording.end - recording.first;
      if (recording.position == 0 && recording.own_rows > 0) left_over += recording.all_rows % rows;
    }
    return left_over;
  }

  void read_cuts(const std::function<void(const Cut&)>& take) {
    // Past the end of the share, the last cut is usually all that is still wanted.
    constexpr std::int64_t kLeastRows = 65536;
    for (std::int64_t first = share_.first_row; wanted_rows_ > 0;) {
      const std::int64_t rows = std::min({piece_rows(), share_.total_rows - first,
                                          std::max({share_.end_row() - first, wanted_rows_, kLeastRows})});
      // Only a file that has changed since its keys were counted ends early, and `read_ranges` reports that.
      if (rows == 0) return;
      const Table piece = whole_share_.share.rows > 0 ? std::exchange(whole_share_, {})
                                                      : read_(columns_.requests, first, rows);
      for_each_run(piece, columns_.by, [&](const std::string& key, RowRange run) {
        if (const auto found = recordings_.find(key); found != recordings_.end())
          add_run(piece, run, found->second, take);
      });
      first = piece.share.end_row();
    }
  }

 private:
  std::int64_t piece_rows() const {
    constexpr std::int64_t kPieceCells = 4'000'000;
    return std::max<std::int64_t>(kBlockRows, kPieceCells / std::ssize(columns_.requests));
  }

  void add_run(const Table& piece, RowRange run, Recording& recording,
               const std::function<void(const Cut&)>& take) {
    const std::int64_t start =
        std::exchange(recording.position, recording.position + static_cast<std::int64_t>(run.count));
    const std::int64_t end = std::min(recording.position, recording.end);
    for (std::int64_t position = std::max(start, recording.first); position < end;) {
      const std::int64_t cut_end = (position / recording.cut_rows + 1) * recording.cut_rows;
      const std::int64_t count = std::min(end, cut_end) - position;
      const std::size_t row = run.first + static_cast<std::size_t>(position - start);
      if (position % recording.cut_rows == 0)
        recording.open = open_cut(piece, row, recording.cut_rows, cut_end);
      append(piece, {row, static_cast<std::size_t>(count)}, recording.open);
      wanted_rows_ -= count;
      position += count;
      if (position == cut_end) take(std::exchange(recording.open, {}));
    }
  }

  Cut open_cut(const Table& piece, std::size_t row, std::int64_t rows, std::int64_t end) const {
    Cut cut{piece.share.first_row + static_cast<std::int64_t>(row), piece.locate(row), end / rows,
            std::vector<CutColumn>(piece.columns.size())};
    // The transforms take about this much for each row, whatever the number of signals.
    constexpr double kWorkingBytes = 150;
    limit_.require(
        static_cast<double>(rows) * (kWorkingBytes + 8 * static_cast<double>(piece.columns.size())),
        message("{}: a cut of {}, which [[by]] or [[window]] could divide,", cut.place,
                counted(rows, "row")));
    for (std::size_t i = 0; i < cut.columns.size(); ++i) {
      if (!columns_.is_text(i)) cut.columns[i].values.reserve(static_cast<std::size_t>(rows));
    }
    return cut;
  }

  void append(const Table& piece, RowRange rows, Cut& cut) const {
    for (std::size_t i = 0; i < cut.columns.size(); ++i) {
      const Column& column = piece.columns[i];
      CutColumn& own = cut.columns[i];
      const auto values = std::span(column.values).subspan(rows.first, rows.count);
      if (columns_.is_text(i)) {
        append_texts(column, values, own);
      } else if (column.is_text) {
        // It was empty at the start of the first file, as a column of comments is.
        own.values.resize(own.values.size() + values.size(), kMissing);
      } else {
        own.values.insert(own.values.end(), values.begin(), values.end());
      }
    }
  }

  static void append_texts(const Column& column, std::span<const double> codes, CutColumn& own) {
    for (const double code : codes) {
      if (own.has_other_texts) return;
      if (is_missing(code)) continue;
      const std::string& text = column.levels[static_cast<std::size_t>(code)];
      if (own.text.empty()) own.text = text;
      own.has_other_texts = own.text != text;
    }
  }

  Communicator comm_;
  const RawColumns& columns_;
  Share share_;
  const RangeReader& read_;
  MemoryLimit limit_ = memory_limit(comm_);
  std::map<std::string, Recording> recordings_;
  /// Empty unless counting the keys has read all of it.
  Table whole_share_;
  std::int64_t wanted_rows_ = 0;
};

}  // namespace

void for_each_cut(const DataFiles& file, const RawColumns& columns, std::int64_t window, UnusedRows& unused,
                  const std::function<void(const Cut&)>& take) {
  file.read_ranges([&](std::int64_t rows, const RangeReader& read) {
    CutFinder finder(file, columns, rows, read);
    file.comm().together([&] { unused.without_key += finder.count_own_rows(); });
    unused.after_last_window += finder.assign_cuts(window);
    file.comm().together([&] { finder.read_cuts(take); });
  });
}

}  // namespace wearcast::extraction
