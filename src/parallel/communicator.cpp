#include "wearcast/parallel/communicator.hpp"

#include <mpi.h>

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "group_handle.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast {
namespace {

constexpr int kMessageTag = 1;
constexpr int kContinuationTag = 2;
constexpr int kExchangeTag = 3;

template <class Visit>
void for_each_piece(const GroupHandle& group, std::size_t count, Visit visit) {
  const std::size_t piece_size = group.options().piece_size;
  for (std::size_t first = 0; first < count; first += piece_size) {
    visit(first, static_cast<int>(std::min(piece_size, count - first)));
  }
}

template <class T>
void all_reduce(const GroupHandle& group, std::span<T> values, MPI_Datatype type, MPI_Op operation) {
  for_each_piece(group, values.size(), [&](std::size_t first, int count) {
    MPI_Allreduce(MPI_IN_PLACE, &values[first], count, type, operation, group.comm());
  });
}

template <class T>
void reduce(GroupHandle& group, std::string_view name, std::span<T> values, MPI_Datatype type,
            MPI_Op operation) {
  group.collective({name, "elements", values.size()}, values.size_bytes(), [&] {
    if (group.team() == nullptr) return all_reduce(group, values, type, operation);
    group.team()->reduce(group.rank(), values, [is_min = operation == MPI_MIN](T first, T second) {
      return is_min ? std::min(first, second) : std::max(first, second);
    });
  });
}

void reduce_extremes(GroupHandle& group, std::string_view name, std::span<double> values, MPI_Op operation) {
  // 0 and -0 compare equal, so which of them wins would depend on the order of ranks.
  for (double& value : values) value += 0.0;
  reduce(group, name, values, MPI_DOUBLE, operation);
}

}  // namespace

Communicator::Communicator(std::shared_ptr<GroupHandle> handle)
    : handle_(std::move(handle)), rank_(handle_->rank()), size_(handle_->size()) {}

Communicator Communicator::world() {
  // One handle, so that all ranks have set up the same in it, whichever call each got its communicator from.
  static const auto handle = std::make_shared<GroupHandle>(MPI_COMM_WORLD);
  return Communicator(handle);
}

Communicator Communicator::self() { return Communicator(std::make_shared<GroupHandle>()); }

Communicator Communicator::split(int colour) const {
  if (ThreadTeam* team = handle_->team()) {
    auto [part, rank] = team->split(rank_, colour);
    return Communicator(std::make_shared<GroupHandle>(std::move(part), rank));
  }
  if (size_ == 1) return self();
  MPI_Comm part = MPI_COMM_NULL;
  handle_->collective({"split"}, 0, [&] { MPI_Comm_split(handle_->comm(), colour, rank_, &part); });
  return Communicator(std::make_shared<GroupHandle>(part, handle_->options()));
}

Traffic Communicator::measure(const std::function<void(const Communicator&)>& work) const {
  if (size_ == 1 || handle_->team() != nullptr) {
    work(size_ == 1 ? self() : *this);
    return {};
  }
  handle_->check_call({"measure"});
  GroupOptions options = handle_->options();
  options.traffic = std::make_shared<Traffic>();
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(handle_->comm(), &copy);
  work(Communicator(std::make_shared<GroupHandle>(copy, options)));
  return *options.traffic;
}

void Communicator::barrier() const {
  if (ThreadTeam* team = handle_->team()) return team->barrier();
  handle_->collective({"barrier"}, 0, [&] { MPI_Barrier(handle_->comm()); });
}

void Communicator::sleeping_barrier() const {
  if (size_ == 1) return;
  if (handle_->team() != nullptr) return barrier();
  handle_->check_call({"sleeping_barrier"}, /*sleep=*/true);
  MPI_Request arrival = MPI_REQUEST_NULL;
  MPI_Ibarrier(handle_->comm(), &arrival);
  sleep_until_complete(arrival);
}

void Communicator::sum(std::span<std::int64_t> values) const {
  handle_->collective({"sum", "elements", values.size()}, values.size_bytes(), [&] {
    if (ThreadTeam* team = handle_->team()) {
      // As MPI's, the sum wraps around.
      team->reduce(rank_, values, [](std::uint64_t first, std::uint64_t second) {
        return static_cast<std::int64_t>(first + second);
      });
    } else if (values.size() >= handle_->options().long_sum && handle_->node_sum().is_usable()) {
      handle_->node_sum().sum(values);
    } else {
      all_reduce(*handle_, values, MPI_INT64_T, MPI_SUM);
    }
  });
}
void Communicator::min(std::span<std::int64_t> values) const {
  reduce(*handle_, "min of integers", values, MPI_INT64_T, MPI_MIN);
}
void Communicator::max(std::span<std::int64_t> values) const {
  reduce(*handle_, "max of integers", values, MPI_INT64_T, MPI_MAX);
}
void Communicator::min(std::span<double> values) const {
  reduce_extremes(*handle_, "min of doubles", values, MPI_MIN);
}
void Communicator::max(std::span<double> values) const {
  reduce_extremes(*handle_, "max of doubles", values, MPI_MAX);
}

void Communicator::sum(std::span<ExactSum> values) const {
  static_assert(std::has_unique_object_representations_v<ExactSum>);
  if (size_ == 1) return handle_->skip_collective();
  for (ExactSum& value : values) value.normalize();
  sum({reinterpret_cast<std::int64_t*>(values.data()), values.size_bytes() / sizeof(std::int64_t)});
  for (ExactSum& value : values) value.normalize();
}

std::int64_t Communicator::sum(std::int64_t value) const {
  sum({&value, 1});
  return value;
}

double Communicator::sum(ExactSum value) const {
  sum({&value, 1});
  return value.value();
}

double Communicator::max(double value) const {
  max({&value, 1});
  return value;
}

void Communicator::broadcast(std::string& bytes, int root) const {
  const CallSignature signature{"broadcast", "root", static_cast<std::size_t>(root)};
  handle_->collective(signature, rank_ == root ? bytes.size() : 0, [&] {
    if (ThreadTeam* team = handle_->team()) return team->broadcast(rank_, bytes, root);
    std::uint64_t length = bytes.size();
    MPI_Bcast(&length, 1, MPI_UINT64_T, root, handle_->comm());
    bytes.resize(length);
    for_each_piece(*handle_, length, [&](std::size_t first, int count) {
      MPI_Bcast(&bytes[first], count, MPI_BYTE, root, handle_->comm());
    });
  });
}

void Communicator::concatenate_bytes(std::span<const std::byte> bytes, std::size_t element_size,
                                     const Resize& resize) const {
  if (handle_->team() != nullptr)
    return exchange_bytes(std::vector(static_cast<std::size_t>(size_), bytes), element_size, resize);
  const CallSignature signature{"concatenate", "element size", element_size};
  const std::uint64_t length = bytes.size();
  std::vector<std::uint64_t> lengths(static_cast<std::size_t>(size_));
  handle_->collective(signature, sizeof length, [&] {
    MPI_Allgather(&length, 1, MPI_UINT64_T, lengths.data(), 1, MPI_UINT64_T, handle_->comm());
  });
  const std::uint64_t total = std::accumulate(lengths.begin(), lengths.end(), std::uint64_t{0});
  if (size_ == 1 || total > handle_->options().piece_size) {
    exchange_bytes(std::vector(lengths.size(), bytes), element_size, resize);
    return;
  }
  const std::vector<int> counts(lengths.begin(), lengths.end());
  std::vector<int> starts(counts.size());
  std::exclusive_scan(counts.begin(), counts.end(), starts.begin(), 0);
  std::byte* all = resize(total / element_size);
  if (total == 0) return;
  handle_->collective(signature, length, [&] {
    MPI_Allgatherv(bytes.data(), static_cast<int>(length), MPI_BYTE, all, counts.data(), starts.data(),
                   MPI_BYTE, handle_->comm());
  });
}

std::vector<std::string> Communicator::concatenate(const std::vector<std::string>& texts) const {
  std::vector<std::size_t> lengths;
  std::string joined;
  for (const std::string& text : texts) {
    lengths.push_back(text.size());
    joined += text;
  }
  const std::vector<char> letters = concatenate(std::span<const char>(joined));
  std::vector<std::string> all;
  const char* next = letters.data();
  for (const std::size_t length : concatenate(lengths)) {
    all.emplace_back(next, next + length);
    next += length;
  }
  return all;
}

void Communicator::exchange_bytes(const std::vector<std::span<const std::byte>>& parts,
                                  std::size_t element_size, const Resize& resize) const {
  if (size_ == 1) {
    handle_->skip_collective();
    std::ranges::copy(parts[0], resize(parts[0].size() / element_size));
    return;
  }
  if (ThreadTeam* team = handle_->team())
    return team->exchange(rank_, parts, [&](std::size_t bytes) { return resize(bytes / element_size); });
  std::vector<std::uint64_t> outgoing(parts.size());
  std::ranges::transform(parts, outgoing.begin(), [](const auto& part) { return part.size(); });
  const std::uint64_t bytes_sent =
      std::reduce(outgoing.begin(), outgoing.end()) - outgoing[static_cast<std::size_t>(rank_)];
  handle_->collective({"exchange", "element size", element_size}, bytes_sent, [&] {
    MPI_Comm comm = handle_->comm();
    std::vector<std::uint64_t> incoming(parts.size());
    MPI_Alltoall(outgoing.data(), 1, MPI_UINT64_T, incoming.data(), 1, MPI_UINT64_T, comm);
    std::byte* next = resize(std::reduce(incoming.begin(), incoming.end()) / element_size);
    std::vector<MPI_Request> requests;
    for (std::size_t other = 0; other < parts.size(); ++other) {
      const int peer = static_cast<int>(other);
      for_each_piece(*handle_, incoming[other], [&](std::size_t first, int count) {
        MPI_Irecv(next + first, count, MPI_BYTE, peer, kExchangeTag, comm, &requests.emplace_back());
      });
      next += incoming[other];
      for_each_piece(*handle_, outgoing[other], [&](std::size_t first, int count) {
        MPI_Isend(&parts[other][first], count, MPI_BYTE, peer, kExchangeTag, comm, &requests.emplace_back());
      });
    }
    MPI_Waitall(static_cast<int>(requests.size()), requests.data(), MPI_STATUSES_IGNORE);
  });
}

void Communicator::send(int destination, std::string_view bytes) const {
  if (ThreadTeam* team = handle_->team()) return team->send(destination, {rank_, std::string(bytes)});
  if (size_ == 1) {
    handle_->own_messages().emplace_back(bytes);
    return;
  }
  const std::uint64_t length = bytes.size();
  handle_->point_to_point(length, [&] {
    MPI_Send(&length, 1, MPI_UINT64_T, destination, kMessageTag, handle_->comm());
    for_each_piece(*handle_, length, [&](std::size_t first, int count) {
      MPI_Send(&bytes[first], count, MPI_BYTE, destination, kContinuationTag, handle_->comm());
    });
  });
}

Message Communicator::receive(std::optional<int> source) const {
  if (ThreadTeam* team = handle_->team()) return team->receive(rank_, source);
  Message message;
  if (size_ == 1) {
    auto& waiting = handle_->own_messages();
    if (waiting.empty()) throw std::logic_error("A lone rank waits for a message that it has not sent.");
    message.bytes = std::move(waiting.front());
    waiting.pop_front();
    return message;
  }
  handle_->point_to_point(0, [&] {
    std::uint64_t length = 0;
    MPI_Status status;
    MPI_Recv(&length, 1, MPI_UINT64_T, source.value_or(MPI_ANY_SOURCE), kMessageTag, handle_->comm(),
             &status);
    message = {status.MPI_SOURCE, std::string(length, '\0')};
    for_each_piece(*handle_, length, [&](std::size_t first, int count) {
      MPI_Recv(&message.bytes[first], count, MPI_BYTE, message.source, kContinuationTag, handle_->comm(),
               MPI_STATUS_IGNORE);
    });
  });
  return message;
}

std::optional<Message> Communicator::try_receive() const {
  if (ThreadTeam* team = handle_->team()) return team->try_receive(rank_, {});
  if (size_ == 1) return handle_->own_messages().empty() ? std::nullopt : std::optional(receive());
  int waiting = 0;
  MPI_Status status;
  // Open MPI looks for a match before it polls the network, so the first probe can miss a waiting message.
  for (int attempt = 0; attempt < 2 && waiting == 0; ++attempt) {
    MPI_Iprobe(MPI_ANY_SOURCE, kMessageTag, handle_->comm(), &waiting, &status);
  }
  if (waiting == 0) return std::nullopt;
  return receive(status.MPI_SOURCE);
}

void Communicator::together(const std::function<void()>& work) const {
  std::int64_t first_failed = size_;
  std::string report;
  try {
    work();
  } catch (const Error& error) {
    first_failed = rank_;
    report = static_cast<char>(error.status()) + std::string(error.what());
  }
  min({&first_failed, 1});
  if (first_failed == size_) return;
  broadcast(report, static_cast<int>(first_failed));
  throw Error(static_cast<ExitStatus>(report[0]), report.substr(1));
}

}  // namespace wearcast
