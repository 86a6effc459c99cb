// SPDX-License-Identifier: GPL-2.0
#include <inttypes.h>

#include "render/export.h"

/* BOLT takes 0 for any place outside the binary. */
static uint64_t address_of(const struct edges *edges, struct binary *binary, struct location at)
{
	uint64_t address = at.offset;

	if (at.object != edges->object)
		return 0;
	binary_address(binary, at.offset, &address);
	return address;
}

void export_bolt(FILE *out, const struct edges *edges, struct binary *binary)
{
	for (size_t i = 0; i < edges->edges->len; i++) {
		const struct edge *edge = &g_array_index(edges->edges, struct edge, i);

		fprintf(out, "%c %" PRIx64 " %" PRIx64 " %" PRIu64, edge->falls_through ? 'F' : 'B',
			address_of(edges, binary, edge->from), address_of(edges, binary, edge->to),
			edge->count);
		if (!edge->falls_through)
			fprintf(out, " %" PRIu64, edge->mispredicted);
		fputc('\n', out);
	}
}
