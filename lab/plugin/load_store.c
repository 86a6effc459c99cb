// SPDX-License-Identifier: GPL-2.0
/* When loads get their data and stores reach the cache, and what the one does to the other. */
#include "lab.h"

#define GRANULE		    4 /* bytes */
#define SPLIT_LATENCY	    6 /* cycles */
#define SPLIT_LOCK_LATENCY  1000
#define PAGE_SPLIT_LATENCY  24
#define SCATTERED_STORE	    9
#define CAUTIOUS_EXECUTIONS 16
#define CODE_CLEAR_LATENCY  600

void load_store_init(struct cpu *cpu)
{
	cpu->load_store.load_occupancy = TICKS / cpu->timing.ports[PORTS_LOAD];
	cpu->load_store.store_occupancy = TICKS / cpu->timing.ports[PORTS_STORE];
}

static inline bool is_split(u64 address, unsigned int size)
{
	return address % LINE_SIZE + size > LINE_SIZE;
}

static inline void note_delay(struct cpu *cpu, enum cause cause, enum signal stall, u64 until)
{
	cpu->delay.cause = cause;
	cpu->delay.stall = stall;
	cpu->delay.until = until;
}

static inline u64 translate(struct cpu *cpu, u64 address, u64 now, enum signal walk)
{
	struct translation translation = tlb_translate(cpu, &cpu->tlb.data, address, now);

	if (G_LIKELY(translation.found_in == FIRST_TLB))
		return now;
	cpu->delay.translated = translation.time;
	if (translation.found_in == PAGE_WALK) {
		cpu->access.tlb_miss = true;
		cpu_note(cpu, walk, 1);
	}
	if (walk == LOAD_WALK && translation.found_in == PAGE_WALK)
		cpu_note(cpu, WALK_CYCLE, (translation.time - now) / TICKS);
	else if (walk == LOAD_WALK)
		cpu_note(cpu, STLB_HIT, 1);
	return translation.time;
}

static inline struct store *latest_store(struct cpu *cpu, u64 address)
{
	return &cpu->load_store.latest[address / GRANULE % G_N_ELEMENTS(cpu->load_store.latest)];
}

/* The youngest store to the load's first or last byte that has not reached the cache by then. */
static inline const struct store *store_in_the_way(struct cpu *cpu, u64 address, unsigned int size,
						   u64 now)
{
	const struct store *store = latest_store(cpu, address),
			   *last = latest_store(cpu, address + size - 1);

	if (last->commit > store->commit && address + size - 1 - last->address < last->size)
		store = last;
	return store->commit > now && address < store->address + store->size &&
			       store->address < address + size ?
		       store :
		       NULL;
}

/*
 * A load may pass stores whose addresses are not yet known. If one turns out to be its own, the
 * machine is cleared, and the load is held back for a while.
 */
static __attribute__((noinline)) u64 disambiguate(struct cpu *cpu, const struct store *store,
						  u64 ip, u64 now)
{
	struct load_store *unit = &cpu->load_store;
	u8 *aliasing = &unit->aliasing[ip % G_N_ELEMENTS(unit->aliasing)];
	bool cautious = *aliasing;

	if (store && store->addressed > now) {
		*aliasing = CAUTIOUS_EXECUTIONS;
		if (!cautious)
			pipeline_clear(cpu, ORDERING_CLEAR, CAUSE_CLEAR, 0);
	} else if (!cautious) {
		return now;
	} else {
		--*aliasing;
	}
	return unit->addressed;
}

static inline u64 forward(struct cpu *cpu, const struct store *store, u64 address,
			  unsigned int size, u64 now)
{
	struct load_store *unit = &cpu->load_store;

	if (G_LIKELY(address >= store->address && address + size <= store->address + store->size))
		return MAX(now + cpu->timing.latency[L1] * TICKS,
			   store->data + cpu->timing.forward_latency * TICKS);
	/* Blocked loads are replayed one at a time. */
	unit->replay =
		MAX(MAX(now, store->data), unit->replay) + cpu->timing.blocked_latency * TICKS;
	cpu->access.blocked = true;
	cpu_note(cpu, BLOCKED_LOAD, 1);
	note_delay(cpu, CAUSE_STORE_FORWARD, STALL_L1, unit->replay);
	return unit->replay;
}

static __attribute__((noinline)) u64 note_miss(struct cpu *cpu, const struct insn *insn,
					       struct arrival arrival)
{
	cpu->access.level = arrival.level;
	note_delay(cpu, cause_of_level(arrival.origin), stall_of_level(arrival.origin),
		   arrival.time);
	/* The loads that ran ahead on the line before it was taken away must run again. */
	if (arrival.level == OTHER_CORE && cpu->contended && !insn->locked)
		pipeline_clear(cpu, ORDERING_CLEAR, CAUSE_SHARING, 0);
	return arrival.time;
}

static __attribute__((noinline)) u64 read_second_line(struct cpu *cpu, const struct insn *insn,
						      u64 address, u64 now, u64 loaded)
{
	struct arrival arrival = memory_read(cpu, line_tag(cpu, address) + 1, now, 0);

	cpu->pipeline.ports[PORTS_LOAD] += cpu->load_store.load_occupancy;
	cpu_note(cpu, SPLIT_LOAD, 1);
	if (arrival.time > loaded)
		loaded = note_miss(cpu, insn, arrival);
	loaded += (insn->locked ? SPLIT_LOCK_LATENCY : SPLIT_LATENCY) * TICKS;
	if (cpu->access.level == L1 || insn->locked)
		note_delay(cpu, CAUSE_SPLIT, STALL_L1, loaded);
	return loaded;
}

static inline u64 read_cache(struct cpu *cpu, const struct insn *insn, u64 address, u64 now)
{
	u64 tag = line_tag(cpu, address), ip = cpu->block_address + insn->offset;
	struct arrival arrival =
		insn->locked ? memory_own(cpu, tag, now) : memory_read(cpu, tag, now, ip);
	u64 loaded = G_LIKELY(arrival.level == L1) ? arrival.time : note_miss(cpu, insn, arrival);

	if (G_UNLIKELY(is_split(address, insn->size)))
		return read_second_line(cpu, insn, address, now, loaded);
	return loaded;
}

/* Given the time of its address, returns that of its data. */
inline __attribute__((always_inline)) u64 load_store_load(struct cpu *cpu, const struct insn *insn,
							  u64 addressed)
{
	struct load_store *unit = &cpu->load_store;
	u64 address = cpu->met[insn->index].address, now, loaded;
	const struct store *store = NULL;

	cpu->access = (struct access){ insn, address };
	cpu->delay.stall = STALL_L1;
	addressed = MAX(addressed, unit->fence);
	if (unit->commit > addressed && !insn->locked)
		store = store_in_the_way(cpu, address, insn->size, addressed);
	if (G_UNLIKELY(unit->addressed > addressed))
		addressed = disambiguate(cpu, store, cpu->block_address + insn->offset, addressed);
	addressed = later(addressed, pipeline_book(cpu, PORTS_LOAD, unit->load_occupancy));
	now = translate(cpu, address, addressed, LOAD_WALK);
	loaded = store ? forward(cpu, store, address, insn->size, now) :
			 read_cache(cpu, insn, address, now);
	cpu->access.latency = (loaded - addressed) / TICKS;
	cpu_count_load(cpu);
	return loaded;
}

/* Issue stops while the store buffer is full. */
inline void load_store_allocate(struct cpu *cpu, const struct insn *insn)
{
	struct load_store *unit = &cpu->load_store;
	typeof(&unit->buffer[0]) oldest =
		&unit->buffer[(unit->stores - cpu->timing.store_buffer) % RING_SIZE];

	if (G_LIKELY(oldest->commit <= cpu->pipeline.issue))
		return;
	timeline_span(cpu, SPAN_STORES_FULL, cpu->pipeline.issue, oldest->commit);
	cpu->pipeline.issue = oldest->commit;
	if (oldest->cause == NO_CAUSE)
		return;
	note_delay(cpu, oldest->cause, STALL_STORE, oldest->commit + TICKS);
	pipeline_bubble(cpu, oldest->cause, cpu->block_address + insn->offset);
}

/* A store retires once its address is translated. Returns when that is. */
inline u64 load_store_address(struct cpu *cpu, const struct insn *insn, u64 addressed)
{
	struct load_store *unit = &cpu->load_store;
	u64 address = cpu->met[insn->index].store_address;

	if (!insn->loads)
		cpu->access = (struct access){ insn, address };
	unit->addressed = MAX(unit->addressed, addressed);
	addressed = later(addressed, pipeline_book(cpu, PORTS_STORE, unit->store_occupancy));
	if (G_UNLIKELY(address / PAGE_SIZE == cpu->block_address / PAGE_SIZE) &&
	    front_end_evict(cpu, address))
		pipeline_clear(cpu, CODE_CLEAR, CAUSE_CLEAR, CODE_CLEAR_LATENCY);
	return translate(cpu, address, addressed, STORE_WALK) + TICKS;
}

static __attribute__((noinline)) u64 write_second_line(struct cpu *cpu, u64 address, u64 commit)
{
	bool splits_page = address % PAGE_SIZE > PAGE_SIZE - LINE_SIZE;
	u64 owned = memory_own(cpu, line_tag(cpu, address) + 1, cpu->pipeline.retire).time;

	cpu_note(cpu, SPLIT_STORE, 1);
	commit += (splits_page ? PAGE_SPLIT_LATENCY : 2) * TICKS - cpu->load_store.store_occupancy;
	return MAX(commit, owned);
}

/* Two stores go in a cycle only to one line. One that misses, out of sequence, holds up the next. */
static inline u64 commit_interval(const struct cpu *cpu, u64 address, enum level level)
{
	u64 step = address / LINE_SIZE - cpu->load_store.line;

	if (!step)
		return cpu->load_store.store_occupancy;
	return level >= L2 && step != 1 ? SCATTERED_STORE * TICKS : TICKS;
}

/* Stores reach the cache in order, after they retire. Their misses overlap. */
inline void load_store_commit(struct cpu *cpu, const struct insn *insn, u64 addressed, u64 data)
{
	struct load_store *unit = &cpu->load_store;
	u64 address = cpu->met[insn->index].store_address;
	struct arrival arrival = memory_own(cpu, line_tag(cpu, address), cpu->pipeline.retire);
	enum cause cause = cause_of_level(arrival.origin);

	unit->commit =
		MAX(unit->commit + commit_interval(cpu, address, arrival.level), arrival.time);
	if (G_UNLIKELY(is_split(address, insn->size))) {
		unit->commit = write_second_line(cpu, address, unit->commit);
		cause = cause ?: CAUSE_SPLIT;
	}
	if (!insn->loads) {
		cpu->access.level = arrival.level;
		cpu->access.latency = (arrival.time - arrival.sent) / TICKS;
	}
	if (G_UNLIKELY(arrival.level >= L2))
		cpu_note(cpu, arrival.level == L2 ? STORE_L2_HIT : STORE_L2_MISS, 1);
	for (u64 granule = address & -GRANULE; granule < address + insn->size; granule += GRANULE)
		*latest_store(cpu, granule) =
			(struct store){ address, addressed, data, unit->commit, insn->size };
	unit->buffer[unit->stores % RING_SIZE].commit = unit->commit;
	unit->buffer[unit->stores++ % RING_SIZE].cause = cause;
	unit->line = address / LINE_SIZE;
	cpu->signals[STORE]++;
}

/* A prefetch retires once it has a fill buffer. Returns when that is. */
u64 load_store_prefetch(struct cpu *cpu, const struct insn *insn, u64 addressed)
{
	u64 address = cpu->met[insn->index].address;
	u64 now = tlb_translate(cpu, &cpu->tlb.data, address, addressed).time;
	struct arrival arrival = memory_read(cpu, line_tag(cpu, address), now, 0);

	cpu->delay.translated = now > addressed ? now : 0;
	cpu_note(cpu, PREFETCH_L2_HIT, arrival.level == L2);
	/* Intel's events for the stalls on each level count only those of demand loads. */
	if (arrival.sent > now)
		note_delay(cpu, cause_of_level(arrival.origin), STALL_L1, arrival.sent + TICKS);
	return arrival.sent;
}
