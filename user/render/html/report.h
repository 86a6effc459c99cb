/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_HTML_REPORT_H
#define RENDER_HTML_REPORT_H

#include <stdio.h>

#include "analysis/result.h"

/* The first @top of each ranking, which result_name() has named; 0 means all. */
void report_print_html(FILE *out, const struct result *result, size_t top);

#endif
