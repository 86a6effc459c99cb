// SPDX-License-Identifier: MIT
/* Without `pmuscope stat` nobody else can show the results, so here the library prints. */
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "lib/region_arena.h"

#define NAME_WIDTH 28

static uint64_t percentile(const struct region_total *total, unsigned int percent)
{
	const struct region_histogram *histogram = &total->histogram;
	uint64_t seen = 0;

	for (int bucket = 0; bucket < REGION_BUCKETS; bucket++) {
		seen += histogram->counts[bucket];
		if (seen && seen * 100 >= total->calls * percent)
			return histogram->sums[bucket] / histogram->counts[bucket];
	}
	return 0;
}

static void print_row(const struct region_total *total)
{
	int indent = 2 * ((int)total->depth - 1);
	char name[REGION_NAME_SIZE];

	memcpy(name, total->name, sizeof(name));
	for (char *at = name; *at; at++)
		if ((unsigned char)*at < ' ' || *at == '\x7f')
			*at = '?';
	fprintf(stderr,
		"%*s%-*s %10" PRIu64 " %14" PRIu64 " %14" PRIu64 " %10" PRIu64 " %10" PRIu64 "\n",
		indent, "", indent < NAME_WIDTH ? NAME_WIDTH - indent : 0, name, total->calls,
		total->totals[REGION_TSC], region_total_self(total, REGION_TSC),
		percentile(total, 50), percentile(total, 99));
}

void region_print(const struct region_arena *arena)
{
	struct region_summary *summary = region_summarise(arena);

	if (!summary)
		return;
	fprintf(stderr, "%-*s %10s %14s %14s %10s %10s\n", NAME_WIDTH, "region (TSC ticks)",
		"calls", "total", "own", "median", "p99");
	for (const struct region_total *total = &summary->root; (total = region_total_next(total));)
		print_row(total);
	if (arena->nr_skipped)
		fprintf(stderr, "%" PRIu64 " calls were too deep or found no room\n",
			arena->nr_skipped);
	region_summary_free(summary);
}
