/* SPDX-License-Identifier: GPL-2.0 */
/* A summary's results as people see them: in sections, some with a stacked bar. */
#ifndef RENDER_MODEL_SECTIONS_H
#define RENDER_MODEL_SECTIONS_H

#include "models/report.h"

struct shown_section {
	const char *title;
	/* Both hold outcomes. There are no parts unless at least two are known. */
	GPtrArray *results, *parts;
	/* What the whole bar stands for. */
	double whole;
};

/* An array of struct shown_section, to unref. */
GArray *sections_of(const struct summary *summary);

/* The summaries to show in full: the total, and each CPU type that has a model of its own. */
GPtrArray *detailed_summaries(const struct model_report *report);

#endif
