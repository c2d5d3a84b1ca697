#include "commands/live.hpp"

#include <unistd.h>

#include <csignal>

#include "console.hpp"
#include "wearcast/core/error.hpp"

namespace wearcast::cli {
namespace {

/// `stream::kDrainSeconds`, and some more to leave the consumer group.
constexpr unsigned kSecondsToExit = 15;
constexpr std::size_t kLongestTopic = 249;

volatile std::sig_atomic_t stop_asked = 0;

const Parameter& connect_parameter() {
  static const Parameter parameter{.name = "connect-timeout",
                                   .default_value = stream::KafkaOptions().connect_seconds,
                                   .help = "seconds to wait at the start for the brokers and each topic",
                                   .excludes_minimum = true};
  return parameter;
}

void on_signal(int signal, void (*handler)(int)) {
  struct sigaction action {};
  action.sa_handler = handler;
  action.sa_flags = SA_RESTART;
  sigaction(signal, &action, nullptr);
}

/// The alarm is for what cannot be interrupted, such as a write to a pipe that nobody reads.
void catch_stops() {
  on_signal(SIGALRM, [](int /*signal*/) { _exit(static_cast<int>(ExitStatus::failed)); });
  for (const int signal : {SIGTERM, SIGINT}) {
    on_signal(signal, [](int /*signal*/) {
      if (stop_asked == 0) alarm(kSecondsToExit);
      stop_asked = 1;
    });
  }
}

}  // namespace

OptionGroup kafka_options(const std::vector<Option>& more) {
  OptionGroup group{"Kafka",
                    {{"brokers", "HOST:PORT,...",
                      "the Kafka brokers. Without them, records pass through standard input and output"},
                     {"kafka-config", "FILE",
                      "librdkafka's properties, such as those of TLS and SASL, as lines of NAME=VALUE"},
                     option_of(connect_parameter())}};
  group.options.insert(group.options.begin() + 1, more.begin(), more.end());
  return group;
}

std::optional<stream::KafkaOptions> kafka_wanted(const Arguments& arguments, const OptionGroup& group) {
  if (const auto brokers = arguments.text("brokers"))
    return stream::KafkaOptions{*brokers, arguments.text("kafka-config").value_or(""),
                                std::get<double>(arguments.value(connect_parameter()))};
  for (const Option& option : group.options) {
    if (arguments.text(option.name) && !arguments.configured.contains(option.name))
      throw input_error("--{} needs --brokers.", option.name);
  }
  return std::nullopt;
}

std::string topic_named(const Arguments& arguments, const std::string& option, const std::string& fallback) {
  std::string name =
      fallback.empty() ? arguments.required(option) : arguments.text(option).value_or(fallback);
  if (name.size() > kLongestTopic || name == "." || name == ".." ||
      name.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-") !=
          std::string::npos) {
    throw input_error(
        "--{} {} is not a topic's name, which has up to {} letters, digits, dots, dashes and underscores.",
        option, name, kLongestTopic);
  }
  return name;
}

void run_live(const Communicator& world,
              const std::function<void(const Communicator&, const stream::Monitor&)>& work) {
  catch_stops();
  if (world.size() > 1) tell(world, "This command runs on one rank only, so the other ranks will wait.");
  const stream::Monitor monitor{
      .log = [&](const std::string& line) { tell(world, line); },
      .warn =
          [&](const Warning& warning) {
            tell(world, fmt::format("Warning: {}{}", lower_letter(warning.text[0]), warning.text.substr(1)));
          },
      .wants_stop = [] { return stop_asked != 0; }};
  std::exception_ptr failure;
  try {
    if (world.is_root()) work(Communicator::self(), monitor);
  } catch (const Error&) {
    failure = std::current_exception();
  }
  world.sleeping_barrier();
  world.together([&] {
    if (failure) std::rethrow_exception(failure);
  });
}

}  // namespace wearcast::cli
