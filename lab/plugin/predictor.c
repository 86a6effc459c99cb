// SPDX-License-Identifier: GPL-2.0
/*
 * Gshare for conditional branches, the last target for indirect ones, and a stack for returns.
 * The rings share the tables but not the history or the stack, so an interrupt disturbs little.
 */
#include "lab.h"

#define HISTORY_BITS	 12
#define DIRECTIONS	 65536
#define WEAKLY_NOT_TAKEN 0x55 /* four times */
#define TARGETS		 4096
#define RETURNS		 32

struct predictor {
	struct {
		u32 history, depth;
		u64 returns[RETURNS];
	} rings[RINGS];
	u8 directions[DIRECTIONS / 4]; /* two-bit counters: 2 and 3 say taken */
	u64 targets[TARGETS];
};

struct predictor *predictor_new(void)
{
	struct predictor *predictor = arena_table(sizeof(*predictor));

	memset(predictor->directions, WEAKLY_NOT_TAKEN, sizeof(predictor->directions));
	return predictor;
}

static inline bool misses_direction(struct predictor *predictor, const struct block *block,
				    bool taken)
{
	static const u8 next_state[2][4] = { { 0, 0, 1, 2 }, { 1, 2, 3, 3 } };
	u32 *history = &predictor->rings[block->ring].history;
	u32 index = (block->site ^ *history) % DIRECTIONS, shift = index % 4 * 2;
	u8 *four = &predictor->directions[index / 4];
	unsigned int state = *four >> shift & 3;

	*four ^= (state ^ next_state[taken][state]) << shift;
	*history = (*history << 1 | taken) % BIT(HISTORY_BITS);
	return state >> 1 != taken;
}

inline __attribute__((always_inline)) bool
predictor_misses(struct cpu *cpu, const struct block *block, enum branch kind, u64 next, u64 to)
{
	struct predictor *predictor = cpu->predictor;
	typeof(&predictor->rings[0]) ring = &predictor->rings[block->ring];
	u64 *target = &predictor->targets[block->site % TARGETS];

	if (kind <= TAKEN)
		return misses_direction(predictor, block, kind == TAKEN);
	if (kind == RETURN)
		return ring->returns[--ring->depth % RETURNS] != to;
	if (kind == CALL || kind == INDIRECT_CALL)
		ring->returns[ring->depth++ % RETURNS] = next;
	if ((kind != INDIRECT_JUMP && kind != INDIRECT_CALL) || *target == to)
		return false;
	*target = to;
	return true;
}
