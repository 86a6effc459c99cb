/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_HTML_REPORT_DATA_H
#define RENDER_HTML_REPORT_DATA_H

#include <stdio.h>

#include "analysis/result.h"
#include "analysis/spikes.h"

/* Whether there is any distribution to explore. */
bool report_has_data(const struct result *result);
/* The JSON that report.js reads, safe inside a script element. */
void report_data_write(FILE *out, const struct result *result, size_t top);

/* As in report.css. */
const char *cause_class(enum cause cause);

#endif
