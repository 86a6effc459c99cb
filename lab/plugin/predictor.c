// SPDX-License-Identifier: GPL-2.0
/*
 * Gshare for conditional branches, the last target for indirect ones, and a stack for returns.
 * The rings share the tables but not the history or the stack, so an interrupt disturbs little.
 */
#include "lab.h"

#define HISTORY_BITS 12
#define DIRECTIONS   65536
#define TARGETS	     4096
#define RETURNS	     32

struct predictor {
	struct {
		u32 history, depth;
		u64 returns[RETURNS];
	} rings[RINGS];
	u8 directions[DIRECTIONS]; /* two-bit counters: 2 and 3 say taken */
	u64 targets[TARGETS];
};

struct predictor *predictor_new(void)
{
	struct predictor *predictor = g_new0(struct predictor, 1);

	memset(predictor->directions, 1, sizeof(predictor->directions));
	return predictor;
}

static inline bool misses_direction(struct predictor *predictor, const struct block *block,
				    bool taken)
{
	static const u8 next_state[2][4] = { { 0, 0, 1, 2 }, { 1, 2, 3, 3 } };
	u32 *history = &predictor->rings[block->ring].history;
	u8 *state = &predictor->directions[(block->site ^ *history) % DIRECTIONS];
	bool predicted = *state >> 1;

	*state = next_state[taken][*state];
	*history = (*history << 1 | taken) % BIT(HISTORY_BITS);
	return predicted != taken;
}

bool predictor_misses(struct cpu *cpu, const struct block *block, enum branch kind, u64 next,
		      u64 to)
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
