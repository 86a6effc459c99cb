/* SPDX-License-Identifier: GPL-2.0 */
/* The experiments' charts. In text they draw nothing. */
#ifndef RENDER_EXPERIMENT_CHARTS_H
#define RENDER_EXPERIMENT_CHARTS_H

#include "render/experiment/page.h"

/* Slowdown against period: a line for each of pmuscope's modes, and another chart for perf's. */
void chart_sweeps(const struct page *page, const struct overhead *overhead, const char *event);

/* A figure for each mode and tool, at the period nearest to the reference. */
void chart_modes(const struct page *page, const struct overhead *overhead, const char *event,
		 enum overhead_figure figure, const char *title, const char *unit);

/* The shares of the shown places, a bar for each view. */
void chart_places(const struct page *page, const struct profile *profile,
		  const char *const *view_names, const char *title);

/* Distributions side by side, in bins that double in width. Empty ones are left out. */
void chart_distributions(const struct page *page, const struct histogram *const *histograms,
			 const char *const *names, size_t count, const char *title,
			 const char *x_unit);

#endif
