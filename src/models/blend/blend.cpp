// The mean of several models. Their settings are fixed, since choosing among many on a few tools is mostly
// luck.
#include <cmath>
#include <numeric>

#include "blend/clipped_features.hpp"
#include "built_in.hpp"
#include "wearcast/core/error.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/core/names.hpp"
#include "wearcast/models/candidate.hpp"
#include "wearcast/models/trends.hpp"
#include "wearcast/numeric/dense.hpp"

namespace wearcast::blend {
namespace {

constexpr std::array kMemberNames{"linear", "kernel", "extra-trees", "forest", "gbt"};
/// Extra trees get the features whose trend has at least this share of the strongest.
constexpr double kScreening = 0.8;
constexpr double kRidgePenalty = 0.1;

struct Member {
  std::string name;
  /// The positions of the features that it sees.
  std::vector<std::size_t> features;
  std::unique_ptr<Model> model;

  Design design_of(const Design& scaled) const {
    Design own{.share = scaled.share};
    for (const std::size_t j : features) own.features.push_back(scaled.features[j]);
    return own;
  }
};

/// What a member's learner is told that its features are, when it is loaded.
FeatureMap plain_features(std::size_t count) {
  FeatureMap map{.encoding = Encoding::indicators};
  for (std::size_t j = 0; j < count; ++j)
    map.terms.push_back({{{.variable = {.expression = {.name = std::to_string(j)}}}}, {{.fill = 0}}});
  return map;
}

class BlendModel final : public Model {
 public:
  BlendModel(ClippedScaling scaling, std::vector<Member> members)
      : scaling_(std::move(scaling)), members_(std::move(members)) {}

  Predictions predict(const Design& design, const RowMask* wanted) const override {
    return mean_of(design,
                   [&](std::size_t k, const Design& own) { return members_[k].model->predict(own, wanted); });
  }

  Predictor predictor(const Design& layout) const override {
    const Design scaled = scaling_.apply({.features = layout.features});
    std::vector<Predictor> prepared;
    prepared.reserve(members_.size());
    for (const Member& member : members_)
      prepared.push_back(member.model->predictor(member.design_of(scaled)));
    return [this, prepared](const Design& design) {
      return mean_of(design, [&](std::size_t k, const Design& own) { return prepared[k](own); });
    };
  }

  Contributions contributions(const Design& design, const ContributionRequest& request) const override {
    const Design scaled = scaling_.apply(design);
    Contributions total(design.share.rows, request.group_count);
    for (const Member& member : members_) {
      ContributionRequest own{.group_count = request.group_count, .samples = request.samples};
      for (const std::size_t j : member.features) own.groups.push_back(request.groups[j]);
      // The scaling's centre, which unlike the request's mean is not moved by outliers.
      own.typical.assign(member.features.size(), 0);
      const Contributions part = member.model->contributions(member.design_of(scaled), own);
      numeric::add_scaled(total.base, share(), part.base);
      for (std::size_t group = 0; group < request.group_count; ++group)
        numeric::add_scaled(total.by_group[group], share(), part.by_group[group]);
      // The kernel's alone are sampled.
      if (part.errors)
        numeric::add_scaled(total.errors.emplace(design.share.rows, 0.0), share(), *part.errors);
    }
    return total;
  }

  void save(Json& json) const override {
    scaling_.save(json);
    for (const Member& member : members_)
      member.model->save(
          json["members"].emplace_back(Json{{"name", member.name}, {"features", member.features}}));
  }

  bool converged() const override {
    return std::ranges::all_of(members_, [](const Member& member) { return member.model->converged(); });
  }
  bool uses_feature(std::size_t position) const override {
    return std::ranges::any_of(members_, [&](const Member& member) {
      const auto own = std::ranges::find(member.features, position);
      return own != member.features.end() &&
             member.model->uses_feature(static_cast<std::size_t>(own - member.features.begin()));
    });
  }

  void describe(const ModelContext& context, Json& json) const override {
    const std::vector<std::string> names = names_of(context.features.features());
    for (const Member& member : members_) {
      Json& used = json["members"][member.name] = Json::array();
      for (std::size_t k = 0; k < member.features.size(); ++k) {
        if (member.model->uses_feature(k)) used.push_back(names[member.features[k]]);
      }
    }
  }
  ModelSummary summary(const Json& description) const override {
    TextRows facts;
    for (const auto& [name, used] : description["members"].items())
      facts.push_back({name, fmt::format("uses {}", counted(std::ssize(used), "feature"))});
    return {.facts = std::move(facts)};
  }

 private:
  double share() const { return 1 / static_cast<double>(members_.size()); }

  template <class Predict>
  Predictions mean_of(const Design& design, Predict predict_member) const {
    const Design scaled = scaling_.apply(design);
    Buffer<double> mean(design.share.rows, 0.0);
    for (std::size_t k = 0; k < members_.size(); ++k)
      numeric::add_scaled(mean, share(), predict_member(k, members_[k].design_of(scaled))[0]);
    return {std::move(mean)};
  }

  ClippedScaling scaling_;
  std::vector<Member> members_;
};

class BlendLearner final : public Learner {
 public:
  void bind(const ParameterBinder& bind) override {
    bind(members_, {.name = "members",
                    .help = "the models to average",
                    .pattern = "some of linear, kernel, extra-trees, forest and gbt, joined by +"});
    bind(seed_, seed_parameter());
  }
  void settle(const ProblemFacts& /*problem*/) override { member_names(); }

  std::unique_ptr<Model> fit(const Communicator& comm, const Examples& examples,
                             const FitOptions& options) const override {
    if (examples.design.offsets) throw input_error("A blend takes no offset().");
    ClippedScaling scaling{FeatureScaling::fit(comm, examples.design, examples.rows, Outliers::ignored)};
    const Design scaled = scaling.apply(examples.design);
    const Moments seen = moments(comm, examples.label(), examples.rows);
    const std::vector<std::string> names = member_names();
    std::vector<Member> members;
    for (const std::string& name : names) {
      Member member{name, std::vector<std::size_t>(scaled.features.size())};
      std::iota(member.features.begin(), member.features.end(), std::size_t{0});
      if (name == "extra-trees")
        member.features = strongest_features(feature_trends(comm, examples), kScreening);
      const Design own = member.design_of(scaled);
      const Observer observer = [&](std::int64_t done, std::int64_t limit) {
        return options.observer(std::ssize(members) * 100 + 100 * done / std::max<std::int64_t>(limit, 1),
                                100 * std::ssize(names));
      };
      member.model = learner_of(name, seen.count, std::sqrt(seen.squares / static_cast<double>(seen.count)))
                         ->fit(comm,
                               {.design = own,
                                .labels = examples.labels,
                                .rows = examples.rows,
                                .weights = examples.weights,
                                .tools = examples.tools},
                               {.observer = observer});
      members.push_back(std::move(member));
    }
    return std::make_unique<BlendModel>(std::move(scaling), std::move(members));
  }

  std::unique_ptr<Model> load(const Json& json, const ModelContext& context) const override {
    const std::size_t features = context.features.features().size();
    const std::vector<std::string> names = member_names();
    std::vector<Member> members;
    for (const Json& own : saved::list_at(json, "members", names.size())) {
      Member member{names[members.size()]};
      for (const Json& position : saved::list_at(own, "features"))
        member.features.push_back(static_cast<std::size_t>(
            saved::integer_in(position, 0, static_cast<std::int64_t>(features), "a member's feature")));
      member.model = learner_of(member.name)->load(own, {plain_features(member.features.size())});
      members.push_back(std::move(member));
    }
    return std::make_unique<BlendModel>(ClippedScaling{FeatureScaling::load(json, features)},
                                        std::move(members));
  }

  double cost() const override {
    double total = 0;
    for (const std::string& name : member_names()) total += learner_of(name)->cost();
    return total;
  }
  double memory(const DataShape& shape) const override {
    DataShape own = shape;
    own.features = shape.indicators;
    double most = 0;
    for (const std::string& name : member_names()) most = std::max(most, learner_of(name)->memory(own));
    return most + 8 * shape.rows_per_rank * shape.indicators;
  }

 private:
  std::vector<std::string> member_names() const {
    std::string list = lower_case(members_);
    std::ranges::replace(list, '+', ',');
    std::vector<std::string> names = split_list(list);
    for (const std::string& name : names) {
      if (std::ranges::count(kMemberNames, name) == 0 || std::ranges::count(names, name) > 1)
        throw input_error(
            "[[members]] takes some of linear, kernel, extra-trees, forest and gbt, each once, as in "
            "linear+gbt. It has \"{}\".",
            members_);
    }
    return names;
  }

  std::unique_ptr<Learner> learner_of(const std::string& name, std::int64_t rows = 0,
                                      double label_deviation = 1) const {
    const Family& family = family_named(name);
    Candidate candidate{&family, Parameters(family.parameters)};
    Parameters& values = candidate.parameters;
    if (values.has("seed")) values.set("seed", seed_);
    // The linear model divides its penalty by the label's deviation.
    if (name == "linear") values.set("monotone", "auto").set("reg-param", kRidgePenalty * label_deviation);
    if (name == "kernel") values.set("kernel-gamma", 0.25).set("feature-weights", "trend");
    std::unique_ptr<Learner> learner = candidate.learner();
    learner->settle({.rows = rows});
    return learner;
  }

  std::string members_ = "linear+kernel+extra-trees";
  std::int64_t seed_ = 1;
};

}  // namespace
}  // namespace wearcast::blend

namespace wearcast {

Family blend_family() {
  return {.name = kBlend,
          .summary = "the average of several models, which suits wear data from few tools",
          .make = make_learner<blend::BlendLearner>,
          .encoding = Encoding::indicators,
          .only_task = Task::regression,
          .is_default = false};
}

}  // namespace wearcast
