/* SPDX-License-Identifier: GPL-2.0 */
/* Each shows the first @top changes; 0 means all. */
#ifndef RENDER_DIFF_H
#define RENDER_DIFF_H

#include <stdio.h>

#include "analysis/diff.h"

void diff_print_text(FILE *out, const struct diff *diff, size_t top, bool colour);
void diff_print_json(FILE *out, const struct diff *diff, size_t top);
void diff_print_csv(FILE *out, const struct diff *diff, size_t top);
void diff_print_html(FILE *out, const struct diff *diff, size_t top);

/* Sentences on what may mislead in this comparison. */
GPtrArray *diff_notes(const struct diff *diff);

#endif
