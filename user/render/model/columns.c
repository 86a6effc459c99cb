// SPDX-License-Identifier: GPL-2.0
#include "render/model/columns.h"

#include <math.h>
#include <string.h>

#define MAX_EVENT_COLUMNS 12

GArray *count_columns(const struct model_report *report, enum level level)
{
	const struct summary *total = report->total, *first = report->summaries[level]->pdata[0];
	GArray *columns = g_array_new(FALSE, FALSE, sizeof(struct column));

	if (first->model->name || total->sums.events->len > MAX_EVENT_COLUMNS) {
		if (!isnan(total->cycles))
			g_array_append_val(columns, (struct column){ .heading = "cycles" });
		if (!isnan(total->instructions))
			g_array_append_val(columns, (struct column){ .heading = "instructions" });
		return columns;
	}
	for (unsigned int i = 0; i < total->sums.events->len; i++) {
		const struct event_sum *sum =
			&g_array_index(total->sums.events, struct event_sum, i);
		struct column column = { level == LEVEL_MODE ? sum->event->key : sum->event->name,
					 sum->event };

		if (!isnan(sum->value) &&
		    (level != LEVEL_MODE || sum->event->privilege == PRIVILEGE_USER))
			g_array_append_val(columns, column);
	}
	return columns;
}

long double column_count(const struct summary *summary, enum level level,
			 const struct column *column)
{
	if (!column->event)
		return strcmp(column->heading, "cycles") ? summary->instructions : summary->cycles;
	return sums_find(&summary->sums, column->event->key,
			 level == LEVEL_MODE ? summary->privilege : column->event->privilege);
}

static int has_name(const void *outcome, const void *name)
{
	return !strcmp(((const struct outcome *)outcome)->metric->name, name);
}

GPtrArray *key_outcomes(const struct model_report *report, enum level level)
{
	const GPtrArray *summaries = report->summaries[level];
	GPtrArray *keys = g_ptr_array_new();

	for (unsigned int i = 0; i < summaries->len; i++)
		for_each_outcome(outcome, (const struct summary *)summaries->pdata[i])
			if ((outcome->metric->flags & METRIC_KEY) && !isnan(outcome->value) &&
			    !g_ptr_array_find_with_equal_func(keys, outcome->metric->name, has_name,
							      NULL))
				g_ptr_array_add(keys, (void *)outcome);
	return keys;
}

bool level_is_shown(const struct model_report *report, enum level level)
{
	return report->summaries[level]->len > (report->all_rows ? 0 : 1);
}
