/* SPDX-License-Identifier: GPL-2.0 */
/* Counter reports and their comparisons, in every format. */
#ifndef RENDER_MODEL_MODEL_H
#define RENDER_MODEL_MODEL_H

#include <stdio.h>

#include "models/comparison.h"
#include "render/format.h"

void model_text(FILE *out, const struct model_report *report, bool colour);
/* With @as_stat_file, it also holds the readings, so that it can be read back. */
void model_json(FILE *out, const struct model_report *report, bool as_stat_file);
void model_csv(FILE *out, const struct model_report *report);
void model_html(FILE *out, const struct model_report *report);

/* The interval that starts at this reading, as one row; with a header if it is the first. */
void interval_text(FILE *out, const struct stat_run *run, size_t first_reading);

void comparison_print(FILE *out, const struct comparison *comparison, const char *const names[2],
		      enum format format);

#endif
