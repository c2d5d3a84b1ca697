// How the pages name models and scores.
#pragma once

#include "page.hpp"
#include "quantities.hpp"
#include "wearcast/metrics/metrics.hpp"

namespace wearcast::report {

/// "gradient-boosted trees" for "gbt". A family that a program has registered keeps its name.
std::string model_title(std::string_view family);
/// "gradient-boosted trees (gbt)", which also tells what to write after --model.
std::string model_title_and_name(std::string_view family);

/// "A random forest (forest)": the family's own account of itself, to start a sentence with.
std::string model_summary_text(const Family& family);

/// "RMSE", "log loss"
std::string metric_title(std::string_view name);
/// Its title, with the label's unit if it is an error in that unit.
Quantity metric_quantity(std::string_view name, const Quantities& quantities);
/// "12.30"
std::string score_text(std::string_view name, double value);
/// "12.30 cycles"
std::string score_text(std::string_view name, double value, const Quantities& quantities);
/// Adds a line on each of the metrics that the page has not yet defined.
void define_metrics(const std::vector<std::string>& names, Page& page);

}  // namespace wearcast::report
