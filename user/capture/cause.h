/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Why retirement waits. `record --explain` takes its events from this table, the analysis its
 * limits, and the report its words and colours.
 */
#ifndef CAPTURE_CAUSE_H
#define CAPTURE_CAUSE_H

#include <stdbool.h>

enum cause {
	CAUSE_MISPREDICT,
	CAUSE_L2,
	CAUSE_L3,
	CAUSE_DRAM,
	CAUSE_TLB,
	CAUSE_SHARING,
	CAUSE_LOCK,
	CAUSE_SPLIT,
	CAUSE_STORE_FORWARD,
	CAUSE_DIVIDE,
	CAUSE_CHAIN,
	CAUSE_FRONTEND,
	CAUSE_ASSIST,
	CAUSE_CLEAR,
	CAUSE_THROUGHPUT,
	CAUSE_MEMORY, /* a load, where nothing tells which level served it */
	/* The causes that a finding can have go above this line. */
	CAUSE_BASELINE,
	CAUSE_UNEXPLAINED,
};

#define NR_CAUSES	 CAUSE_BASELINE
#define CAUSE_BIT(cause) (1U << (cause))

#define for_each_cause(cause) for (enum cause cause = 0; (cause) < NR_CAUSES; (cause)++)

/* An event that `record --explain` records. Captures store the roles, so they must not change. */
struct cause_event {
	/* When it is sampled. NULL if the cause has no such event. */
	const char *role;
	/* When the timing slice counts or logs it. NULL if it never does. */
	const char *counted_role;
	double period;	      /* the first one, as a multiple of the timing period */
	const char *names[7]; /* the first that the core has is used */
	bool skids;	      /* it is not counted at retirement, so even PEBS may miss its place */
};

struct cause_info {
	const char *name;   /* in JSON and CSV */
	const char *label;  /* in text and HTML */
	const char *colour; /* in charts */
	const char *cure;   /* what usually helps */
	const char *events; /* what its samples are, in the plural */

	struct cause_event event;  /* occurs once each time that the cause strikes */
	struct cause_event stores; /* the same for stores, where @event has only the loads */
	struct cause_event stalls; /* counts the cycles that it stalls */

	/* The cycles that one event costs if nothing hides it, on any Intel core. */
	struct {
		double low, usual, high;
	} cost;
	/* What the cure is likely to save, as multiples of the cycles that waited for the cause. */
	struct {
		double low, high;
	} saving;

	/*
	 * Levels of memory are neighbours in the table, nearest first. One of them serves each load,
	 * and the stall event of each includes the stalls of those beyond it.
	 */
	bool memory_level;
};

extern const struct cause_info cause_table[CAUSE_UNEXPLAINED + 1];

/* Events that mostly cost nothing, but tell what a wait near them is for. */
enum clue {
	CLUE_TLB_HITS,	 /* loads that missed the first TLB, but needed no walk */
	CLUE_STORE_HITS, /* stores that asked L2 for their line */
	CLUE_STORE_MISSES,
	CLUE_PREFETCH_HITS, /* prefetch instructions that found their line in L2 */
	CLUE_FAR_LINES, /* from beyond L2, whether a load, a store or a prefetch asked for them */
	CLUE_DRAM_LINES,
	CLUE_DECODED,	   /* code that missed the micro-op cache */
	CLUE_RESTEERS,	   /* taken branches that the target buffer did not know */
	CLUE_STORE_STALLS, /* cycles in which the store buffer was full */
	NR_CLUES
};

#define for_each_clue(clue) for (enum clue clue = 0; (clue) < NR_CLUES; (clue)++)

extern const struct cause_event clue_events[NR_CLUES];

/* NULL for CAUSE_UNEXPLAINED. */
static inline const char *cause_name(enum cause cause)
{
	return cause_table[cause].name;
}

/* Whether this cause and the next are both levels of memory. */
static inline bool cause_has_next_level(enum cause cause)
{
	return cause_table[cause].memory_level && cause_table[cause + 1].memory_level;
}

#endif
