/* SPDX-License-Identifier: GPL-2.0 */
/* Where the time goes, and why. docs/causes.md gives the method. */
#ifndef ANALYSIS_CAUSES_H
#define ANALYSIS_CAUSES_H

#include "analysis/result.h"
#include "analysis/spikes.h"

/* The time that retirement waited for one instruction, for one cause. */
struct wait {
	struct site site;
	enum cause cause;
	double share; /* of all sampled time */
};

enum scope {
	SCOPE_INSTRUCTION,
	SCOPE_CHAIN,
	SCOPE_FUNCTION,
	SCOPE_SPREAD, /* wherever the cause has no finding of its own */
};

/* Waits that have one cause and one cure. A figure is NAN where the capture cannot tell. */
struct finding {
	struct site site; /* of the largest wait */
	struct site_name name;
	enum cause cause;
	enum scope scope;
	double share;
	double saving[2]; /* the least and the most that the cure is likely to save, as shares */
	double likely_saving; /* the middle of that range, were there no sampling error */
	GArray *waits;	      /* struct wait, largest first */

	/* The evidence. A run is one execution of the instruction with the largest wait. */
	double samples; /* of time; 0 if the waits are estimated from blocks */
	double cycles_per_run;
	double event_samples, events_per_run;
	double instructions_per_cycle; /* while retirement moves; for CAUSE_THROUGHPUT */
	const char *limit;    /* what held it up, in words, where the cause does not say; or NULL */
	GArray *chain;	      /* struct site: its instructions, each before the one that needs it */
	double round_cycles;  /* of a chain that a loop closes, as the LBR timed it */
	double round_latency; /* the same, as its instructions' latencies add up */

	/* Largest first. See callers.h and data.h. */
	GArray *call_paths, *callers, *data, *lines;
};

/* What the shares are shares of. */
enum basis {
	BASIS_NONE,
	BASIS_SAMPLES, /* of cycles or of a clock */
	BASIS_BLOCKS,
	BASIS_LOADS, /* the latency of memory samples */
};

/* One cause over the whole run, on one core type. NAN where the capture cannot tell. */
struct cause_total {
	enum cause cause;
	const char *core;
	double events;	    /* while trips were being timed */
	double stall_share; /* of all cycles, by the stall counters */
	double spike_cost; /* share of all blocks' cycles, counting only those above the baseline */
	double cycles_each; /* the waits for it, over the events */
};

struct explanation {
	enum basis basis;
	GPtrArray *findings; /* struct finding, largest first */
	struct finding *unexplained;
	double without_code; /* the share that is unexplained, and whose binary is missing */
	bool has_events;     /* the events of `record --explain` were sampled */
	GArray *totals;	     /* struct cause_total, if they were */
	struct call_graph *call_graph;
	struct data_map *data_map;
};

/* What one instruction of a block suffers from one cause, in an average trip. */
struct block_wait {
	uint64_t offset;
	enum cause cause;
	double cycles;
	double events, samples;
};

/* One cause's waits, events and stalls in a block, beside the spikes that it explains. */
struct cause_evidence {
	double cycles, per_trip, samples; /* the sums of its block_waits */
	double stall_samples;
	double stall_share; /* of the block's cycles; NAN unless stalls were sampled by address */
	double spike_occurrence; /* share of the trips */
	double spike_cost;	 /* share of the cycles, counting only those above the baseline */
};

/* The trips through a block that came straight from one other. */
struct approach {
	struct site from;
	double share;	     /* of the trips whose way in was seen; 0 ends a list */
	double mean;	     /* of their cycles */
	double mispredicted; /* the share of them */
};

#define MAX_APPROACHES 4

/* The costliest blocks have this, if they have spikes. */
struct evidence {
	struct cause_evidence causes[CAUSE_UNEXPLAINED + 1];
	double cycles;				    /* of all its waits */
	struct approach approaches[MAX_APPROACHES]; /* the commonest first */
	unsigned int nr_waits;
	struct block_wait waits[]; /* by offset */
};

/* Makes result->explanation, and gives at least the first @top blocks their spikes; 0 means all. */
bool result_explain(struct result *result, size_t top, GError **error);

#endif
