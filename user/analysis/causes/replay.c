// SPDX-License-Identifier: GPL-2.0
/*
 * Finds which instructions wait for which, and what hides a latency or lays it bare. Each trace is
 * replayed, trip by trip: dataflow.c links the runs, hazards.c delays some of them until pipeline.c
 * takes as long as the LBR says, and lateness.c counts the waits.
 */
#include "analysis/causes/replay.h"

#define MIN_ROOM 1024 /* runs */

struct replay {
	struct run *runs;
	size_t count, room;
	struct trip trip;
	struct node *line; /* the latest instruction that opened one */
	struct dataflow *dataflow;
	struct restart restart;
	uint64_t draws;
};

static const struct run blank = { .delays = { [0 ... NR_HAZARDS - 1] = NO_DELAY } };

/* Its first run follows one of no instruction, at time 0. */
static void begin_trace(struct replay *replay)
{
	replay->runs[0] = blank;
	replay->count = 1;
	replay->trip = (struct trip){ 0 };
	replay->line = NULL;
	replay->restart = (struct restart){ 0 };
	dataflow_restart(replay->dataflow);
}

static void make_room(struct replay *replay, size_t runs)
{
	const size_t kept = MIN(replay->count, WINDOW);

	if (replay->count + runs <= replay->room)
		return;
	memmove(replay->runs, replay->runs + replay->count - kept, kept * sizeof(struct run));
	replay->count = kept;
	replay->room = MAX(replay->room, WINDOW + runs);
	replay->runs = g_renew(struct run, replay->runs, replay->room);
}

static void begin_trip(struct replay *replay, const struct step *step, unsigned int width)
{
	struct trip *trip = &replay->trip;

	make_room(replay, step->stretch->last->rank - step->stretch->first->rank + 1);
	*trip = (struct trip){ .runs = replay->runs + replay->count,
			       .before = trip->before + trip->length,
			       .width = width };
	for_each_node(node, step->stretch) {
		struct run *run = &trip->runs[trip->length];

		if (!node->op.length)
			break;
		/* Its times are set later, and clearing them took a fifth of the replay. */
		memcpy(run, &blank, offsetof(struct run, awaited));
		run->node = node;
		if (!trip->length++ || opens_line(node)) {
			run->line_before = replay->line;
			replay->line = node;
		}
		dataflow_add(replay->dataflow, run);
	}
	replay->count += trip->length;
	if (step->mispredicted && trip->before)
		trip->runs->delays[HAZARD_MISPREDICT] = cause_table[CAUSE_MISPREDICT].cost.usual;
}

/* Going from one node to the next would wait for memory each time. GCC drops a call to this. */
static inline __attribute__((always_inline)) void prefetch_nodes(const struct flow *flow,
								 const struct stretch *stretch)
{
	for (unsigned int i = stretch->first->rank; i <= stretch->last->rank; i++)
		for (size_t at = 0; at < offsetof(struct node, leads); at += 64)
			__builtin_prefetch((const char *)flow->nodes->pdata[i] + at, 1);
}

void traces_replay(struct flow *flow)
{
	struct replay replay = { .runs = g_new(struct run, MIN_ROOM),
				 .room = MIN_ROOM,
				 .dataflow = dataflow_new() };

	for_each_item(struct node, node, flow->nodes)
		if (flow->timed && node->runs)
			hazards_find_rates(flow, node);
	for_each_element(const struct step, step, flow->steps) {
		double unexplained = 0;

		if (!step->stretch->first->op.length)
			continue;
		prefetch_nodes(flow, step->stretch);
		if (!step->depth || !step[-1].stretch->first->op.length)
			begin_trace(&replay);
		begin_trip(&replay, step, flow_width(flow, &step->stretch->first->site));
		if (step->cycles && step->cycles < CYCLES_SATURATED)
			unexplained = hazards_fit(&replay.trip, step->cycles, &replay.draws);
		else
			hazards_draw(&replay.trip, &replay.draws);
		lateness_count(&replay.trip, &replay.restart, unexplained);
	}
	g_free(replay.runs);
	g_free(replay.dataflow);
}
