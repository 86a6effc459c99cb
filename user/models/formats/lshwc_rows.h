/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What lshwc's CSV and JSON share. A reading is a row for each CPU, if asked for, and then a sum
 * row, which alone says whether they all are running totals or deltas.
 */
#ifndef MODELS_FORMATS_LSHWC_ROWS_H
#define MODELS_FORMATS_LSHWC_ROWS_H

#include "models/formats/formats.h"
#include "models/formats/z_reading.h"

struct lshwc_rows {
	struct input *input;
	GPtrArray *pending;
	/* The last row of each CPU, and under NULL the last sum row. */
	GHashTable *latest;
	unsigned int nr_readings;
	bool first_was_delta;
};

void lshwc_rows_init(struct lshwc_rows *rows, struct input *input);
void lshwc_rows_clear(struct lshwc_rows *rows);
typedef struct lshwc_rows lshwc_rows_t;
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(lshwc_rows_t, lshwc_rows_clear)

/* @who is "Total", "Delta", "CPU3" or "3". */
bool lshwc_rows_add(struct lshwc_rows *rows, const char *who, const struct z_reading *row,
		    GError **error);
bool lshwc_rows_finish(struct lshwc_rows *rows, GError **error);

#endif
