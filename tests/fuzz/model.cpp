#include "fuzzing.hpp"
#include "wearcast/dataset/preparation.hpp"
#include "wearcast/pipeline/model_file.hpp"

/// A model that loads has to be safe to apply, and to save again.
void wearcast::fuzz::try_input(std::string_view bytes) {
  const Pipeline model = parse_model(std::string(bytes), "model.json");
  std::vector<ColumnRequest> requests = scoring_columns(model.problem, false);
  request_row_names(requests, model.problem.roles, false);
  Table table{.share = Share::of(4, 0, 1), .files = {{"data", 0}}};
  for (const ColumnRequest& request : requests) {
    const bool is_text = request.kind == ColumnKind::text;
    table.columns.push_back({request.name, {0, 1, is_text ? kMissing : -1e6, 1}, is_text, {"a", "steel"}});
  }
  prepare_rows(Communicator::self(), model.problem, false, {}, table);
  prediction_columns(model, predict(model, table));
  model_text(model);
}
