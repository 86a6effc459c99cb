// SPDX-License-Identifier: GPL-2.0
/*
 * Finds which instructions wait for which. It replays each trace on a core that has a width, a window
 * and latencies, and that stalls where the samples show an event or a divide. An instruction's producer
 * is the one whose result comes last, through a register or through memory.
 */
#include "analysis/causes/flow.h"

/* A trace starts with an empty pipeline, which exposes latencies that the core had hidden. */
#define WARM_UP_INSTRUCTIONS 16
#define WINDOW		     256  /* instructions in flight */
#define QUEUED_INSTRUCTIONS  64.0 /* between the decoders and issue */
/* After issue has stopped, latencies show for so long: about two loads in a row. */
#define REFILL_CYCLES (2 * LOAD_LATENCY)
/* Near its full width the core has no time to gain, so a latency that shows is not the limit. */
#define BUSY_PART	  (2.0 / 3)
#define BUSY_INSTRUCTIONS 64
/* Stores are remembered in pieces of this size. */
#define PIECE_BYTES 4
#define NR_PIECES   1024

/*
 * What a register holds is unknown, so it gets a random number, and moves and sums go on from
 * there. Two addresses are then equal only if the code makes them so.
 */
struct value {
	uint64_t number;
	double ready;
	struct node *producer;
};

struct store {
	struct value value;
	uint64_t address, size;
	uint64_t trace;
};

struct core {
	uint64_t trace, draws;
	unsigned int width, instructions;
	double issued, retired, retirements[WINDOW];
	double resolved;      /* when the latest instruction had its result */
	double fence;	      /* no load passes a locked instruction */
	double moved, late;   /* the cycles of this trip so far, as in struct node */
	bool by_chance;	      /* this trip has an event that the real one may not have had */
	struct node *stopper; /* the latest instruction that stopped issue */
	enum cause stopped_by;
	double restarted;
	double decoded;	       /* when the decoders have delivered the latest instruction */
	struct node *decoding; /* the first instruction of their line, or NULL */
	struct value registers[NR_REGISTERS];
	struct store stores[NR_PIECES];
};

/* These two run for every instruction, and fmax() and floor() would be calls. */
static double later(double a, double b)
{
	return a > b ? a : b;
}

static double cycle_of(double time)
{
	return (double)(int64_t)time;
}

static uint64_t scramble(uint64_t number)
{
	number *= HASH_MULTIPLIER;
	return (number ^ number >> 29) * HASH_MULTIPLIER;
}

static void begin_trace(struct core *core)
{
	core->trace++;
	core->stopper = core->decoding = NULL;
	core->instructions = core->decoded = core->issued = core->retired = core->fence = 0;
	for (int i = 0; i < NR_REGISTERS; i++)
		core->registers[i] =
			(struct value){ .number = i == NO_REGISTER ? 0 :
								     scramble(++core->draws) << 6 };
}

static void wait_for(struct value *result, const struct value *input)
{
	if (input->ready > result->ready) {
		result->ready = input->ready;
		result->producer = input->producer;
	}
}

static struct store *piece_at(struct core *core, uint64_t address)
{
	return &core->stores[address / PIECE_BYTES % NR_PIECES];
}

/* A load gets its data from the store buffer only if one store holds all of it. */
static void load(struct core *core, struct node *node, uint64_t address, struct value *result)
{
	const uint64_t size = node->op.size;
	bool blocked = false;

	result->number = scramble(address);
	result->ready = later(result->ready, core->fence);
	for (uint64_t at = 0; at < size; at += PIECE_BYTES) {
		const struct store *store = piece_at(core, address + at);

		if (store->trace != core->trace ||
		    (address - store->address >= store->size && store->address - address >= size))
			continue;
		wait_for(result, &store->value);
		if (store->address == address)
			result->number = store->value.number;
		blocked |= address - store->address > store->size ||
			   address - store->address + size > store->size;
	}
	node->blocked += blocked && core->instructions > WARM_UP_INSTRUCTIONS;
	result->ready += LOAD_LATENCY;
}

/* Boyer and Moore's majority vote. */
static void vote(struct node *node, struct node *producer)
{
	if (!node->votes)
		node->producer = producer;
	node->votes += node->producer == producer ? 1 : -1;
}

static void write_back(struct core *core, const struct operation *op, uint64_t address,
		       struct value result)
{
	const uint64_t moved[] = {
		[MOVE_NONE] = scramble(++core->draws) << 6,
		[MOVE_SUM] = core->registers[op->source].number + op->immediate,
		[MOVE_ADDRESS] = address,
		[MOVE_LOAD] = result.number,
		[MOVE_STORE] = core->registers[op->source].number + op->immediate,
	};

	result.number = moved[op->move];
	for (uint64_t at = 0; op->stores && at < op->size; at += PIECE_BYTES)
		*piece_at(core, address + at) =
			(struct store){ result, address, op->size, core->trace };
	for (uint64_t left = op->writes; left; left &= left - 1)
		core->registers[__builtin_ctzll(left)] = result;
	core->registers[REGISTER_RSP].number -= op->pushed;
}

/* A store's data can be forwarded as soon as it is there. */
unsigned int result_latency(const struct node *node)
{
	return is_fused_branch(node) || only_stores(node) ? 0 : node->op.latency;
}

static bool happens(struct core *core, double events, double runs)
{
	return events > 0 && 0x1p-32 * (scramble(++core->draws) >> 32) * runs < events;
}

static void stop_issue(struct core *core, struct node *stopper, enum cause cause, double until)
{
	core->restarted = core->issued = later(core->issued, until);
	core->stopper = stopper;
	core->by_chance = true;
	core->stopped_by = cause;
}

static void mispredict(struct core *core, struct node *branch)
{
	stop_issue(core, branch, CAUSE_MISPREDICT,
		   later(core->issued, core->resolved) + cause_table[CAUSE_MISPREDICT].cost.usual);
}

static void add_refill(const struct core *core, struct node *node, double cycles)
{
	struct refill **link = &node->refills;

	while (*link && ((*link)->stopper != core->stopper || (*link)->cause != core->stopped_by))
		link = &(*link)->next;
	if (!*link)
		*link = g_memdup2(&(struct refill){ NULL, core->stopper, core->stopped_by, 0 },
				  sizeof(**link));
	(*link)->cycles += cycles;
}

/* Counts whole cycles. The wait up to a restart is left out, since its event claims that. */
static void count_wait(struct core *core, struct node *node, double ready, double retired)
{
	const double restarted = cycle_of(core->restarted), to = cycle_of(retired);
	double from = cycle_of(core->retired);
	const bool late = cycle_of(ready) > from && ready > core->issued + 1;

	if (core->stopper && from < restarted + REFILL_CYCLES) {
		const double until = fmin(to, restarted + REFILL_CYCLES);

		if (until > later(from, restarted + 1))
			add_refill(core, node, until - later(from, restarted + 1));
		from = until;
	}
	*(late ? &node->late_in_trip : &node->moved) += to - from;
	*(late ? &core->late : &core->moved) += to - from;
}

/* An instruction that has reason to be slow holds up retirement for as long as was sampled. */
static void count_stalls(struct node *node)
{
	double stalls = node->op.divides || node->op.locked ? node->runs : events_at(node);

	stalls += buffer_stalled_runs(node);
	node->stalled_runs = fmin(fmin(stalls, node->runs), node->wait);
}

/* An assist and a clear empty the pipeline. A store stalls only at issue, when the buffer is full. */
static void stop_behind(struct core *core, struct node *node, double ready)
{
	static const enum cause causes[] = { CAUSE_ASSIST, CAUSE_CLEAR, CAUSE_SPLIT };

	for_each_of(cause, causes, G_N_ELEMENTS(causes) - !only_stores(node))
		if (2 * node->events[*cause].estimate > node->stalled_runs)
			return stop_issue(core, node, *cause, ready - 1);
	if (only_stores(node) && 2 * buffer_stalled_runs(node) > node->stalled_runs)
		stop_issue(core, node, CAUSE_MEMORY, ready - 1);
}

static void fetch(const struct flow *flow, struct core *core, struct node *node)
{
	if (flow->sampled & CAUSE_BIT(CAUSE_FRONTEND) && flow->timed &&
	    happens(core, late_lines(flow, node), node->runs))
		stop_issue(core, node, CAUSE_FRONTEND, core->issued + flow->costs[CAUSE_FRONTEND]);
}

/* Code that misses the micro-op cache comes at the decoders' pace, and a taken branch costs them a cycle. */
static void decode(struct core *core, struct node *node, bool entered)
{
	/* They take 16 bytes in a cycle, and 32 from Golden Cove on. */
	const double cycles = node->op.length / (core->width < 6 ? 16.0 : 32.0);

	core->decoded =
		later(core->decoded + entered, core->issued - QUEUED_INSTRUCTIONS / core->width);
	if (entered || opens_line(node))
		core->decoding =
			happens(core, node->clues[CLUE_DECODED].estimate, fetches_at(node)) ? node :
											      NULL;
	core->decoded = core->decoding ? core->decoded + cycles : MIN(core->decoded, core->issued);
	if (core->decoded <= core->issued)
		return;
	stop_issue(core, core->decoding, CAUSE_FRONTEND, core->decoded);
	if (core->instructions >= WARM_UP_INSTRUCTIONS)
		add_refill(core, node, cycles + entered);
}

static void execute(struct core *core, struct node *node, bool entered)
{
	const struct operation *op = &node->op;
	const struct value *base = &core->registers[op->base], *index = &core->registers[op->index];
	const uint64_t address = base->number + index->number * op->scale + op->displacement;
	const double slots = !is_fused_branch(node);
	double *oldest = &core->retirements[core->instructions % WINDOW], retired;
	const double stall =
		happens(core, node->stalled_runs, node->runs) ? node->wait / node->stalled_runs : 0;
	struct value result = { 0 };

	/* A taken branch costs the front end about a slot. */
	core->issued = later(core->issued + (slots + entered) / core->width,
			     core->instructions++ >= WINDOW ? *oldest : 0);
	result.ready = core->issued;
	wait_for(&result, base);
	wait_for(&result, index);
	if (op->loads)
		load(core, node, address, &result);
	for (uint64_t left = op->reads; left; left &= left - 1)
		wait_for(&result, &core->registers[__builtin_ctzll(left)]);
	result.ready += result_latency(node);
	if (stall)
		result.ready = later(result.ready, core->retired + stall);
	/* Nothing retires after a taken branch in its cycle: no trip takes less than one. */
	retired =
		later(entered ? cycle_of(core->retired) + 1 : core->retired + slots / RETIRE_WIDTH,
		      cycle_of(result.ready));
	if (core->instructions > WARM_UP_INSTRUCTIONS) {
		vote(node, result.producer);
		node->replays++;
		/* An event claims all of its wait, but for the operation that follows a load. */
		if (!stall || node->op.divides)
			count_wait(core, node, result.ready, retired);
		else if (op->loads && !op->locked)
			node->late_in_trip += fmin(result_latency(node), stall / 2);
	}
	core->by_chance |= stall && !op->divides;
	if (stall)
		stop_behind(core, node, result.ready);
	if (op->locked)
		core->fence = result.ready;
	core->resolved = result.ready;
	*oldest = core->retired = retired;
	result.producer = node;
	write_back(core, op, address, result);
}

/* Cycles for each instruction up to the middle of the trip. */
static double timed_pace(const struct step *step)
{
	double instructions = 0, cycles = 0;

	for (int back = 0; back <= step->depth && instructions < BUSY_INSTRUCTIONS; back++) {
		const double length = step[-back].stretch->length;
		const double part =
			fmin(back ? 1 : 0.5, (BUSY_INSTRUCTIONS - instructions) / length);

		instructions += part * length;
		cycles += part * step[-back].cycles;
	}
	return cycles ? cycles / instructions : INFINITY;
}

/* Where nothing timed the trips, the replay's own must do. */
static double replayed_pace(const struct core *core)
{
	const unsigned int before = core->instructions - BUSY_INSTRUCTIONS;

	return core->instructions < BUSY_INSTRUCTIONS ?
		       INFINITY :
		       (core->retired - core->retirements[before % WINDOW]) / BUSY_INSTRUCTIONS;
}

/*
 * The LBR has the last word. If the trip took 3 cycles and its replay 7, the real core had run ahead.
 * The late results then count for so much less, and the next trip starts with that lead.
 */
static void settle_trip(const struct flow *flow, struct core *core, const struct step *step,
			double entered, double pace)
{
	const double surplus =
		flow->timed ? fmax(cycle_of(core->retired) - entered - step->cycles, 0) : 0;
	const double shown = flow->timed && core->late ?
				     CLAMP((step->cycles - core->moved) / core->late, 0, 1) :
				     1;
	/* The cycles that the latest instructions could have lost with the core still busy. */
	const double spare = BUSY_INSTRUCTIONS * (1 / (BUSY_PART * core->width) - pace);

	for_each_node(node, step->stretch) {
		const double late = shown * node->late_in_trip;
		/* Half its own wait is missing from the pace. The samples show how long that can be. */
		const double own = (flow->clock ? MIN(late, node->wait / node->runs) : late) / 2;

		node->late += late;
		node->chained += own > spare ? late : 0;
		node->busy += spare >= 0;
		node->trips++;
		node->late_in_trip = 0;
	}
	core->retired += core->by_chance ? 0 : surplus;
	core->moved = core->late = 0;
	core->by_chance = false;
}

static void replay_trip(const struct flow *flow, struct core *core, const struct step *step)
{
	const double entered = cycle_of(core->retired);
	const double pace = flow->timed ? timed_pace(step) : replayed_pace(core);

	core->width = flow_width(flow, &step->stretch->site);
	for_each_node(node, step->stretch) {
		if (!node->op.length)
			break;
		fetch(flow, core, node);
		/* Where the core is busy, the decoders keep up. */
		if (flow->has_clue[CLUE_DECODED] && pace * BUSY_PART * core->width > 1)
			decode(core, node, node == step->stretch->first);
		execute(core, node, node == step->stretch->first);
		if (node->op.branch && node != step->stretch->last &&
		    flow->sampled & CAUSE_BIT(CAUSE_MISPREDICT) &&
		    happens(core, mispredicts_not_taken(flow, node), node->runs - node->taken))
			mispredict(core, node);
	}
	settle_trip(flow, core, step, entered, pace);
}

/* Going from one node to the next would wait for memory each time. GCC drops a call to this. */
static inline __attribute__((always_inline)) void prefetch_nodes(const struct flow *flow,
								 const struct stretch *stretch)
{
	for (unsigned int i = stretch->first->rank; i <= stretch->last->rank; i++)
		for (size_t at = 0; at < offsetof(struct node, events); at += 64)
			__builtin_prefetch((const char *)flow->nodes->pdata[i] + at, 1);
}

void traces_replay(struct flow *flow)
{
	struct core *core = g_new0(struct core, 1);

	for_each_item(struct node, node, flow->nodes)
		if (flow->timed && node->wait)
			count_stalls(node);
	for_each_element(const struct step, step, flow->steps) {
		if (!step->stretch->first->op.length)
			continue;
		prefetch_nodes(flow, step->stretch);
		if (!step->depth || !step[-1].stretch->first->op.length)
			begin_trace(core);
		else if (step->mispredicted)
			mispredict(core, step->from);
		replay_trip(flow, core, step);
	}
	g_free(core);
}
