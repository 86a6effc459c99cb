/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The code that a capture saw, as a graph of instructions. Each step of the analysis adds to it.
 * A run is one execution of an instruction. Runs, events and cycles are all estimates for the same
 * stretch of the program's work, so that any two can be divided.
 */
#ifndef ANALYSIS_CAUSES_FLOW_H
#define ANALYSIS_CAUSES_FLOW_H

#include <math.h>

#include "analysis/causes.h"
#include "analysis/counted.h"
#include "analysis/disassembly.h"
#include "analysis/site_table.h"

/* Round figures for any recent core. Where a capture can measure something, it is measured. */
#define CORE_WIDTH   4 /* instructions a cycle */
#define RETIRE_WIDTH 8
#define LINE_BYTES   64
#define LOAD_LATENCY 5 /* from L1, or from a store before it */
/* Retirement was moving if no instruction held it up for more than this, in cycles a run. */
#define MOVING_CYCLES 1.25
/* Overlap leaves at least this part of a miss's usual cost. */
#define LEAST_EXPOSED 0.03
/* An event that is not precise is counted within so many instructions of where it is sampled. */
#define SKID_INSTRUCTIONS 24

/* What is known of the whole run counts as much as so many replays of one instruction. */
#define PRIOR_REPLAYS 2
/* A load's lead is counted by its power of two, up to 256 cycles. */
#define NR_LEADS 9

/* What can hold up a run of an instruction, beyond its inputs and its latency. */
enum hazard {
	HAZARD_STALL,	   /* an event of its own, a divide or a lock delays its result */
	HAZARD_MISPREDICT, /* of the branch before it. From here on, they delay its issue */
	HAZARD_LATE_LINE,
	HAZARD_DECODERS, /* its line misses the micro-op cache, and the next one waits */
	NR_HAZARDS
};

/* A taken branch that lands on an instruction. */
struct way_in {
	struct way_in *next;
	struct node *from;
	double runs, mispredicts;
};

/* Cycles in which an instruction was late only because issue had stopped. */
struct refill {
	struct refill *next;
	struct node *stopper;
	enum cause cause;
	double cycles;
};

struct sampled {
	float samples, estimate;
};

/*
 * An instruction. Without its binary, only some are known, and @op.length is 0. What the replay uses
 * comes first, in few cache lines.
 */
struct node {
	struct site site;
	struct operation op;
	struct node *previous, *next; /* in the code */
	unsigned int rank;	      /* in flow->nodes */
	bool inside_block;	      /* and not its first, so the one before is known */

	/* traces.c */
	struct way_in *ways_in;
	double runs, taken, taken_mispredicts;

	/* hazards.c */
	float hazard_rates[NR_HAZARDS]; /* in a run */
	enum cause stops_issue;		/* when it stalls; CAUSE_UNEXPLAINED if it does not */

	/* lateness.c. Cycles are summed over the replays. */
	struct node *producer;	/* whose result it most often waits for, or NULL */
	int votes;		/* for the producer */
	unsigned int replays;	/* after the warm-up */
	unsigned int busy;	/* those in which the core was busy */
	unsigned int refilling; /* those that came soon after issue had stopped */
	unsigned int stalled;	/* those in which it met HAZARD_STALL */
	unsigned int blocked;	/* by a store that cannot be forwarded */
	float stall_cycles;	/* that it held up retirement in those that stalled */
	float moved;		/* cycles that it took to retire in its turn */
	float late;		/* cycles that it held up retirement */
	float chained;		/* those of them in which the core was not busy */
	struct refill *refills;
	/* The replays of a load, by how long it had its address before it was the oldest. */
	unsigned int leads[NR_LEADS];

	/* waits.c */
	double wait, samples;
	double expected; /* cycles in a run; without samples of time, only those of its events */

	/* placing.c */
	struct sampled events[NR_CAUSES], stalls[CAUSE_DRAM + 1], clues[NR_CLUES];
	float retire_cycles[NR_CAUSES]; /* that timed PEBS gave for those events */

	/* rules.c: the waits by cause. A mispredict's are with the branch. */
	float cycles[CAUSE_UNEXPLAINED + 1];
	float instructions_per_cycle;

	/* chains.c */
	float held_up; /* the waits for chains that start with its slow result */
};

/* The instructions of a block. */
struct stretch {
	struct site site;
	/* Neither is set if the way is a guess. */
	struct block *block;
	struct counted_block *counted;
	struct node *first, *last;
	unsigned int length; /* in instructions, with a fused pair as one */
	double runs;
	double steps, weights; /* of the traces' steps through it */
	GPtrArray *trips;      /* those steps, while its paths are sought */
};

/* One trip in a trace. A trace is the unbroken part of a branch stack, oldest first. */
struct step {
	struct stretch *stretch;
	struct node *from; /* the branch that led in, or NULL */
	uint16_t cycles;
	uint16_t depth; /* the steps before it in its trace */
	bool mispredicted;
	bool disturbed; /* its stack is not among those that the histograms count */
};

struct flow {
	struct result *result;
	struct explanation *explanation;
	struct site_table node_table, stretch_table;
	GPtrArray *nodes;     /* by address, after flow_link() */
	GPtrArray *stretches; /* costliest first */
	GArray *steps;
	const struct result_event *clock;   /* whose samples give the waits, or NULL */
	const struct pmuscope_uarch *uarch; /* of a hybrid CPU, its P-core */
	bool timed;			    /* runs are measured, and no guess */
	double cycles;			    /* all sampled time */
	double fewest_runs;		    /* that an instruction with no trip is taken to have */
	double costs[NR_CAUSES]; /* the cycles that retirement waits for one event, on average */
	double stall_period; /* the cycles that a sample of stalls stands for; 0 if there is none */
	double unseen[NR_CAUSES]; /* the events to expect at a wait that has no sample of them */
	unsigned int sampled;	  /* CAUSE_BITs of those whose events were recorded */
	unsigned int stalls;	  /* and of those whose stalls were sampled */
	unsigned int sourced;	  /* and of those that IBS's data sources stand in for */
	bool has_dram_lines;	  /* CLUE_DRAM_LINES was recorded */
	size_t long_bytes;	  /* of code that was decoded to check long blocks */
};

#define for_each_node(node, stretch)               \
	for (struct node *node = (stretch)->first; \
	     node && node->site.start <= (stretch)->site.end; node = node->next)

/* flow.c */
void flow_init(struct flow *flow, struct result *result);
/* Before flow_link(), it adds the instruction at @offset in the site's object if that is new. */
struct node *flow_node(struct flow *flow, const struct site *site, uint64_t offset);
void flow_link(struct flow *flow);
/* The instructions that the site's core issues in a cycle. */
unsigned int flow_width(const struct flow *flow, const struct site *site);
void flow_clear(struct flow *flow);

/* traces.c */
bool traces_read(struct flow *flow, GError **error);
void traces_count_runs(struct flow *flow);

/* events.c */
const struct result_event *events_find_role(const struct result *result, const char *core,
					    const char *role);
/* NAN if it was not counted. */
double events_total(const struct result *result, const char *core, const char *role);
/* The event that shows best where the time went, or NULL. */
const struct result_event *events_find_clock(const struct result *result);
bool event_is_clock(const struct flow *flow, const struct result_event *event);
bool event_is_precise(const struct result_event *event);
/* The factor from an event's counts to the work that the runs are for. */
double event_scale(const struct result *result, const struct result_event *event);
/* The part of the program's instructions that ran in the event's slice. */
double event_coverage(const struct result *result, const struct result_event *event);
/* NAN unless the capture is from `record --explain`. */
double events_runs_per_trip(const struct result *result);
/* TAG_LOGGED(), or 0 if the LBR did not log the cause's event. */
unsigned int events_log_tag(const struct result *result, const char *core, enum cause cause);

/* placing.c */
bool can_suffer(const struct node *node, enum cause cause);
/* The runs in which it is the first of a line or of a block. */
double fetches_at(const struct node *node);
/* The instruction-cache misses to expect there, sampled or not. */
double late_lines(const struct flow *flow, const struct node *node);
/* Events that are not @exact are placed by the waits, so they come after those. */
void events_place(struct flow *flow, bool exact);

/* event_costs.c */
void event_costs_measure(struct flow *flow);
/* The part of a load's latency that shows. @prior stands in where it has few replays. */
double exposure_at(const struct node *load, double latency, double prior);
/* The cycles that retirement waits for one event of the instruction's. */
double event_cost_at(const struct flow *flow, const struct node *node, enum cause cause);
void event_costs_sum_up(struct flow *flow);

/* replay.c */
void traces_replay(struct flow *flow);

/* pipeline.c */
/* Without that of its load. */
unsigned int result_latency(const struct node *node);

/* chains.c */
void chains_find_held_up(struct flow *flow);
bool chain_is_closed(const struct node *node);
/* The same instruction for all of one chain. */
struct node *chain_root(struct node *node);
void chain_describe(const struct flow *flow, struct node *node, struct finding *finding);

/* waits.c */
double waits_total(const struct flow *flow);
/* It can be called again when more is known of what each instruction should take. */
void waits_from_samples(struct flow *flow);
/* Where there are no samples of time. */
void waits_estimate(struct flow *flow);

/* means.c */
bool means_are_known(const struct result *result, const struct result_event *clock);
void means_estimate(struct flow *flow);

/* claims.c */
/* Of a conditional branch. The LBR flags only those that were taken. */
double mispredicts_not_taken(const struct flow *flow, const struct node *branch);
/* The events that make the instruction's own access slow. */
double events_at(const struct node *node);
/* The cycles that the instruction's events should cost. */
double event_cycles(const struct flow *flow, struct node *node);

/* own_claims.c. The cycles that the instruction should take itself. */
double own_cycles(const struct node *node);

/* buffers.c */
/* The runs in which the instruction waits for room in a buffer, and the cycles that it should wait. */
double buffer_stalled_runs(const struct node *node);
double buffer_stall_cycles(const struct node *node);
/* Gives a level to the waits of stores, prefetches and string instructions. */
void buffers_find_levels(struct flow *flow);

/* rules.c */
/* Whether the instructions nearby leave its kind of unit hardly a cycle free. */
bool keeps_unit_busy(const struct node *node);
void waits_explain(struct flow *flow);

/* findings.c */
void findings_gather(struct flow *flow);

/* blocks.c */
void blocks_explain(struct flow *flow, size_t top);

/* paths.c */
void paths_find(struct flow *flow);

/* Those that one sample of the waits stands for. */
static inline double sample_cycles(const struct flow *flow)
{
	return flow->clock ? flow->cycles / flow->clock->samples : 0;
}

/* With that of its load. */
static inline unsigned int latency_of(const struct node *node)
{
	return node->op.latency + node->op.loads * LOAD_LATENCY;
}

/* A compare and the conditional branch after it issue and retire as one. */
static inline bool is_fused_branch(const struct node *node)
{
	return node->op.branch == BRANCH_CONDITIONAL && node->previous && node->previous->op.fuses;
}

static inline struct node *first_of_pair(struct node *node)
{
	return is_fused_branch(node) ? node->previous : node;
}

/* So many instructions back in the code, or the first that is known. */
static inline struct node *node_before(const struct node *node, int instructions)
{
	while (instructions-- && node->previous)
		node = node->previous;
	return (struct node *)node;
}

#define for_each_nearby(other, centre)                                               \
	for (int left_ = 2 * SKID_INSTRUCTIONS; left_; left_ = 0)                    \
		for (struct node * (other) = node_before(centre, SKID_INSTRUCTIONS); \
		     (other) && left_--; (other) = (other)->next)

static inline bool opens_line(const struct node *node)
{
	return !node->previous ||
	       node->site.start / LINE_BYTES != node->previous->site.start / LINE_BYTES;
}

/* Those that go on to the next instruction. */
static inline double fallen_runs(const struct node *node)
{
	return fmax(node->runs - node->taken, 0);
}

#define for_each_way(way, first) \
	for (const struct way_in *(way) = (first); (way); (way) = (way)->next)

/* Loads that got their line from that level or a slower one. */
static inline double misses_from(const struct node *node, enum cause level)
{
	double misses = level <= CAUSE_L3 ? node->events[CAUSE_SHARING].estimate : 0;

	while (level <= CAUSE_DRAM)
		misses += node->events[level++].estimate;
	return misses;
}

static inline bool only_stores(const struct node *node)
{
	return node->op.stores && !node->op.loads;
}

static inline bool is_plain_store(const struct node *node)
{
	return only_stores(node) && !node->op.repeats;
}

/* The stack stays in L1. */
static inline bool may_miss(const struct node *node)
{
	return (node->op.loads || node->op.stores || node->op.prefetches) &&
	       node->op.base != REGISTER_RSP;
}

#endif
