// SPDX-License-Identifier: GPL-2.0
/*
 * The out-of-order core. An instruction is issued when the front end has it and the reorder buffer
 * and the scheduler have room, executes when its inputs and a port are ready, and retires in order.
 * The CPU's clock is the time of the latest retirement.
 */
#include "lab.h"

#define WAITS_LONG     (8 * TICKS)  /* a shorter stay in the scheduler does not help to fill it */
#define REFILL	       (10 * TICKS) /* after a bubble, until the first results come */
#define BUSY_WINDOW    64	    /* instructions */
#define FP_ASSIST_COST 120	    /* cycles */
#define CLEAR_COST     12	    /* beyond a mispredict's */
#define PORT_USE       90 /* percent: a micro-op gets its port at issue, not always the best */
#define LONGEST_WALK   120

/* All that computes goes through the ports that have an ALU. */
static bool shares_ports(struct operation_cost cost)
{
	return cost.occupancy && cost.ports < PORTS_LOAD;
}

void pipeline_init(struct cpu *cpu)
{
	const struct timing *timing = &cpu->timing;

	for (enum operation operation = 0; operation < OPERATIONS; operation++) {
		struct operation_cost cost = timing_cost(timing, operation);

		cpu->pipeline.prices[operation] = (struct price){
			.latency = cost.latency * TICKS,
			.occupancy = cost.occupancy * TICKS / timing->ports[cost.ports],
			.issue = cost.uops * ((TICKS + timing->width - 1) / timing->width),
			.retire = cost.uops *
				  ((TICKS + timing->retire_width - 1) / timing->retire_width),
			.shared = shares_ports(cost) * cost.uops * TICKS * 100 / PORT_USE /
				  timing->ports[PORTS_ALU],
			.ports = cost.ports,
			.uops = cost.uops,
		};
	}
	cpu->pipeline.reorder_buffer.size = timing->reorder_buffer;
	cpu->pipeline.scheduler.size = timing->scheduler;
	cpu->clock = cpu->pipeline.counted_until = 1;
	cpu->pipeline.issue = cpu->pipeline.retire = TICKS;
	front_end_init(cpu);
	load_store_init(cpu);
	timeline_init(cpu);
}

/* What a block seldom takes longer than. If it does, a PMI that falls into it skids to its end. */
unsigned int pipeline_most_cycles(const struct cpu *cpu, const struct block *block)
{
	unsigned int miss =
		cpu->timing.latency[DRAM] * (100 + settings.jitter) / 100 + LONGEST_WALK;
	unsigned int cycles = cpu->timing.latency[L3] + MIN(block->accesses, 2) * miss;

	for (const struct insn *insn = block->insns; insn < block->insns + block->length; insn++)
		cycles += 1 + cpu->pipeline.prices[insn->operation].latency / TICKS +
			  (insn->fp_bytes ? FP_ASSIST_COST : 0);
	return cycles;
}

/*
 * Work is booked on its ports as early as it could run. That bounds throughput rightly, and an
 * instruction that waits for its inputs keeps no later one waiting.
 */
inline u64 pipeline_book(struct cpu *cpu, enum ports ports, u64 occupancy)
{
	u64 start = MAX(cpu->pipeline.ports[ports], cpu->pipeline.issue);

	cpu->pipeline.ports[ports] = start + occupancy;
	return start;
}

void pipeline_bubble(struct cpu *cpu, enum cause cause, u64 ip)
{
	cpu->pipeline.bubble = (struct bubble){ cpu->pipeline.issue + REFILL, ip, cause };
}

/* Everything after the latest instruction is thrown away when that retires. */
void pipeline_clear(struct cpu *cpu, enum signal signal, enum cause cause, unsigned int cycles)
{
	cpu->pipeline.clear.cause = cause;
	cpu->pipeline.clear.cycles = cycles;
	cpu_note(cpu, signal, 1);
}

/*
 * Issue goes down a wrong path until the given time, or until the window is full. The back end then
 * recovers, and the front end takes half of a mispredict's penalty to bring the right path.
 */
static void throw_away(struct cpu *cpu, u64 noticed, u64 penalty, enum signal slots)
{
	struct pipeline *pipeline = &cpu->pipeline;
	u64 window = cpu->timing.scheduler * pipeline->prices[OP_NONE].issue;
	u64 wrong, refetch = MIN(penalty, cpu->timing.mispredict_penalty * TICKS) / 2;

	noticed = MAX(noticed, pipeline->issue);
	wrong = MIN(noticed - pipeline->issue, window);
	pipeline->spent[slots] += wrong;
	pipeline->spent[slots == SLOT_CLEAR ? SLOT_CLEAR_RECOVERY : SLOT_RECOVERY] +=
		penalty - refetch;
	pipeline->spent[SLOT_FETCH_LATENCY] += refetch;
	cpu_note(cpu, CLEAR_RESTEER_CYCLE, refetch / TICKS);
	timeline_span(cpu, SPAN_UNFED, pipeline->issue, noticed + penalty);
	pipeline->memory_wait -= MIN(pipeline->memory_wait, wrong);
	pipeline->issue = noticed + penalty;
	front_end_restart(cpu, pipeline->issue);
}

/*
 * The latest instruction was a taken branch. In real LBRs, nothing retires after one in its cycle,
 * and real loops lose about one issue slot to it.
 */
inline void pipeline_jump(struct cpu *cpu, u64 end, bool target_known)
{
	u64 slot = cpu->pipeline.prices[OP_NONE].issue;

	cpu->pipeline.retire =
		later(cpu->pipeline.retire,
		      (cpu->clock + 1) * TICKS - cpu->pipeline.prices[OP_NONE].retire);
	cpu->pipeline.issue += slot;
	cpu->pipeline.spent[SLOT_FETCH_BANDWIDTH] += slot;
	front_end_jump(cpu, end, target_known);
}

/* The latest instruction was a mispredicted branch. Having no result, it left its time there. */
void pipeline_mispredict(struct cpu *cpu)
{
	throw_away(cpu, cpu->pipeline.ready[NO_RESULT],
		   jittered(cpu, cpu->timing.mispredict_penalty) * TICKS, SLOT_WRONG_PATH);
	pipeline_bubble(cpu, CAUSE_MISPREDICT, cpu->ip);
}

/* Retirement waits for this many more cycles, and nothing is issued until then. */
void pipeline_stall(struct cpu *cpu, enum signal stall, u64 cycles)
{
	struct pipeline *pipeline = &cpu->pipeline;

	if (stall != STALL_OTHER)
		timeline_span(cpu, stall == STALL_STORE ? SPAN_STORES_FULL : stall - STALL_L1,
			      cpu->clock * TICKS, (cpu->clock + cycles) * TICKS);
	cpu->clock += cycles;
	cpu->signals[stall] += cycles;
	pipeline->memory_wait += stall == STALL_OTHER ? 0 : cycles * TICKS;
	pipeline->retire = later(pipeline->retire + cycles * TICKS, cpu->clock * TICKS);
	pipeline->issue = MAX(pipeline->issue, pipeline->retire);
	front_end_restart(cpu, pipeline->issue);
}

/*
 * Works out the signals that are a remainder. Issue time that nothing else has claimed was the back
 * end's: memory's, as far as that was waited for.
 */
void pipeline_count(struct cpu *cpu)
{
	struct pipeline *pipeline = &cpu->pipeline;
	u64 in_flight = pipeline->retire - MIN(pipeline->retire, pipeline->issue);
	u64 back_end = pipeline->issue, memory;

	for_each_bit(signal, SLOTS)
		back_end -= pipeline->spent[signal];
	cpu->signals[ACTIVE] =
		cpu->clock - pipeline->counted_until - signals_sum(cpu->signals, STALLS);
	pipeline->counted_until = cpu->clock;
	memory = MIN(back_end, pipeline->memory_wait);
	pipeline->spent[SLOT_MEMORY] += memory;
	pipeline->spent[SLOT_CORE] += back_end - memory;
	pipeline->memory_wait = MIN(pipeline->memory_wait - memory, in_flight);
	for_each_bit(signal, SLOTS) {
		u64 slots = pipeline->spent[signal] / pipeline->prices[OP_NONE].issue;

		cpu->signals[signal] += slots - pipeline->slots_counted[signal];
		pipeline->slots_counted[signal] = slots;
	}
}

/* One instruction's times. */
struct times {
	u64 issue, inputs, start, done;
};

static bool is_busy(const struct cpu *cpu)
{
	const struct pipeline *pipeline = &cpu->pipeline;
	const struct buffer *retired = &pipeline->reorder_buffer;
	u64 took = pipeline->retire -
		   retired->times[(retired->next + retired->size - BUSY_WINDOW) % retired->size];

	return 2 * took < 3ULL * BUSY_WINDOW * pipeline->prices[OP_NONE].issue;
}

/* Of a wait for an instruction that met nothing out of the ordinary. */
static enum cause plain_cause(const struct cpu *cpu, const struct insn *insn,
			      const struct times *times, u64 from)
{
	bool just_in_time = times->done <= times->issue + TICKS;

	if (times->done / TICKS <= from)
		return CAUSE_THROUGHPUT;
	if (cpu->pipeline.prices[insn->operation].ports == PORTS_DIVIDER)
		return CAUSE_DIVIDE;
	if (insn->locked || insn->operation == OP_MEMORY_FENCE)
		return CAUSE_LOCK;
	if (insn->operation >= OP_LOAD_FENCE)
		return CAUSE_OTHER;
	return times->start > times->inputs || just_in_time || is_busy(cpu) ? CAUSE_THROUGHPUT :
									      CAUSE_CHAIN;
}

static u64 blame_until(struct cpu *cpu, enum cause cause, u64 ip, u64 from, u64 until)
{
	u64 to = MIN(until, cpu->pipeline.retire) / TICKS;

	if (to <= from)
		return from;
	truth_blame(cpu, cause, ip, to - from);
	return to;
}

/* Divides the cycles for which retirement waited among their causes, in order of time. */
static __attribute__((noinline)) void blame(struct cpu *cpu, const struct insn *insn,
					    struct times times, const struct delay *delay)
{
	u64 from = cpu->clock - cpu->waited;
	const struct bubble *bubble = &cpu->pipeline.bubble;
	enum cause cause = plain_cause(cpu, insn, &times, from);
	bool ordinary = cause <= CAUSE_CHAIN && !delay->cause && !delay->translated;
	u64 ip = cpu->block_address + insn->offset;

	from = blame_until(cpu, bubble->cause, bubble->ip, from,
			   ordinary ? bubble->until : bubble->until - REFILL);
	from = blame_until(cpu, CAUSE_TLB, ip, from, delay->translated);
	if (delay->cause)
		from = blame_until(cpu, delay->cause, ip, from, delay->until);
	blame_until(cpu, cause, ip, from, UINT64_MAX);
}

/* Returns when it may start, given when its inputs are ready. */
static __attribute__((noinline)) u64 start_unusual(struct cpu *cpu, const struct insn *insn,
						   u64 start, u64 addressed)
{
	struct pipeline *pipeline = &cpu->pipeline;
	u64 latency = pipeline->prices[insn->operation].latency;

	front_end_sequence(cpu, pipeline->prices[insn->operation].uops);
	if (pipeline->prices[insn->operation].ports == PORTS_DIVIDER) {
		u64 idle_from = CLAMP(pipeline->divider, start, start + latency);
		u64 cycles = (start + latency) / TICKS - idle_from / TICKS;

		cpu_note(cpu, DIVIDER_CYCLE, cycles);
		cpu_note(cpu, FP_DIVIDER_CYCLE, insn_divides(insn) ? 0 : cycles);
		cpu_note(cpu, DIVIDE, insn_divides(insn));
		pipeline->divider = MAX(pipeline->divider, start + latency);
	} else if (insn->operation == OP_PREFETCH) {
		start = load_store_prefetch(cpu, insn, MAX(start, addressed));
	} else if (insn->operation == OP_FLUSH) {
		memory_flush_line(line_tag(cpu, cpu->met[insn->index].address));
	} else if (insn->operation >= OP_MEMORY_FENCE) {
		start = MAX(start, pipeline->retire);
		if (insn->operation == OP_MEMORY_FENCE) {
			start = MAX(start, cpu->load_store.commit);
			cpu->load_store.fence = start + latency;
		}
	}
	if (insn->locked) {
		/* Its load and its store's way to L1 are timed apart. */
		start += MAX((s64)cpu->timing.lock_latency - 2 * cpu->timing.latency[L1] - 1, 0) *
			 TICKS;
		cpu->load_store.fence = start;
		cpu_note(cpu, LOCKED, 1);
	}
	if (insn->fp_bytes && cpu->met[insn->index].denormal)
		pipeline_clear(cpu, FP_ASSIST, CAUSE_ASSIST, FP_ASSIST_COST);
	return start;
}

/* The machine is cleared when the instruction is the oldest, and it runs again or in microcode. */
static __attribute__((noinline)) u64 clear_machine(struct cpu *cpu, const struct insn *insn,
						   u64 done)
{
	struct pipeline *pipeline = &cpu->pipeline;
	enum cause cause = pipeline->clear.cause;
	u64 penalty = (cpu->timing.mispredict_penalty + CLEAR_COST) * TICKS;
	u64 noticed = MAX(done, pipeline->retire);

	throw_away(cpu, noticed, MAX(penalty, pipeline->clear.cycles * TICKS), SLOT_CLEAR);
	cpu->delay.cause = cause;
	cpu->delay.until = pipeline->issue;
	pipeline_bubble(cpu, cause, cpu->block_address + insn->offset);
	pipeline->clear.cause = NO_CAUSE;
	return pipeline->issue;
}

/* Takes the buffer's oldest time, and leaves the new one in its place. */
static inline u64 rotate(struct buffer *buffer, u64 time)
{
	u64 oldest = buffer->times[buffer->next];

	buffer->times[buffer->next] = time;
	buffer->next = buffer->next + 1 < buffer->size ? buffer->next + 1 : 0;
	return oldest;
}

static inline u64 book_ports(struct cpu *cpu, const struct price *price)
{
	u64 any = pipeline_book(cpu, PORTS_ALU, price->shared);

	return price->ports == PORTS_ALU ?
		       any :
		       later(any, pipeline_book(cpu, price->ports, price->occupancy));
}

static inline u64 inputs_ready(const struct pipeline *pipeline, const struct insn *insn)
{
	const u64 *ready = pipeline->ready;

	return later(later(ready[insn->sources[0]], ready[insn->sources[1]]),
		     later(ready[insn->sources[2]], pipeline->issue));
}

/*
 * The instruction takes its slots, and its place in the scheduler until the given time. The next
 * one needs a place too.
 */
static inline void issue(struct pipeline *pipeline, const struct price *price, u64 dispatched)
{
	bool waits = dispatched > pipeline->issue + WAITS_LONG;

	pipeline->issue += price->issue;
	pipeline->spent[SLOT_RETIRING] += price->issue;
	if (waits)
		pipeline->issue = later(pipeline->issue, rotate(&pipeline->scheduler, dispatched));
}

/* The instruction retires in the last of the cycles that it is waited for. Returns the others. */
static inline u64 retire(struct cpu *cpu, const struct price *price, u64 done)
{
	struct pipeline *pipeline = &cpu->pipeline;
	u64 time = later(pipeline->retire + price->retire, done & -TICKS);
	u64 waited = time / TICKS - cpu->clock;

	pipeline->retire = time;
	if (price->uops)
		pipeline->issue = later(pipeline->issue, rotate(&pipeline->reorder_buffer, time));
	cpu->clock = time / TICKS;
	cpu->waited = waited;
	return waited - !!waited;
}

/* One that touches no memory, and is not unusual. */
static inline void run_plain(struct cpu *cpu, const struct insn *insn)
{
	struct pipeline *pipeline = &cpu->pipeline;
	const struct price *price = &pipeline->prices[insn->operation];
	struct times times = { pipeline->issue, inputs_ready(pipeline, insn) };
	static const struct delay none;

	times.start = later(times.inputs, book_ports(cpu, price));
	times.done = times.start + price->latency;
	pipeline->ready[insn->results[0]] = pipeline->ready[insn->results[1]] = times.done;
	issue(pipeline, price, times.start);
	cpu->signals[STALL_OTHER] += retire(cpu, price, times.done);
	if (G_UNLIKELY(cpu->detailed))
		uops_note(cpu, insn, times.issue, times.start);
	if (G_UNLIKELY(cpu->blaming) && cpu->waited)
		blame(cpu, insn, times, &none);
}

static inline u64 address_ready(struct cpu *cpu, const struct insn *insn)
{
	const struct pipeline *pipeline = &cpu->pipeline;
	u64 ready = later(pipeline->ready[insn->address[0]], pipeline->ready[insn->address[1]]);

	if (G_UNLIKELY(insn->locked))
		ready = later(ready, later(pipeline->retire, cpu->load_store.commit));
	return later(ready, pipeline->issue);
}

static inline void run_any(struct cpu *cpu, const struct insn *insn)
{
	struct pipeline *pipeline = &cpu->pipeline;
	const struct price *price = &pipeline->prices[insn->operation];
	u64 addressed, loaded = 0, result, stalled;
	struct times times;

	cpu->delay = (struct delay){ .stall = STALL_OTHER };
	if (insn->stores)
		load_store_allocate(cpu, insn);
	addressed = address_ready(cpu, insn);
	times = (struct times){ pipeline->issue, inputs_ready(pipeline, insn) };
	if (insn->loads) {
		loaded = load_store_load(cpu, insn, addressed);
		times.inputs = later(times.inputs, loaded);
		if (G_UNLIKELY(cpu->detailed))
			timeline_load(cpu, loaded);
	}
	times.start = later(times.inputs, book_ports(cpu, price));
	if (G_UNLIKELY(insn->unusual))
		times.start = times.inputs = start_unusual(cpu, insn, times.start, addressed);
	result = times.done = times.start + price->latency;
	if (insn->stores)
		times.done = later(times.done, load_store_address(cpu, insn, addressed));
	/* A load leaves the scheduler with its address, long before its data comes. */
	issue(pipeline, price, insn->operation == OP_NONE && insn->loads ? addressed : times.start);
	if (G_UNLIKELY(pipeline->clear.cause))
		result = times.done = clear_machine(cpu, insn, times.done);
	pipeline->ready[insn->results[0]] = pipeline->ready[insn->results[1]] = result;
	stalled = retire(cpu, price, times.done);
	cpu->signals[cpu->delay.stall] += stalled;
	if (stalled && loaded && cpu->delay.stall > STALL_L1 && cpu->delay.stall <= STALL_DRAM)
		timeline_stall(cpu, loaded, stalled);
	pipeline->memory_wait += cpu->delay.stall == STALL_OTHER ? 0 : stalled * TICKS;
	if (insn->stores)
		load_store_commit(cpu, insn, addressed, result);
	if (G_UNLIKELY(cpu->detailed)) {
		uops_note(cpu, insn, times.issue, times.start);
		if (insn->stores)
			uops_note_store(cpu, times.issue, addressed, result);
	}
	if (G_UNLIKELY(cpu->blaming) && cpu->waited)
		blame(cpu, insn, times, &cpu->delay);
	if (G_UNLIKELY(insn->operation >= OP_LOAD_FENCE)) {
		cpu_note(cpu, SCOREBOARD_CYCLE,
			 cpu->clock - MIN(cpu->clock, pipeline->issue / TICKS));
		pipeline_stall(cpu, STALL_OTHER, 0);
	}
}

void pipeline_run(struct cpu *cpu, const struct insn *insn, const struct insn *end)
{
	static const struct insn fused = { .operation = OP_FUSED_BRANCH,
					   .sources = { FLAGS },
					   .results = { NO_RESULT, NO_RESULT } };

	if (G_UNLIKELY(pipeline_would_split_pair(cpu, insn))) {
		insn = &fused;
		end = insn + 1;
	}
	if (G_UNLIKELY(end[-1].fp_bytes))
		block_note_result(cpu, end - 1);
	cpu->pipeline.fusible = end[-1].fusible;
	for (; insn < end; insn++) {
		if (insn->opens_line)
			front_end_fetch(cpu, cpu->block_address + insn->offset);
		if (insn->size || insn->unusual)
			run_any(cpu, insn);
		else
			run_plain(cpu, insn);
		if (G_UNLIKELY(cpu->clock >= cpu->settle_at))
			execute_settle_after(cpu, insn, end);
	}
}

/* QEMU may end a block between a comparison and its branch, but they retire as one. */
inline bool pipeline_would_split_pair(const struct cpu *cpu, const struct insn *next)
{
	return cpu->pipeline.fusible && next->operation == OP_CONDITIONAL_BRANCH;
}
