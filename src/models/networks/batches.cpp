#include "networks/batches.hpp"

#include <algorithm>

#include "windows/feature_scaling.hpp"

namespace wearcast::networks {

Batches::Batches(const Communicator& comm, const Examples& examples, const RowMask& rows,
                 const Coding& coding, std::size_t inputs)
    : comm_(comm),
      examples_(examples),
      coding_(coding),
      inputs_(inputs),
      width_(inputs + coding.targets() + 1),
      rows_(rows_in(rows)),
      mean_weight_(weighted_sum(comm, {examples.design, {}, rows, examples.weights},
                                [](std::size_t /*row*/) { return 1.0; })),
      sent_(static_cast<std::size_t>(comm.size())) {
  const auto parts = static_cast<std::int64_t>(coding.parts());
  for (const std::int64_t own : comm.all_gather(std::ssize(rows_)))
    starts_.push_back(starts_.back() + own * parts);
  const std::int64_t row_count = count() / parts;
  mean_weight_ /= static_cast<double>(row_count);
}

double Batches::mean_squared_weight() const {
  if (!examples_.weights) return 1;
  ExactSum sum;
  for (const std::size_t row : rows_) {
    const double weight = (*examples_.weights)[row] / mean_weight_;
    sum.add(weight * weight);
  }
  return comm_.sum(sum) * static_cast<double>(coding_.parts()) / static_cast<double>(count());
}

void Batches::write(std::int64_t own_example, float* record) const {
  const std::size_t row = rows_[static_cast<std::size_t>(own_example) / coding_.parts()];
  const std::size_t part = static_cast<std::size_t>(own_example) % coding_.parts();
  coding_.write_inputs(examples_.design, row, part, record);
  coding_.write_targets(examples_, row, part, record + inputs_);
  record[width_ - 1] = examples_.weights ? static_cast<float>((*examples_.weights)[row] / mean_weight_) : 1;
}

Matrix Batches::fetch(const Random& random, std::uint64_t epoch, std::int64_t first, std::size_t size) {
  // Philox itself would take a tenth of a small network's time, so it only gives the keys.
  const std::array<std::uint32_t, 4> keys = random.words(0, epoch);
  const auto scramble = [&](std::uint64_t round, std::uint64_t value) {
    constexpr std::uint64_t kGoldenRatio = 0x9e3779b97f4a7c15;
    value = (value + keys[round - 1]) * kGoldenRatio;
    return ((value ^ (value >> 32)) * kGoldenRatio) >> 32;
  };
  const auto me = static_cast<std::size_t>(comm_.rank());
  const std::size_t groups = (size + kGroupSize - 1) / kGroupSize;
  const auto start_of = [&](std::size_t rank) {
    return std::min(size, groups * rank / sent_.size() * kGroupSize);
  };
  const std::size_t own_count = start_of(me + 1) - start_of(me);
  own_.resize(own_count * width_);

  // The examples that other ranks send, each as that rank and its place here.
  std::vector<std::pair<std::size_t, std::size_t>> awaited;
  for (std::size_t rank = 0; rank < sent_.size(); ++rank) {
    Buffer<float>& sent = sent_[rank];
    sent.clear();
    for (std::size_t place = 0, start = start_of(rank), end = start_of(rank + 1); start + place < end;
         ++place) {
      const std::int64_t example =
          shuffled(first + static_cast<std::int64_t>(start + place), count(), scramble);
      const auto holder =
          static_cast<std::size_t>(std::ranges::upper_bound(starts_, example) - starts_.begin() - 1);
      if (holder != me) {
        if (rank == me) awaited.emplace_back(holder, place);
        continue;
      }
      if (rank != me) sent.resize(sent.size() + width_);
      write(example - starts_[me], rank == me ? &own_[place * width_] : &sent[sent.size() - width_]);
    }
  }
  comm_.exchange(std::vector<std::span<const float>>(sent_.begin(), sent_.end()), received_);
  std::ranges::sort(awaited);
  for (std::size_t i = 0; i < awaited.size(); ++i)
    std::copy_n(&received_[i * width_], width_, &own_[awaited[i].second * width_]);
  return {own_.data(), own_count, width_};
}

}  // namespace wearcast::networks
