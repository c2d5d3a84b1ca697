#include <algorithm>
#include <array>

#include "kafka/checkpoints.hpp"
#include "status.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/parallel/job.hpp"
#include "wearcast/stream/score.hpp"

namespace wearcast::stream {
namespace {

/// A crash repeats the alerts since the last checkpoint, so one follows an alert this soon.
constexpr double kSecondsAfterAlert = 0.2;

std::string list_numbers(const std::vector<std::int32_t>& partitions) {
  std::vector<std::string> names;
  names.reserve(partitions.size());
  for (const std::int32_t partition : partitions) names.push_back(std::to_string(partition));
  return list_names(names, 32);
}

class GroupMember {
 public:
  GroupMember(const Pipeline& pipeline, const ScoringOptions& options, const KafkaOptions& kafka,
              const GroupOptions& group, const Monitor& monitor)
      : options_(group),
        monitor_(monitor),
        scorer_(
            pipeline, options,
            [this](MessageKind kind, std::string_view key, std::string_view json) {
              producer_.send(outputs_[static_cast<std::size_t>(kind)], key, json);
            },
            monitor),
        cluster_(kafka, monitor),
        group_(!group.group.empty()
                   ? group.group
                   : cluster_.settings().find("group.id").value_or("wearcast-" + group.topics.predictions)),
        producer_(cluster_),
        consumer_(cluster_, group.topics.input, group_),
        input_partitions_(consumer_.await_topic()),
        outputs_{producer_.open(group.topics.predictions), producer_.open(group.topics.alerts),
                 producer_.open(group.topics.rejects)},
        state_(producer_.open(group.topics.state)),
        checkpointer_(scorer_, producer_, consumer_, state_,
                      {group.topics.state, state_.partitions, group.topics.input, group_}),
        status_(scorer_, options.report_seconds, monitor) {}

  void run() {
    const Consumer::Handlers handlers{
        std::bind_front(&GroupMember::take, this), std::bind_front(&GroupMember::reach_end, this),
        std::bind_front(&GroupMember::take_over, this), std::bind_front(&GroupMember::hand_over, this)};
    if (!cluster_.wants_stop()) {
      consumer_.subscribe();
      monitor_.log(fmt::format("Joining group {} on topic {}.", group_, options_.topics.input));
    }
    while (!cluster_.wants_stop() && !is_done()) {
      follow_other_scorers();
      int wait = checkpointer_.is_under_way() ? 5 : 50;
      for (std::size_t events = 0; events < kBatchRows && consumer_.poll(wait, handlers); ++events) wait = 0;
      scorer_.flush();
      producer_.poll(0);
      save_when_due();
      if (status_.is_due()) status_.report(lag());
    }
    if (!checkpointer_.finish([&] { return cluster_.is_out_of_time(); })) {
      throw run_error(
          "The brokers did not confirm the last outputs within {:g} s. Their records are not committed, and "
          "the next scorer will score them again.",
          kDrainSeconds);
    }
    status_.finish();
  }

 private:
  bool is_done() const {
    return options_.stop_at_end && is_assigned_ &&
           std::ranges::all_of(at_end_, [](const auto& entry) { return entry.second; });
  }

  void take(const rd_kafka_message_t& message) {
    if (note_offset(message.partition, message.offset, false))
      scorer_.take({message.partition, message.offset}, key_of(message), value_of(message));
  }

  void reach_end(std::int32_t partition, std::int64_t offset) {
    if (note_offset(partition, offset, true)) scorer_.state_of(partition).next_offset = offset;
  }

  /// Returns whether the partition is this member's.
  bool note_offset(std::int32_t partition, std::int64_t offset, bool at_end) {
    const auto held = at_end_.find(partition);
    if (held == at_end_.end()) return false;
    held->second = at_end;
    // Transactions and compaction leave harmless gaps between offsets.
    const std::int64_t expected = scorer_.state_of(partition).next_offset.value_or(offset);
    if (offset < expected || (offset > expected && consumer_.bounds(partition).first > expected)) {
      monitor_.warn({WarningKind::partial_history,
                     fmt::format("Partition {} no longer has offset {}, and continues at {}. Records may be "
                                 "lost, so its tools are marked partial_history.",
                                 partition, expected, offset)});
      scorer_.state_of(partition).tools.mark_all_partial();
    }
    return true;
  }

  /// Adding partitions moves a key, perhaps to a different scorer. Only its saved states then
  /// show that the tool has earlier records.
  void follow_other_scorers() {
    if (states_) states_->follow(std::bind_front(&Scorer::note_tools_elsewhere, &scorer_));
  }

  void count_partitions(const std::vector<std::int32_t>& assigned) {
    std::int32_t count = consumer_.await_topic(true);
    // The broker that answered may not know yet.
    for (const std::int32_t partition : assigned) count = std::max(count, partition + 1);
    if (count <= input_partitions_) return;
    monitor_.warn({WarningKind::partial_history,
                   fmt::format("Topic {} has grown from {} to {} partitions. Tools that move to another "
                               "partition lose their history, and are marked partial_history.",
                               options_.topics.input, input_partitions_, count)});
    input_partitions_ = count;
  }

  Offsets take_over(const std::vector<std::int32_t>& partitions) {
    count_partitions(partitions);
    SavedStates& states = states_.emplace(cluster_, checkpointer_.topic(), input_partitions_);
    Offsets starts;
    if (cluster_.wants_stop()) return starts;
    // A cooperative member has kept these partitions, so they are not another scorer's.
    for (const auto& entry : at_end_) states.take(entry.first);
    std::size_t restored = 0;
    for (const std::int32_t partition : partitions) {
      const std::optional<RestoredChain> state = states.take(partition);
      if (state) scorer_.restore(partition, state->saved);
      restored += state ? 1 : 0;
      checkpointer_.add(partition, state ? state->generation : 0);
      if (const auto offset = scorer_.state_of(partition).next_offset) starts[partition] = *offset;
      at_end_[partition] = false;
    }
    scorer_.forget_tools_elsewhere();
    follow_other_scorers();
    // A cooperative member is first given nothing, and then what the others have let go of.
    is_assigned_ = !at_end_.empty() || !consumer_.is_cooperative();
    monitor_.log(partitions.empty() ? "Was given no partition."
                                    : fmt::format("Took over partitions {} ({} with a saved state).",
                                                  list_numbers(partitions), restored));
    return starts;
  }

  void hand_over(const std::vector<std::int32_t>& partitions, bool lost) {
    const double deadline = seconds_since_start() + kDrainSeconds;
    const bool saved = !lost && checkpointer_.finish([&] {
      return cluster_.is_out_of_time() || seconds_since_start() > deadline;
    });
    for (const std::int32_t partition : partitions) {
      scorer_.forget(partition);
      checkpointer_.remove(partition);
      at_end_.erase(partition);
    }
    is_assigned_ = false;
    if (!partitions.empty())
      monitor_.log(
          fmt::format("{} partitions {}.", saved ? "Handed over" : "Lost", list_numbers(partitions)));
  }

  void save_when_due() {
    const double waited = seconds_since_start() - saved_at_;
    const bool has_alerted = scorer_.counts().alerts > saved_alerts_;
    if (!checkpointer_.is_under_way() &&
        (waited >= options_.commit_seconds || (has_alerted && waited >= kSecondsAfterAlert))) {
      checkpointer_.begin();
      saved_at_ = seconds_since_start();
      saved_alerts_ = scorer_.counts().alerts;
    }
    checkpointer_.advance();
  }

  std::optional<std::int64_t> lag() {
    std::int64_t total = 0;
    for (const auto& entry : at_end_) {
      const std::int64_t end = consumer_.bounds(entry.first).second;
      const std::optional<std::int64_t> next = scorer_.state_of(entry.first).next_offset;
      if (end < 0 || !next) return std::nullopt;
      total += std::max<std::int64_t>(0, end - *next);
    }
    return at_end_.empty() ? std::nullopt : std::optional(total);
  }

  const GroupOptions& options_;
  const Monitor& monitor_;
  Scorer scorer_;
  Cluster cluster_;
  std::string group_;
  Producer producer_;
  Consumer consumer_;
  /// Known before any other topic is opened, so that a misspelled input makes the brokers create none.
  std::int32_t input_partitions_;
  /// By `MessageKind`.
  std::array<Producer::Destination, 3> outputs_;
  Producer::Destination state_;
  Checkpointer checkpointer_;
  StatusReporter status_;
  std::optional<SavedStates> states_;

  /// For each of this member's partitions, whether it has been read to its end.
  std::map<std::int32_t, bool> at_end_;
  bool is_assigned_ = false;
  double saved_at_ = 0;
  std::int64_t saved_alerts_ = 0;
};

}  // namespace

void score_topics(const Pipeline& pipeline, const ScoringOptions& options, const KafkaOptions& kafka,
                  const GroupOptions& group, const Monitor& monitor) {
  GroupMember(pipeline, options, kafka, group, monitor).run();
}

}  // namespace wearcast::stream
