// What a fitted model does.
#include <mutex>

#include "functions.hpp"
#include "wearcast/api/row_predictor.hpp"
#include "wearcast/core/json.hpp"
#include "wearcast/frontend/evaluation_summary.hpp"
#include "wearcast/frontend/model_summary.hpp"
#include "wearcast/frontend/scorer_options.hpp"
#include "wearcast/frontend/scoring_options.hpp"
#include "wearcast/parallel/threads.hpp"
#include "wearcast/pipeline/json.hpp"
#include "wearcast/pipeline/model_file.hpp"

namespace wearcast::python {

using namespace frontend;

namespace {

template <bool kExplains>
py::list score_rows(const Pipeline& saved, const py::object& request) {
  const Call call(request);
  const Pipeline model = changed_as_wanted(saved, call.arguments);
  PredictOptions options = prediction_wanted(call.arguments);
  options.numbers_rows = call.arguments.data.empty();
  return call.run_for_table([&](const Context& context, DataSource source) {
    return kExplains ? explain(model, std::move(source), explain_wanted(call.arguments, options), context)
                     : predict(model, std::move(source), options, context);
  });
}

py::tuple evaluate_model(const Pipeline& saved, const py::object& request, bool with_report) {
  const Call call(request);
  const Pipeline model = changed_as_wanted(saved, call.arguments);
  EvaluateOptions options = evaluate_wanted(call.arguments);
  options.phm08 = true;
  options.report = with_report;
  std::tuple<std::string, std::string, ReportTexts> texts;
  call.run([&](const Context& context, DataSource source) {
    Evaluation found = evaluate(model, std::move(source), options, context);
    ReportTexts report = from_root(context.comm, std::move(found.report));
    if (call.is_callers(context)) texts = {json_of(found).dump(), evaluation_text(found), std::move(report)};
  });
  return py::cast(texts);
}

std::vector<std::string> needed_columns(const Pipeline& model) {
  const Problem& problem = model.problem;
  std::vector<std::string> names = problem.roles.group;
  names.push_back(problem.roles.order);
  for (const ColumnRequest& request : scoring_columns(problem, true)) names.push_back(request.name);
  return names;
}

/// It keeps the GIL, since a record takes less time than getting that back can.
class RecordScorer {
 public:
  RecordScorer(const Pipeline& model, const py::object& request, bool has_history)
      : call_(request), model_(changed_as_wanted(model, call_.arguments)) {
    stream::ScoringOptions options = scorer_wanted(call_.arguments, model_);
    if (has_history) {
      call_.run([&](const Context& context, DataSource source) {
        history_ = read_history(std::move(source), model_, options, context);
      });
      options.history = &history_;
    }
    const Context context = call_.context();
    score_ = stream::record_scorer(model_, options, {context.log, context.warn});
  }

  std::string score(std::string_view record) const { return score_(record); }

 private:
  Call call_;
  Pipeline model_;
  Table history_;
  std::function<std::string(std::string_view)> score_;
};

/// For scikit-learn's estimators.
class ThreadedPredictor {
 public:
  ThreadedPredictor(Pipeline model, std::vector<std::string> names)
      : model_(std::move(model)), names_(std::move(names)) {}

  /// By row and output.
  py::array predict(const py::list& blocks, int threads) {
    const std::vector<ColumnView> columns = views_of(blocks);
    const std::size_t rows = columns.at(0).rows;
    const std::size_t outputs = model_.problem.outputs();
    Buffer<double> values(rows * outputs);
    {
      const WithoutGil without_gil;
      const std::scoped_lock lock(mutex_);
      if (threads > std::ssize(of_ranks_)) of_ranks_.resize(static_cast<std::size_t>(threads));
      run_on_threads(
          threads, [&](const Communicator& comm) { predict_share(comm, columns, values); }, check_signals);
    }
    return array_of(std::move(values)).reshape({outputs, rows}).attr("T");
  }

 private:
  void predict_share(const Communicator& comm, std::span<const ColumnView> columns,
                     std::span<double> values) {
    std::unique_ptr<RowPredictor>& predictor = of_ranks_[static_cast<std::size_t>(comm.rank())];
    if (!predictor) predictor = std::make_unique<RowPredictor>(model_, names_);
    const std::size_t rows = columns[0].rows;
    const Share share = Share::of(static_cast<std::int64_t>(rows), comm);
    // A piece stays in the cache from reading to predicting.
    const std::size_t piece_rows = std::clamp<std::size_t>((1 << 16) / columns.size() / 64 * 64, 256, 8192);
    const Communicator alone = comm.split(comm.rank());
    std::vector<ColumnView> piece(columns.size());
    for (std::size_t done = 0; done < share.rows; done += piece_rows) {
      const std::size_t first = static_cast<std::size_t>(share.first_row) + done;
      for (std::size_t i = 0; i < columns.size(); ++i)
        piece[i] = columns[i].slice(first, std::min(piece_rows, share.rows - done));
      const Predictions outputs = (*predictor)(piece);
      for (std::size_t k = 0; k < outputs.size(); ++k)
        std::ranges::copy(outputs[k], &values[k * rows + first]);
      // Ctrl-C takes effect here.
      alone.barrier();
    }
  }

  Pipeline model_;
  std::vector<std::string> names_;
  std::vector<std::unique_ptr<RowPredictor>> of_ranks_;
  std::mutex mutex_;
};

}  // namespace

void add_model(py::module_& module) {
  const py::call_guard<WithoutGil> without_gil;
  py::class_<Pipeline>(module, "Pipeline")
      .def(
          "text", [](const Pipeline& model) { return model_text(model); }, without_gil)
      .def(
          "save", [](const Pipeline& model, const std::string& path) { save_model(model, path); },
          without_gil)
      .def("describe", [](const Pipeline& model) { return describe(model).dump(); })
      .def("summary", [](const Pipeline& model) { return model_summary(model, describe(model), 20); })
      .def("needed_columns", needed_columns)
      .def("predict", score_rows<false>)
      .def("explain", score_rows<true>)
      .def("evaluate", evaluate_model);
  module.def(
      "load", [](const std::string& path) { return load_model(path); }, without_gil);
  module.def(
      "parse", [](const std::string& text) { return parse_model(text, "the model"); }, without_gil);
  py::class_<RecordScorer>(module, "RecordScorer")
      .def(py::init<const Pipeline&, const py::object&, bool>())
      .def("score", &RecordScorer::score);
  py::class_<ThreadedPredictor>(module, "RowPredictor").def("predict", &ThreadedPredictor::predict);
  module.def("row_predictor", [](const Pipeline& model, std::vector<std::string> names) {
    return predicts_rows_alone(model) ? std::make_unique<ThreadedPredictor>(model, std::move(names))
                                      : nullptr;
  });
}

}  // namespace wearcast::python
