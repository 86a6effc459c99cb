/* SPDX-License-Identifier: GPL-2.0 */
/* A trace as it is replayed: a run for each instruction that was executed, oldest first. */
#ifndef ANALYSIS_CAUSES_REPLAY_H
#define ANALYSIS_CAUSES_REPLAY_H

#include "analysis/causes/flow.h"

#define WINDOW 256 /* instructions in flight */

/* A delay that did not happen. One that did may be below 0, if an earlier wait hid it. */
#define NO_DELAY (-INFINITY)

/* The inputs of a run: those of its load, and then its operands. */
enum {
	INPUT_BASE,
	INPUT_INDEX,
	INPUT_STORE,
	INPUT_OPERANDS,
	NR_INPUTS = INPUT_OPERANDS + 4
};

struct run {
	struct node *node;
	struct node *line_before; /* if it opens a line or a trip: the one that opened the last */

	/* dataflow.c */
	uint8_t inputs[NR_INPUTS]; /* how many runs back each was made; 0 if it is not in flight */
	bool blocked;		   /* by a store that cannot be forwarded */

	/* hazards.c */
	float delays[NR_HAZARDS];

	/* pipeline.c, in cycles from the start of the trace */
	uint8_t awaited; /* the input that came last, or 0 */
	double resumed;	 /* when the back end could take it */
	double fetched, issued, addressed, ready, retired;
	double fence; /* no load passes a locked instruction */

	/* lateness.c */
	double elapsed;	    /* when it retired by the LBR's clock */
	unsigned int slots; /* issued so far */
};

/* The latest time that issue went on after it had stopped. */
struct restart {
	struct node *stopper;
	enum cause cause;
	double time;
};

/* The runs of one step. The WINDOW runs before them are at hand too, as far as the trace has any. */
struct trip {
	struct run *runs;
	unsigned int length;
	unsigned int before; /* the runs of the trace before these */
	unsigned int width;
};

#define for_each_run(run, trip) for_each_of(run, (trip)->runs, (trip)->length)

/* dataflow.c */
struct dataflow *dataflow_new(void);
void dataflow_restart(struct dataflow *dataflow);
void dataflow_add(struct dataflow *dataflow, struct run *run);

/* pipeline.c. Returns the cycle in which the trip ends. It can be called again with other delays. */
double pipeline_time(const struct trip *trip);

/* hazards.c. The last two time the trip, and count their random numbers in @draws. */
void hazards_find_rates(const struct flow *flow, struct node *node);
void hazards_draw(const struct trip *trip, uint64_t *draws);
/*
 * Returns by how much the trip's @cycles still exceed its replay, which may be below 0. For a trip
 * that was quicker than any replay, it changes the times of the run before.
 */
double hazards_fit(const struct trip *trip, unsigned int cycles, uint64_t *draws);

/* lateness.c */
void lateness_count(const struct trip *trip, struct restart *restart, double unexplained);

static inline bool struck(const struct run *run, enum hazard hazard)
{
	return run->delays[hazard] > NO_DELAY;
}

/* The run before stalled, and nothing could be issued behind it. */
static inline bool follows_stop(const struct run *run)
{
	return struck(run - 1, HAZARD_STALL) && run[-1].node->stops_issue != CAUSE_UNEXPLAINED;
}

/* These two are used for every run, and fmax() and floor() would be calls. */
static inline double later(double a, double b)
{
	return a > b ? a : b;
}

static inline double cycle_of(double time)
{
	return (double)(int64_t)time;
}

static inline uint64_t scramble(uint64_t number)
{
	number *= HASH_MULTIPLIER;
	return (number ^ number >> 29) * HASH_MULTIPLIER;
}

#endif
