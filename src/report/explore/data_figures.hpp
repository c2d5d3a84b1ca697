// The parts of `explore`'s page.
#pragma once

#include "page.hpp"
#include "wearcast/chart/plot.hpp"
#include "wearcast/explore/exploration.hpp"

namespace wearcast::report {

void add_column_tables(const Exploration& found, Page& page);
void add_label_figures(const Exploration& found, Page& page);
void add_box_plots(const Exploration& found, Page& page);
void add_correlations(const Exploration& found, Page& page);
void add_components(const Exploration& found, Page& page);
void add_time_figures(const Exploration& found, Page& page);

/// Bars of its counts times `factor`. None is too low to see.
void add_histogram(const Histogram& histogram, double factor, chart::Plot& plot);

}  // namespace wearcast::report
