/* SPDX-License-Identifier: GPL-2.0 */
/* How often each branch of one program was taken, and each straight run between two was run. */
#ifndef ANALYSIS_EDGES_H
#define ANALYSIS_EDGES_H

#include "analysis/query.h"

struct edge {
	struct location from, to;
	bool falls_through; /* a straight run, not a branch */
	uint64_t count, mispredicted;
};

struct edges {
	const struct object *object; /* NULL if the capture has no mappings */
	GArray *edges; /* the struct edges with an end in @object, by kind and offset */
};

/*
 * For the object with most branches among those that the query takes: a program rather than a
 * library, if there is one.
 */
bool edges_count(struct edges *edges, const struct capture *capture, const struct query *query,
		 GError **error);

#endif
