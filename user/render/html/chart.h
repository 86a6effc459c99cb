/* SPDX-License-Identifier: GPL-2.0 */
/* Charts as inline SVG. Those that follow each other share a row where there is room. */
#ifndef RENDER_HTML_CHART_H
#define RENDER_HTML_CHART_H

#include <stdbool.h>
#include <stdio.h>

/* Each array has an element for each of the chart's points. A NAN is left out. */
struct chart_series {
	const char *name;
	const double *values;
	const double *errors; /* drawn as plus and minus; may be NULL */
};

struct chart {
	const char *title;
	const char *unit; /* of the values */
	const struct chart_series *series;
	size_t nr_series;
	size_t nr_points;
	const char *const *labels; /* of the points, for bars and columns */
	const double *x;    /* of the points, for lines; may be NULL, which spaces @labels evenly */
	const char *x_unit; /* what @labels or @x are, for columns and lines */
	bool log_x, log_y;  /* for lines */
};

/* Horizontal bars, the series side by side: for a few points with long labels. */
void chart_bars(FILE *out, const struct chart *chart);
/* One horizontal bar a point, made up of the series. Negative values stack to the left. */
void chart_stacked(FILE *out, const struct chart *chart);
/* Upright bars, the series side by side: for a distribution. */
void chart_columns(FILE *out, const struct chart *chart);
void chart_lines(FILE *out, const struct chart *chart);

#endif
