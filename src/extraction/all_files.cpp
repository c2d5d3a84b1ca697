#include "all_files.hpp"

#include <algorithm>
#include <filesystem>
#include <numeric>

#include "sampling_rate.hpp"
#include "table_reading.hpp"
#include "wearcast/core/bytes.hpp"
#include "wearcast/core/name_index.hpp"
#include "wearcast/core/names.hpp"

namespace wearcast::extraction {
namespace {

/// Collective.
std::vector<double> sizes_of(const Communicator& comm, const std::vector<std::string>& files) {
  // Opening a file costs about as much as reading this many bytes.
  constexpr double kBytesToOpen = 100'000;
  std::vector<double> sizes(files.size());
  for (auto file = static_cast<std::size_t>(comm.rank()); file < files.size();
       file += static_cast<std::size_t>(comm.size())) {
    std::error_code failure;
    const std::uintmax_t bytes = std::filesystem::file_size(files[file], failure);
    sizes[file] = kBytesToOpen + (failure ? 0 : static_cast<double>(bytes));
  }
  comm.max(sizes);
  return sizes;
}

/// One rank's work.
class FileMeasurer {
 public:
  FileMeasurer(const Communicator& comm, const Plan& plan, const ReadOptions& reading)
      : plan_(plan),
        reading_(for_one_file(reading)),
        known_(plan.columns.all_names),
        measurer_(comm, plan, reading) {}

  /// Collective over `ranks`.
  void measure(const Communicator& ranks, std::size_t file) {
    const auto remark = [&](const std::string& text) {
      if (ranks.is_root()) remarks_.emplace_back(file, text);
    };
    reading_.remark = [&](const Warning& warning) { remark(warning.text); };
    const DataFiles data = plan_.open(ranks, file, reading_);
    const RawColumns& columns = plan_.columns;
    check_units(data, columns);
    for (const std::string& name : data.column_names()) {
      if (columns.are_signals_guessed && !known_.find(name))
        remark(fmt::format("{}: left out the column \"{}\", which the first file does not have.",
                           data.first_path(), name));
    }
    std::optional<double> time_unit;
    if (columns.time && plan_.options.rate == 0 && !columns.time_formats[*columns.time])
      time_unit = seconds_in_unit(columns.name(*columns.time), data.unit_of(columns.name(*columns.time)));
    for_each_cut(data, columns, plan_.options.window, unused_, [&](const Cut& cut) {
      ByteWriter writer{rows_};
      measurer_.measure(cut, file, time_unit).transfer(writer);
    });
  }

  /// Collective.
  MeasuredCuts gather(const Communicator& comm) {
    MeasuredCuts all{.unused = {comm.sum(unused_.without_key), comm.sum(unused_.after_last_window)}};
    std::vector<std::string> remarks;
    remarks.reserve(remarks_.size());
    // The file's number goes first, so that the order does not depend on the ranks.
    for (const auto& [file, text] : remarks_) remarks.push_back(fmt::format("{:012}{}", file, text));
    remarks = comm.concatenate(remarks);
    std::ranges::sort(remarks);
    for (const std::string& text : remarks) all.remarks.push_back(text.substr(12));

    if (!comm.is_root()) comm.send(0, rows_);
    for (int rank = 0; rank < comm.size() && comm.is_root(); ++rank) {
      const std::string bytes = rank == 0 ? std::move(rows_) : comm.receive(rank).bytes;
      for (ByteReader reader{bytes}; !reader.bytes.empty();) all.rows.emplace_back().transfer(reader);
    }
    std::ranges::sort(all.rows, {}, [](const CutRow& row) { return std::pair(row.file, row.first_row); });
    return all;
  }

 private:
  const Plan& plan_;
  ReadOptions reading_;
  NameIndex known_;
  CutMeasurer measurer_;
  std::string rows_;
  UnusedRows unused_;
  std::vector<std::pair<std::size_t, std::string>> remarks_;
};

}  // namespace

MeasuredCuts measure_files(const Communicator& comm, const Plan& plan, const ReadOptions& reading) {
  std::vector<double> sizes = plan.table ? std::vector{1.0} : sizes_of(comm, plan.files);
  const auto ranks = static_cast<double>(comm.size());
  // A file that is over a quarter of one rank's work would leave the others waiting, so all ranks share its
  // cuts.
  const double largest_alone = std::accumulate(sizes.begin(), sizes.end(), 0.0) / (4 * ranks);
  std::vector<std::size_t> shared;
  for (std::size_t file = 0; file < sizes.size(); ++file) {
    if (plan.divides_files() && sizes[file] > largest_alone) sizes[shared.emplace_back(file)] = 0;
  }

  FileMeasurer own(comm, plan, reading);
  comm.together([&] {
    const double per_rank = std::accumulate(sizes.begin(), sizes.end(), 0.0) / ranks;
    double passed = 0;
    for (std::size_t file = 0; file < sizes.size(); passed += sizes[file++]) {
      if (sizes[file] > 0 && static_cast<int>((passed + sizes[file] / 2) / per_rank) == comm.rank())
        own.measure(Communicator::self(), file);
    }
  });
  for (const std::size_t file : shared) own.measure(comm, file);
  return own.gather(comm);
}

}  // namespace wearcast::extraction
