/* SPDX-License-Identifier: GPL-2.0 */
/* Folds a histogram into few enough rows to read, keeping its modes apart. */
#ifndef RENDER_HISTOGRAM_ROWS_H
#define RENDER_HISTOGRAM_ROWS_H

#include <glib.h>

#include "render/histogram.h"

struct histogram_row {
	uint64_t low, high;
	struct mass mass;
	const struct histogram_mark *mark;
	double weight, position; /* what the folding goes by */
};

GArray *histogram_rows(const struct histogram *histogram, const struct histogram_style *style);

#endif
