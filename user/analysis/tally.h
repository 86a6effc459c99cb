/* SPDX-License-Identifier: GPL-2.0 */
/* What one thread adds up from the samples that it reads. Internal to the passes of a result. */
#ifndef ANALYSIS_TALLY_H
#define ANALYSIS_TALLY_H

#include "analysis/site_table.h"

/* The blocks, and one thread's instructions and spans. */
#define MAX_SITES (1U << 20)

/* What the threads of one result have in common, so that equal things are equal pointers. */
struct shared_tally {
	const struct query *query;
	GMutex lock; /* of the rest */
	struct site_table blocks;
	GHashTable *objects; /* by build ID, or else by path */
	GHashTable *merged;  /* from each capture's objects to those */
	GPtrArray *events;   /* struct result_event */
};

struct event_tally {
	uint64_t samples, weight, period, pairs;
	struct site_table instructions;
	uint64_t latest_ip, samples_in_run;
	uint32_t latest_depth, deepest; /* of the stacks */
};

/* Addresses in one page and mapping, cached with the object and offsets that they resolve to. */
struct mapped_range {
	uint32_t layout;
	bool wanted;
	uint64_t start, size;
	uint64_t shift; /* from an address to its offset */
	const struct object *object;
};

/* The address space, core type and group of a sample. Neighbouring samples usually share them. */
struct context {
	uint32_t layout;
	uint32_t number; /* the same for the same layout, core and group; never 0 */
	const char *core, *group;
};

#define RANGE_BITS 10

struct tally {
	struct shared_tally *common;
	struct site_table loops, calls;
	GHashTable *events; /* from struct result_event to struct event_tally */
	uint64_t samples, branch_entries, paired_stacks, paired_entries, unmapped;
	uint64_t pairs[NR_PAIR_FATES];
	size_t nr_instructions;
	size_t nr_blocks; /* of all threads, when this one last added to them */

	/* While a capture is being read. */
	const struct capture *capture;
	const struct sample *sample;
	struct context context;
	GHashTable *contexts, *objects, *sources;
	struct trip_rows *trips;
	struct mapped_range ranges[1 << RANGE_BITS];
};

/* tally.c */
/* Only the thread that is given @progress reports it. */
bool tally_read(struct tally *tally, const struct capture *capture, struct cursor *cursor,
		capture_progress_fn *progress, GError **error);
/* Adds up nothing, but makes each undisturbed sample the current one and calls @visit. */
bool tally_visit(struct tally *tally, const struct capture *capture, struct cursor *cursor,
		 void (*visit)(struct tally *tally, void *data), void *data, GError **error);
/* The site from address @start to @end in the current sample. False if the query rejects it. */
bool tally_site(struct tally *tally, uint64_t start, uint64_t end, struct site *site);

/* object_merge.c */
/* @object may be NULL. */
const struct object *merge_object(struct shared_tally *common, const struct object *object);
struct result_event *merge_event(struct shared_tally *common, const struct capture_event *event,
				 const char *core);

/* trips.c */
void trips_begin(struct tally *tally);
void trips_add(struct tally *tally, const struct branch *stack, uint32_t depth);
void trips_end(struct tally *tally);

/* spans.c */
void spans_add(struct tally *tally, const struct branch *stack, uint32_t depth);

/* ranking.c: takes everything out of the tallies. */
void result_rank(struct result *result, struct tally *tallies, size_t count);
/* result_notes.c */
void result_note_captures(struct result *result, const struct query *query);

#endif
