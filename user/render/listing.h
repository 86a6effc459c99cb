/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_LISTING_H
#define RENDER_LISTING_H

#include <stdio.h>

#include "analysis/listing.h"

/* A block or a spike with less of a listing's cycles goes unmentioned. */
#define NOTABLE_SHARE 0.005

/* A listing for each of the struct sites. */
void listings_print(FILE *out, const struct result *result, const GArray *sites, bool colour);
void listings_print_json(FILE *out, const struct result *result, const GArray *sites);

/* The pieces that the HTML report shows too. Free each with g_free(). */

/* "11 instructions, 1 load, 2 stores" */
char *listing_counts(const struct listing *listing);
/* "hash.h:12 in mix, inlined at main.c:40", or NULL without debug information. */
char *line_place(const struct listing_line *line);
/* The instruction, with the name of the function that it calls. */
char *line_text(const struct listing_line *line);
/* The causes of slow trips that the instruction is guilty of, as in "L2, DRAM", or NULL. */
char *line_guilt(const struct listing *listing, const struct listing_line *line);

/* Short enough to head a column. */
const char *event_heading(const struct result_event *event);

#endif
