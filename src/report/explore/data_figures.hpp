// The parts of `explore`'s page.
#pragma once

#include "page.hpp"
#include "quantities.hpp"
#include "wearcast/explore/findings.hpp"

namespace wearcast::report {

/// A section that leaves out the signals which a serious finding does.
void add_leading_signals(const Exploration& found, const Quantities& quantities,
                         std::span<const Finding> findings, Page& page);
void add_column_tables(const Exploration& found, const Quantities& quantities, Page& page);
void add_label_figure(const Exploration& found, const Quantities& quantities, Page& page);
void add_box_plots(const Exploration& found, const Quantities& quantities, Page& page);
void add_correlations(const Exploration& found, const Quantities& quantities, Page& page);
void add_components(const Exploration& found, const Quantities& quantities, Page& page);
void add_time_figures(const Exploration& found, const Quantities& quantities, Page& page);

/// A column, which may be the label, for an axis and for a list.
Quantity quantity_of(const Exploration& found, const Quantities& quantities, std::size_t column);
std::string listed_name(const Exploration& found, const Quantities& quantities, std::size_t column);

/// Dots of the sample's rows, in a colour for each group if there are few. `size` is that of many dots.
void add_scatter(const Exploration& found, std::span<const double> x, std::span<const double> y, double size,
                 chart::Plot& plot);
/// A sentence on which rows those dots are.
std::string sample_text(const Exploration& found);

/// Bins of several whole numbers each can run past the maximum. This one's last bin ends there.
Histogram histogram_within_range(const ColumnSummary& column);
/// Bars of its counts times `factor`. None is too low to see.
void add_histogram(const Histogram& histogram, double factor, chart::Plot& plot);

}  // namespace wearcast::report
