/* SPDX-License-Identifier: GPL-2.0 */
/* The columns of the tables that have a summary in each row. */
#ifndef RENDER_MODEL_COLUMNS_H
#define RENDER_MODEL_COLUMNS_H

#include "models/report.h"

struct column {
	const char *heading;
	/* NULL for the model's own "cycles" or "instructions", which @heading names. */
	const struct counted_event *event;
};

bool level_is_shown(const struct model_report *report, enum level level);

/* An array of struct column: without a model every event, with one just cycles and instructions. */
GArray *count_columns(const struct model_report *report, enum level level);
long double column_count(const struct summary *summary, enum level level,
			 const struct column *column);

/* An outcome for each key metric that any of @level's summaries has. */
GPtrArray *key_outcomes(const struct model_report *report, enum level level);

#endif
