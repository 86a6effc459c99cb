// SPDX-License-Identifier: GPL-2.0
/*
 * Turns branch stacks into trips. This is where a report spends its time, so a cache stands in
 * front: a trip just like an earlier one, in addresses, cycles and flags, costs one increment.
 */
#include "analysis/tally.h"

#include "analysis/items.h"

#define SLOT_BITS 15
#define NR_SLOTS  (1 << SLOT_BITS)

/*
 * A trip's shape is the closing entry's flags, with the opening entry's mispredict bit in place of
 * BRANCH_PREDICTED, and the context's number in bits that hold nothing that we use.
 */
#define SHAPE_FLAGS                                                                \
	(BRANCH_MISPREDICTED | (uint64_t)CYCLES_SATURATED << BRANCH_CYCLES_SHIFT | \
	 ~0ULL << BRANCH_LOG_SHIFT)
#define SHAPE_AFTER_MISPREDICT BRANCH_PREDICTED
#define SHAPE_CONTEXT_SHIFT    24

struct trip_slot {
	uint64_t start, end, shape;
	uint32_t repeats; /* not yet added to the block */
	uint32_t block;	  /* its index */
};

static void add_to_block(struct block *block, uint64_t shape, uint64_t trips)
{
	struct branch closing = { .flags = shape };
	unsigned int tags = shape & SHAPE_AFTER_MISPREDICT ? TAG_MISPREDICTED : 0;

	for (int counter = 0; shape >> BRANCH_LOG_SHIFT && counter < BRANCH_LOG_COUNTERS; counter++)
		if (branch_logged(&closing, counter))
			tags |= TAG_LOGGED(counter);
	if (shape & BRANCH_MISPREDICTED)
		block->mispredicted_exits += trips;
	block_add(block, branch_cycles(&closing), tags, trips);
}

static void flush(struct tally *tally, struct trip_slot *slot)
{
	if (slot->repeats)
		add_to_block(tally->blocks.items->pdata[slot->block], slot->shape, slot->repeats);
	slot->repeats = 0;
}

static void flush_all(struct tally *tally)
{
	for (size_t i = 0; i < NR_SLOTS; i++)
		flush(tally, &tally->trips[i]);
	tally->cached_trips = 0;
}

static void note_way_in(struct tally *tally, struct block *block, uint64_t from)
{
	struct site source;

	tally_site(tally, from, from, &source);
	if (source.object == block->site.object)
		block->mispredicted_from = source.start;
}

/* Keeps a slot that earns its place, but not for ever: programs move on. */
static bool gives_way(const struct tally *tally, const struct trip_slot *slot)
{
	return !slot->repeats || tally->samples % 32 == 0;
}

static __attribute__((noinline)) void add_uncached(struct tally *tally, const struct branch *stack,
						   uint32_t i, uint64_t shape,
						   struct trip_slot *slot)
{
	enum pair_fate fate = pair_fate(stack, i);
	struct block *block;
	struct site site;
	uint32_t index;

	if (fate != PAIR_TIMED) {
		tally->pairs[PAIR_TIMED]--;
		tally->pairs[fate]++;
	}
	if (fate < PAIR_SATURATED || !tally_site(tally, stack[i + 1].to, stack[i].from, &site))
		return;
	index = site_table_index(&tally->blocks, &site, sizeof(*block));
	block = tally->blocks.items->pdata[index];
	block->branch_type = MAX(block->branch_type, branch_type(&stack[i]));
	if (fate == PAIR_SATURATED) {
		block->saturated++;
		return;
	}
	add_to_block(block, shape, 1);
	if (shape & SHAPE_AFTER_MISPREDICT)
		note_way_in(tally, block, stack[i + 1].from);
	if (gives_way(tally, slot)) {
		flush(tally, slot);
		*slot = (struct trip_slot){ stack[i + 1].to, stack[i].from, shape, 0, index };
	}
}

void trips_add(struct tally *tally, const struct branch *stack, uint32_t depth)
{
	uint64_t context = (uint64_t)tally->context.number << SHAPE_CONTEXT_SHIFT;
	bool repeated = pair_fate(stack, 0) == PAIR_REPEATED;
	struct trip_slot *slots = tally->trips;

	tally->pairs[PAIR_REPEATED] += repeated;
	tally->pairs[PAIR_TIMED] += depth - 1 - repeated;
	for (uint32_t i = repeated; i < depth - 1; i++) {
		uint64_t start = stack[i + 1].to, end = stack[i].from;
		uint64_t shape =
			(stack[i].flags & SHAPE_FLAGS) | context |
			(stack[i + 1].flags & BRANCH_MISPREDICTED) * SHAPE_AFTER_MISPREDICT;
		uint64_t mixed = (start + (end << 20)) ^ shape * HASH_MULTIPLIER;
		struct trip_slot *slot = &slots[mixed * HASH_MULTIPLIER >> (64 - SLOT_BITS)];

		if (G_LIKELY(slot->start == start && slot->end == end && slot->shape == shape))
			slot->repeats++;
		else
			add_uncached(tally, stack, i, shape, slot);
	}
	tally->cached_trips += depth;
	if (tally->cached_trips > UINT32_MAX / 2)
		flush_all(tally);
}

void trips_begin(struct tally *tally)
{
	tally->trips = g_aligned_alloc0(NR_SLOTS, sizeof(struct trip_slot), 64);
}

void trips_end(struct tally *tally)
{
	flush_all(tally);
	g_aligned_free(g_steal_pointer(&tally->trips));
}
