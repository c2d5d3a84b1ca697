#include "wearcast/explore/guesses.hpp"

#include <algorithm>

#include "roles/column_names.hpp"
#include "roles/label_candidates.hpp"
#include "roles/row_changes.hpp"
#include "wearcast/core/format.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/table/statistics.hpp"

namespace wearcast {
namespace {

/// Each column that is tried as the group by its values costs a pass over the table.
constexpr std::size_t kMostUnnamedGroups = 6;
constexpr std::int64_t kFewestRows = 20;
/// Tools whose lives differ by less were probably stopped on a schedule, and did not fail.
constexpr double kLeastSpreadOfLives = 0.05;
constexpr std::size_t kMostLabelCandidates = 6;

class RoleGuesser {
 public:
  RoleGuesser(const Communicator& comm, const Table& table, const std::string& formula, Roles& roles)
      : comm_(comm),
        table_(table),
        roles_(roles),
        steps_(count_changes(comm, table, {})),
        guesses_{.formula = formula} {
    if (!formula.empty()) label_ = parse_formula(formula).label;
    if (label_) label_->collect_columns(label_columns_);
  }

  Guesses run() {
    if (label_) take_order_of(*label_);
    if (roles_.group.empty() && !roles_.one_series) guess_group();
    std::vector<std::size_t> keys;
    keys.reserve(roles_.group.size());
    for (const std::string& name : roles_.group)
      keys.push_back(static_cast<std::size_t>(&table_.column(name) - table_.columns.data()));
    within_ = keys.empty() ? steps_ : count_changes(comm_, table_, keys);
    if (roles_.order.empty()) guess_order();
    // A forecast or a detector has a constant as its label.
    if (!label_ || label_->kind != Expression::Kind::number) settle_label();
    if (roles_.event.empty() && !roles_.has_failure_times && label_) guess_event(*label_);
    for (std::size_t j = 0; j < steps_.size(); ++j) {
      if (is_free(j) && !column(j).is_text && !column(j).time && counts_rows(j) && !is_age(j))
        guesses_.counters.push_back(column(j).name);
    }
    return std::move(guesses_);
  }

 private:
  const Column& column(std::size_t j) const { return table_.columns[j]; }
  std::int64_t rows() const { return table_.share.total_rows; }
  bool is_flag(std::size_t j) const {
    return !column(j).is_text && steps_[j].zeros + steps_[j].ones == rows();
  }
  /// Collective. A label that is measured now and then may change only across its gaps.
  bool varies(std::size_t j) const {
    if (steps_[j].changes() > 0 || steps_[j].gaps == 0) return steps_[j].changes() > 0;
    const Moments seen = moments(comm_, column(j).values, RowMask(table_.share.rows, 1));
    return seen.minimum < seen.maximum;
  }
  bool counts_rows(std::size_t j) const {
    return rows() >= kFewestRows && 10 * steps_[j].ups_by_one >= 9 * rows();
  }

  bool is_free(std::size_t j) const {
    return !has_role(roles_, column(j).name) && !find_name(label_columns_, column(j).name);
  }

  /// The first column without a role that passes the test.
  template <class Test>
  std::optional<std::size_t> find(Test passes) const {
    for (std::size_t j = 0; j < steps_.size(); ++j) {
      if (passes(j) && is_free(j)) return j;
    }
    return std::nullopt;
  }

  void note(const char* role, std::string value, std::string reason) {
    guesses_.made.push_back({role, std::move(value), std::move(reason)});
  }

  void take_order_of(const Expression& label) {
    for (const Expression& part : label.arguments) take_order_of(part);
    if (!label.is_call("remaining")) return;
    is_remaining_ = true;
    const Expression* time = label.argument("t");
    const Column* order = time != nullptr && time->is_column() ? table_.find(time->name) : nullptr;
    if (order != nullptr && roles_.order.empty())
      note("order", roles_.order = order->name, "because the label is counted in it");
  }

  bool could_name_tools(std::size_t j) const {
    const RowChanges& steps = steps_[j];
    const std::int64_t tools = column(j).is_text ? std::ssize(column(j).levels) : steps.changes() + 1;
    // A list of group columns could not name it.
    if (column(j).name.find(',') != std::string::npos) return false;
    return steps.gaps == 0 && steps.fractions == 0 && !column(j).time && tools > 1 && 2 * tools <= rows();
  }

  bool rises(std::size_t j, const RowChanges& within) const {
    return !column(j).is_text && steps_[j].gaps == 0 && within.downs == 0 && within.pairs > 0 &&
           10 * within.ups >= 9 * within.pairs;
  }

  /// Whether it rises within tools, and falls back for most new ones.
  bool restarts(std::size_t j, const RowChanges& within) const {
    return rises(j, within) && 2 * steps_[j].downs > steps_[j].pairs - within.pairs;
  }

  /// A counter that starts anew with each tool is its age, unless it is unnamed, like pandas' index.
  bool is_age(std::size_t j) const { return column(j).name != "V1" && restarts(j, within_[j]); }

  void guess_group() {
    for (const std::string_view word :
         {"machine", "tool", "cutter", "insert", "engine", "unit", "case", "experiment"}) {
      const auto named =
          find([&](std::size_t j) { return could_name_tools(j) && NameWords(column(j).name).is({word}); });
      if (named) roles_.group.push_back(column(*named).name);
      if (named && word != "machine") break;
    }
    if (!roles_.group.empty()) return note("group", list_names(roles_.group), "because of its name");

    std::size_t tried = 0;
    std::optional<std::size_t> finest;
    for (std::size_t key = 0; key < steps_.size() && tried < kMostUnnamedGroups; ++key) {
      const RowChanges& steps = steps_[key];
      const bool in_runs =
          column(key).is_text ? steps.changes() + 1 == std::ssize(column(key).levels) : steps.downs == 0;
      if (!could_name_tools(key) || !in_runs || 5 * steps.changes() > rows() || !is_free(key)) continue;
      ++tried;
      const std::vector<RowChanges> within = count_changes(comm_, table_, {&key, 1});
      for (std::size_t j = 0; j < steps_.size(); ++j) {
        if (restarts(j, within[j]) && (!finest || steps.changes() > steps_[*finest].changes())) finest = key;
      }
    }
    if (!finest) return;
    roles_.group = {column(*finest).name};
    note("group", roles_.group[0],
         "because rows with the same value stand together, and another column starts again with each new "
         "value");
  }

  void guess_order() {
    const auto is_plain = [&](std::size_t j) {
      return !column(j).is_text && steps_[j].gaps == 0 && varies(j) &&
             outcome_named(column(j).name) == Outcome::none;
    };
    const auto take = [&](const char* reason, auto passes) {
      const auto found = find([&](std::size_t j) { return is_plain(j) && passes(j); });
      if (found && roles_.order.empty()) note("order", roles_.order = column(*found).name, reason);
    };
    take("because of its name", [&](std::size_t j) {
      return !column(j).time && NameWords(column(j).name).is({"time", "timestamp", "date", "datetime"});
    });
    take("because it holds dates or times", [&](std::size_t j) { return static_cast<bool>(column(j).time); });
    take("because of its name, and because it rises from row to row", [&](std::size_t j) {
      return rises(j, within_[j]) &&
             NameWords(column(j).name)
                 .has({"time", "t", "cycle", "cycles", "cut", "run", "age", "hours", "seconds", "sample"});
    });
    take("because it rises within each tool, and starts again with the next",
         [&](std::size_t j) { return restarts(j, within_[j]); });
  }

  void take_label(const std::string& text, const char* reason) {
    label_ = parse_expression(text);
    label_->collect_columns(label_columns_);
    guesses_.formula = text + " ~ .";
    note("label", text, reason);
  }

  std::string life_left() const { return fmt::format("remaining({})", formula_name(roles_.order)); }
  bool has_runs() const {
    return !roles_.order.empty() && (!roles_.group.empty() || table_.files.size() > 1);
  }

  void guess_named_label() {
    for (const Outcome outcome : {Outcome::target, Outcome::life, Outcome::failure, Outcome::wear}) {
      // Where tools are followed over time, a failure is how a life ends.
      if (outcome == Outcome::failure && has_runs()) continue;
      const auto named = find([&](std::size_t j) {
        return varies(j) && !column(j).time && outcome_named(column(j).name) == outcome;
      });
      if (named) return take_label(formula_name(column(*named).name), "because of its name");
    }
  }

  bool has_failure_flag() const {
    return !roles_.event.empty() || find([&](std::size_t j) {
      return is_flag(j) && steps_[j].ones > 0 && outcome_named(column(j).name) == Outcome::failure;
    });
  }

  /// Guesses a label only if one is evident, and lists the other candidates.
  void settle_label() {
    LabelCandidates candidates = find_label_candidates(comm_, table_, roles_, within_);
    if (!label_ && roles_.has_failure_times)
      take_label(life_left(), "because the times of the failures are known");
    if (!label_) guess_named_label();
    const bool ends_are_marked = has_runs() && has_failure_flag();
    const bool has_lives =
        ends_are_marked || (has_runs() && spread_of_lives(comm_, table_, roles_) >= kLeastSpreadOfLives);
    if (!label_ && has_lives && (ends_are_marked || candidates.likely.empty())) {
      is_remaining_ = true;
      take_label(life_left(),
                 ends_are_marked
                     ? "because a column marks the failures"
                     : "because the tools last for different times, and no column looks like a wear. It is "
                       "the time until each tool's last row, so it assumes that each tool failed there");
    }
    std::vector<LabelCandidate>& listed = guesses_.label_candidates = std::move(candidates.likely);
    listed.resize(std::min(listed.size(), kMostLabelCandidates - 1));
    if (has_lives)
      listed.push_back({life_left(), "is the remaining life, if each tool failed at its last row"});
    std::ranges::move(candidates.possible, std::back_inserter(listed));
    if (label_)
      std::erase_if(listed, [&](const LabelCandidate& own) { return own.label == label_->to_string(); });
    listed.resize(std::min(listed.size(), kMostLabelCandidates));
    guesses_.measured_wear = std::move(candidates.measured_wear);
  }

  void guess_event(const Expression& label) {
    const bool is_life = label.is_column() && outcome_named(label.name) == Outcome::life;
    const auto named = find([&](std::size_t j) {
      // A column of lives needs the event on each of a tool's rows.
      const bool suits =
          is_remaining_ ||
          (is_life && (roles_.group.empty() ? roles_.order.empty() : within_[j].changes() == 0));
      return suits && is_flag(j) && steps_[j].ones > 0 && outcome_named(column(j).name) == Outcome::failure;
    });
    if (named)
      note("event", roles_.event = column(*named).name,
           "because of its name, and because it holds only 0 and 1");
  }

  const Communicator& comm_;
  const Table& table_;
  Roles& roles_;
  std::vector<RowChanges> steps_;
  /// The changes between rows of the same tool.
  std::vector<RowChanges> within_;
  std::optional<Expression> label_;
  std::vector<std::string> label_columns_;
  bool is_remaining_ = false;
  Guesses guesses_;
};

}  // namespace

Guesses guess_roles(const Communicator& comm, const Table& table, const std::string& formula, Roles& roles) {
  return RoleGuesser(comm, table, formula, roles).run();
}

}  // namespace wearcast
