/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The state of a core's cycle model. It sees instructions in program order, after they have run,
 * and works out when each would have been issued, executed and retired.
 */
#pragma once

#include "block.h"
#include "cache.h"

/* Times are in ticks, so that an issue slot or a share of some ports is a whole number. */
#define TICKS 4096ULL /* a cycle */

#define RING_SIZE	  1024 /* above any reorder buffer, scheduler or store buffer */
#define MOST_FILL_BUFFERS 24
#define MOST_WALKERS	  4
#define DECODED_UOPS	  4 /* an instruction of more comes from the microcode sequencer */

/* What an instruction of the running block met. */
struct met {
	u64 address, store_address;
	bool denormal;
};

/* The latest memory access, as a PEBS record tells of it. */
struct access {
	const struct insn *insn;
	u64 address;
	u32 latency; /* in cycles */
	u8 level;
	bool tlb_miss, blocked;
};

/* A line's way to L1. */
struct arrival {
	u64 time, sent;
	u8 level;
	u8 origin; /* also where a line in a fill buffer comes from */
};

struct translation {
	u64 time;
	enum {
		FIRST_TLB,
		SECOND_TLB,
		PAGE_WALK
	} found_in;
};

/* What kept the latest instruction, beside its inputs. */
struct delay {
	u64 translated, until; /* the TLB took until the first time, the cause until the second */
	u8 cause, stall;
};

/* Issue stood still, so the instructions after it are late until this time. */
struct bubble {
	u64 until, ip;
	enum cause cause;
};

/* An operation's cost in ticks. */
struct price {
	u32 latency, occupancy, issue, retire;
	u32 shared; /* its occupancy of the ALUs' ports as a whole */
	u32 ports, uops;
} __attribute__((aligned(32)));

/* When each entry of a buffer becomes free. */
struct buffer {
	u32 next, size;
	u64 times[RING_SIZE];
};

struct pipeline {
	u64 issue;  /* of the next instruction, at the earliest */
	u64 retire; /* of the latest */
	u64 ready[REGISTERS];
	u64 ports[PORT_GROUPS]; /* the work given to them so far takes until then */
	struct price prices[OPERATIONS];
	struct bubble bubble;
	struct {
		enum cause cause;
		u32 cycles;
	} clear; /* due when the latest instruction retires */

	u64 divider;  /* works until then */
	bool fusible; /* the latest instruction */

	/* For top-down: the ticks of issue by kind of slot, and waits for memory that it has yet to feel. */
	u64 spent[SLOT_CORE + 1], slots_counted[SLOT_CORE + 1], memory_wait;
	u64 counted_until; /* on the CPU's clock */

	struct buffer reorder_buffer, scheduler;
};

/* What can be under way in a cycle. */
enum span {
	SPAN_L1, /* a load, and one that has gone on to each further level */
	SPAN_L2,
	SPAN_L3,
	SPAN_DRAM,
	SPAN_SCHEDULED, /* a micro-op is in the scheduler */
	SPAN_STORES_FULL,
	SPAN_UNFED, /* issue waits for the front end, or is on a wrong path */
	SPANS
};

struct timeline {
	bool kept;
	u64 counted, latest; /* cycles: the first that is not counted, and the last with a mark */
	int open[SPANS];
	struct moment {
		int16_t changes[SPANS];
		u16 uops;
	} * moments;
};

struct in_order {
	u64 penalty, penalty_from; /* of a mispredict, which the next instruction pays */
	u64 missed_at;
};

/* The latest store to four bytes. */
struct store {
	u64 address;
	u64 addressed, data, commit; /* times */
	u32 size;
};

struct load_store {
	u64 load_occupancy, store_occupancy;
	u64 fence;	  /* loads start no earlier */
	u64 replay;	  /* nor does a blocked one */
	u64 addressed;	  /* all stores have their addresses */
	u64 commit;	  /* and are in L1 */
	u64 line;	  /* of the latest */
	u32 stores;	  /* ever */
	u8 aliasing[256]; /* by load: for how many more executions it waits for earlier stores */
	struct store latest[2048];
	struct {
		u64 commit;
		enum cause cause;
	} buffer[RING_SIZE];
};

/* A line that was asked for lately, and may still be on its way. */
struct fill {
	u64 tag, in_l1, in_l2;
	u8 level;
	bool prefetched; /* into L1, and not yet used */
};

struct stream {
	u64 line, ahead;
	int direction;
};

struct stride {
	u64 ip, line;
	s64 lines;
};

struct memory {
	struct cache l1, l2;
	u64 address_space;
	u64 fill_buffers[MOST_FILL_BUFFERS]; /* busy until then */
	u64 buffer_awaited;		     /* some miss waits for one until then */
	u64 drawn[LEVELS];		     /* the lines asked of it so far take until then */
	u64 streamed, streamed_line[2];	     /* ticks not yet spent; the latest lines */
	u64 streamed_by;
	enum level streamed_from;
	bool streamed_loads;
	struct fill fills[1024];
	struct stream streams[32];
	struct stride strides[64];
};

struct tlb {
	struct cache data, huge, code, second;
	u64 walkers[MOST_WALKERS]; /* busy until then */
	u64 page_tables;
	struct {
		u64 tag;
		bool huge;
	} regions[64]; /* of 2 MiB, as looked up since user mode was entered */
};

struct front_end {
	struct cache uops, code;
	u64 time;	      /* when it began on the latest line */
	u64 line, entered_at; /* that line's tag, and the first address wanted from it */
	u64 left_at;	      /* the end of a taken branch in it, or 0 */
	u64 resteer;	      /* ticks that the next line waits for its address */
	u64 microcode;	      /* ticks that its instructions took in the microcode sequencer */
	u64 delivered_ip;     /* the latest instruction, and the micro-ops delivered in its cycle */
	u32 delivered;
	bool decoding; /* it was not in the micro-op cache */
	bool guided;   /* the predictor knew where it led, so the next is on its way */
};

static inline u64 later(u64 a, u64 b)
{
	return a > b ? a : b;
}

/* Of several like units, the one that is free first. */
static inline u64 *earliest(u64 *busy_until, unsigned int count)
{
	u64 *first = busy_until;

	for (unsigned int i = 1; i < count; i++)
		first = busy_until[i] < *first ? &busy_until[i] : first;
	return first;
}
