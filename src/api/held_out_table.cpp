#include <algorithm>

#include "fitting.hpp"

namespace wearcast::api {
namespace {

Column fold_column(const Communicator& comm, const FitRows& rows, const Split& split) {
  Column folds{.name = "fold", .values = rows.put_back(split.parts), .is_text = true};
  for (const Fold& fold : split.folds) folds.levels.push_back(fold.name);
  folds.levels.insert(folds.levels.end(), {"train", split.test.name});
  for (double& part : folds.values) part += part < 0 ? static_cast<double>(folds.levels.size()) : 0;
  share_levels(comm, folds);
  return folds;
}

Column event_column(const Labels& labels) {
  Column events{"event", Buffer<double>(labels.present.size())};
  for (std::size_t row = 0; row < labels.present.size(); ++row)
    events.values[row] = labels.present[row] != 0 ? labels.failed[row] : kMissing;
  return events;
}

/// Rank 0 alone knows whether a winner's last fit failed.
std::vector<Candidate> winners_of(const Communicator& comm, const Study& study) {
  std::vector<Candidate> winners;
  for (const FamilyResult& family : study.families) {
    if (comm.sum(std::int64_t{comm.is_root() && family.winner ? 1 : 0}) > 0)
      winners.push_back(family.best().candidate);
  }
  return winners;
}

}  // namespace

Table held_out_table(const Communicator& comm, const FitRows& rows, const Split& split, const Study& study,
                     Checkpoint& checkpoint) {
  const Dataset data = rows.all().dataset();
  Buffer<double> labels(data.labels.values.begin(), data.labels.values.end());
  std::vector<Column> columns{fold_column(comm, rows, split)};
  for (const std::string& signal : data.problem.signals()) columns.push_back(data.table.column(signal));
  if (data.problem.task != Task::forecast) {
    columns.push_back(data.problem.class_count() > 0 ? class_column("label", std::move(labels), data.problem)
                                                     : Column{"label", std::move(labels)});
  }
  std::vector<Column> by_family;
  const std::vector<Candidate> winners = winners_of(comm, study);
  // As one job, since a checkpoint keeps the trees of these fits and not their predictions.
  std::string job;
  for (const Candidate& winner : winners) job += job_name({&winner, 1}, "predictions");
  checkpoint.run(comm, job, keep_going, [&](const FitOptions& options) {
    for (const Candidate& winner : winners) {
      Predictions predictions =
          held_out_predictions(comm, rows.dataset(), split, winner, options, study.measure_every);
      for (Buffer<double>& output : predictions) output = rows.put_back(std::move(output));
      std::vector<Column> own = prediction_columns({data.problem, winner}, std::move(predictions));
      if (winner.family == study.best.family) columns.insert(columns.end(), own.begin(), own.end());
      for (Column& column : own) by_family.emplace_back(std::move(column)).name += '_' + winner.family->name;
    }
  });
  if (data.problem.has_events()) columns.push_back(event_column(data.labels));
  if (study.families.size() > 1) std::ranges::move(by_family, std::back_inserter(columns));
  return with_row_names(data.table, data.problem.roles, std::move(columns));
}

}  // namespace wearcast::api
