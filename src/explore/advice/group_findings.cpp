#include <algorithm>
#include <map>

#include "advice/sections.hpp"
#include "advice/wording.hpp"

namespace wearcast {
namespace {

const char* verb_of(Anomaly::Kind kind) {
  switch (kind) {
    case Anomaly::Kind::level:
      return "averages";
    case Anomaly::Kind::noisy:
      return "has a standard deviation of";
    case Anomaly::Kind::stuck:
      return "is stuck at";
  }
  return "";
}

std::string describe_anomaly(const Anomaly& anomaly) {
  int digits = 4;
  while (digits < 12 && rounded(anomaly.value, digits) == rounded(anomaly.usual, digits)) ++digits;
  return fmt::format("{} {} {} (typical: {})", in_quotes(anomaly.signal), verb_of(anomaly.kind),
                     rounded(anomaly.value, digits), rounded(anomaly.usual, digits));
}

struct OddGroup {
  std::size_t group;
  std::vector<Anomaly> anomalies;
};

/// Those with the most odd signals come first.
std::vector<OddGroup> odd_groups_of(const Exploration& found) {
  std::map<std::size_t, std::vector<Anomaly>> by_group;
  for (const Anomaly& anomaly : found.anomalies) by_group[anomaly.group].push_back(anomaly);
  std::vector<OddGroup> groups;
  groups.reserve(by_group.size());
  for (auto& [group, anomalies] : by_group) groups.push_back({group, std::move(anomalies)});
  std::ranges::stable_sort(groups, std::greater(), [](const OddGroup& own) { return own.anomalies.size(); });
  return groups;
}

/// How many of the first groups can be called unlike the others. Among many signals, every group is odd in
/// some. So they must be a minority, or have far more odd signals than the rest.
std::size_t count_outstanding(std::span<const OddGroup> groups, std::size_t total) {
  const std::size_t minority = (total + 1) / 3;
  if (groups.size() <= minority) return groups.size();
  for (std::size_t count = minority; count > 0; --count) {
    if (groups[count - 1].anomalies.size() >= 3 * groups[count].anomalies.size()) return count;
  }
  return 0;
}

/// Adds the groups' signals to the finding, and sentences on the first few.
void describe_groups(const Exploration& found, std::span<const OddGroup> groups, Finding& finding) {
  constexpr std::size_t kMostListed = 3;
  std::set<std::string> signals;
  for (std::size_t i = 0; i < groups.size(); ++i) {
    std::vector<std::string> texts;
    for (const Anomaly& anomaly : groups[i].anomalies) {
      texts.push_back(describe_anomaly(anomaly));
      if (signals.insert(anomaly.signal).second) finding.columns.push_back(anomaly.signal);
    }
    if (i >= kMostListed) continue;
    const std::size_t more = texts.size() - std::min(texts.size(), kMostListed);
    texts.resize(texts.size() - more);
    if (more > 0)
      texts.push_back(fmt::format("{} {} too", counted(static_cast<std::int64_t>(more), "more signal"),
                                  plural(more, "differs", "differ")));
    finding.text +=
        fmt::format("In {} {}, {}. ", found.boxes.noun, found.group_names[groups[i].group], in_words(texts));
  }
}

}  // namespace

void add_odd_groups(const Exploration& found, std::vector<Finding>& findings) {
  std::vector<OddGroup> groups = odd_groups_of(found);
  if (groups.empty()) return;
  const std::string& noun = found.boxes.noun;
  const std::size_t outstanding = count_outstanding(groups, found.boxes.total);
  if (outstanding == 0) {
    Finding finding{
        "machines_differ", false, fmt::format("Signals differ from {0} to {0}", noun),
        fmt::format("{} of the {} have some signal that is far from typical, so none stands out alone. ",
                    groups.size(), found.boxes.total)};
    describe_groups(found, groups, finding);
    finding.text += fmt::format("Expect larger errors on a new {} than on those in the data.", noun);
    findings.push_back(finding);
    return;
  }
  groups.resize(outstanding);
  std::vector<std::string> names;
  names.reserve(groups.size());
  for (const OddGroup& odd : groups) names.push_back(found.group_names[odd.group]);
  Finding finding{
      "odd_machine", false,
      fmt::format("Unlike the others: {}{} {}", noun, plural(names.size(), "", "s"), in_words(names))};
  describe_groups(found, groups, finding);
  finding.text += fmt::format(
      "Check the sensors and the settings there. A model that learns from the others may "
      "predict poorly for {}.",
      plural(names.size(), "it", "them"));
  findings.push_back(finding);
}

}  // namespace wearcast
