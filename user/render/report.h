/* SPDX-License-Identifier: GPL-2.0 */
/* A result as `pmuscope report` shows it. Call result_name() first. */
#ifndef RENDER_REPORT_H
#define RENDER_REPORT_H

#include <stdio.h>

#include "analysis/result.h"

struct report_style {
	size_t top;	   /* of each ranking; 0 means all */
	bool loops, calls; /* in text and CSV, these take the place of the blocks */
	bool colour;
};

void report_text(FILE *out, const struct result *result, const struct report_style *style);
void report_json(FILE *out, const struct result *result, const struct report_style *style);
void report_csv(FILE *out, const struct result *result, const struct report_style *style);

/* The first lines of a text report: the files, the machine, the counts and the notes. */
void report_text_summary(FILE *out, const struct result *result, bool colour);

/* In snake case, and in words. */
const char *pair_fate_key(enum pair_fate fate);
const char *pair_fate_words(enum pair_fate fate);

#endif
