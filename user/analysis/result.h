/* SPDX-License-Identifier: GPL-2.0 */
/* What one or more captures add up to. Every renderer works from this. */
#ifndef ANALYSIS_RESULT_H
#define ANALYSIS_RESULT_H

#include "analysis/pairs.h"
#include "analysis/query.h"
#include "base/bound.h"
#include "capture/cause.h"
#include "base/each.h"
#include "base/sorted.h"
#include "base/table.h"
#include "base/text.h"

struct evidence;
struct explanation;
struct spike;

/*
 * Where in the code, and whose: what blocks, instructions and spans are told apart by. Equal
 * objects, cores and groups are equal pointers, also across the files of one result.
 */
struct site {
	const struct object *object; /* NULL if unmapped; offsets are then addresses */
	uint64_t start;
	uint64_t end;	   /* the last instruction's first byte; for an instruction, @start */
	const char *core;  /* NULL unless the machine is hybrid */
	const char *group; /* the process, thread or CPU, if the query groups by one */
};

/* Of a site's start. Set by result_name(); NULL and 0 where unknown. */
struct site_name {
	const char *function;
	const char *file;
	uint32_t function_offset;
	uint32_t line;
};

#define TAG_MISPREDICTED    1U		      /* the branch that led into the block */
#define TAG_LOGGED(counter) (2U << (counter)) /* the event with that log_mask bit occurred */

/* The trips that had exactly these tags. */
struct tagged_trips {
	struct tagged_trips *next;
	unsigned int tags;
	struct histogram cycles;
};

struct block {
	struct site site;
	struct histogram cycles;     /* every trip */
	struct tagged_trips *tagged; /* those of them with any tag */
	unsigned int branch_type;    /* PERF_BR_* of the closing branch */
	unsigned int nr_spikes;
	double baseline;      /* cycles of a steady trip free of events; estimated if none is */
	struct spike *spikes; /* freed with g_free() */
	struct evidence *evidence; /* freed with g_free() */
	struct site_name name;
};

/* Events of the same name, role and core type are one, over all files. */
struct result_event {
	struct capture_event event; /* with totals and times summed, and .core always set */
	uint64_t samples;	    /* that the query let through */
	uint64_t period;  /* summed over those: an estimate of the events that they stand for */
	uint64_t pairs;	  /* in those samples' stacks, whatever their fate */
	bool counts_time; /* cycles or a clock, so its samples show where retirement waited */
	uint64_t work;	  /* instructions retired in its slices of `record --explain`, or 0 */
};

/* The samples of one event at one address. Each is counted as many times as its weight says. */
struct instruction {
	struct site site;
	const struct result_event *event;
	uint64_t samples;
	uint64_t period;
	uint64_t resumed;     /* pairs of its samples that fell in one and the same run of it */
	double retire_cycles; /* period times retire latency, where PEBS gives that */
	struct load_source *sources; /* of memory samples; costliest first */
	struct site_name name;
};

struct load_source {
	struct load_source *next;
	const char *name; /* interned: "L1 hit", "local DRAM" */
	enum cause cause;
	uint64_t samples, tlb_misses, locked;
	struct histogram latency; /* of the samples that have one */
};

/*
 * A loop iteration, from a backward branch to its next taking (the site runs from its target to the
 * branch), or a call, from the function's entry (the site) through its return.
 */
struct span {
	struct site site;
	struct histogram cycles;
	bool certain; /* the branch types or a direct call's length show that it is a call */
	struct site_name name;
};

struct group {
	const char *name;
	const char *core;
	uint64_t samples, trips, cycles, saturated;
};

struct result {
	GPtrArray *captures;	  /* struct capture, still open */
	GPtrArray *events;	  /* struct result_event */
	GPtrArray *blocks;	  /* struct block, most cycles first */
	GPtrArray *counted;	  /* struct counted_block, if no block was timed; see counted.h */
	GPtrArray *instructions;  /* struct instruction, by event, then largest period first */
	GPtrArray *loads;	  /* the instructions that have sources, most latency first */
	GPtrArray *loops, *calls; /* struct span, most cycles first; if the query asks */
	GPtrArray *groups;	  /* struct group, costliest first; if the query asks */
	GPtrArray *notes;	  /* sentences for the reader; see result_note() */
	struct explanation *explanation; /* see causes.h; NULL until result_explain() */
	struct symbols *symbols;
	struct shared_tally *common; /* what made equal objects equal pointers */
	struct pool *pool;	     /* owns all of these, and what later steps add */

	enum grouping grouping;
	bool emulated;
	bool cut;
	uint64_t lost, throttles;
	uint64_t samples, branch_entries; /* that the query let through */
	uint64_t weight;		  /* of those samples */
	uint64_t unmapped;		  /* of those samples, the ones outside every mapping */
	uint64_t paired_stacks, paired_entries; /* those that the pairs come from, not weighted */
	uint64_t pairs[NR_PAIR_FATES];
	uint64_t trips, cycles, saturated; /* of all blocks */
	uint64_t counted_trips;
};

/* Reads and merges the files. The further steps, such as result_explain(), use @query again. */
struct result *result_read(const char *const *paths, size_t nr_paths, const struct query *query,
			   GError **error);
void result_free(struct result *result);
typedef struct result Result;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)

/* After result_explain(): the 95% intervals of the spikes of the first @top blocks; 0 means all. */
bool result_set_intervals(struct result *result, size_t top, GError **error);

/* Looks up functions and lines for the first @top of each ranking; 0 means all. */
void result_name(struct result *result, size_t top);
/* The sampled instructions that a report lists: the first @top of each event that timed no block. */
GPtrArray *result_top_instructions(const struct result *result, size_t top);
#define result_note(result, ...) add_note((result)->notes, __VA_ARGS__)

static inline const struct function *result_function(const struct result *result,
						     const struct site *site)
{
	return symbols_function(result->symbols, site->object, site->start);
}

/* Adds to @into the block's trips that have all of @tags. */
void block_tagged(const struct block *block, unsigned int tags, struct histogram *into);

/* Of the share of all cycles that a block, span or group has, given its cycles and saturated trips. */
static inline enum bound result_share_bound(const struct result *result, uint64_t cycles,
					    uint64_t saturated)
{
	return cycles == result->cycles ? BOUND_EXACT : share_bound(saturated, result->saturated);
}

/* How many of a ranking's items `--top` shows. */
static inline size_t top_count(const GPtrArray *ranking, size_t top)
{
	return top && top < ranking->len ? top : ranking->len;
}

#endif
