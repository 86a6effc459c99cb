// SPDX-License-Identifier: GPL-2.0
/* Finds which earlier runs a run takes its inputs from, through registers and through memory. */
#include "analysis/causes/replay.h"

/* Stores are remembered in pieces of this size. */
#define PIECE_BYTES 4
#define NR_PIECES   1024

/*
 * What a register holds is unknown, so it gets a random number, and moves and sums go on from
 * there. Two addresses are then equal only if the code makes them so.
 */
struct value {
	uint64_t number;
	uint64_t maker; /* the number of its run */
};

struct store {
	struct value value;
	uint64_t address, size;
};

struct dataflow {
	uint64_t runs, first_run, draws;
	struct value registers[NR_REGISTERS];
	struct store stores[NR_PIECES];
};

struct dataflow *dataflow_new(void)
{
	return g_new0(struct dataflow, 1);
}

static uint64_t any_number(struct dataflow *dataflow)
{
	return scramble(++dataflow->draws) << 6;
}

void dataflow_restart(struct dataflow *dataflow)
{
	dataflow->first_run = dataflow->runs += WINDOW;
	for (int i = 0; i < NO_REGISTER; i++)
		dataflow->registers[i].number = any_number(dataflow);
}

static uint8_t distance_to(const struct dataflow *dataflow, const struct value *value)
{
	const uint64_t distance = dataflow->runs - value->maker;

	return distance < WINDOW ? distance : 0;
}

static struct store *piece_at(struct dataflow *dataflow, uint64_t address)
{
	return &dataflow->stores[address / PIECE_BYTES % NR_PIECES];
}

/* Returns what it loads. It gets that from the store buffer only if one store holds all of it. */
static uint64_t load(struct dataflow *dataflow, struct run *run, uint64_t address)
{
	const uint64_t size = run->node->op.size;
	struct value youngest = { scramble(address), 0 };

	for (uint64_t at = 0; at < size; at += PIECE_BYTES) {
		const struct store *store = piece_at(dataflow, address + at);

		if (store->value.maker < dataflow->first_run ||
		    (address - store->address >= store->size && store->address - address >= size))
			continue;
		youngest.maker = MAX(youngest.maker, store->value.maker);
		if (store->address == address)
			youngest.number = store->value.number;
		run->blocked |= distance_to(dataflow, &store->value) &&
				(address - store->address > store->size ||
				 address - store->address + size > store->size);
	}
	run->inputs[INPUT_STORE] = distance_to(dataflow, &youngest);
	return youngest.number;
}

static void write_back(struct dataflow *dataflow, const struct operation *op, uint64_t address,
		       uint64_t loaded)
{
	const uint64_t moved[] = {
		[MOVE_NONE] = any_number(dataflow),
		[MOVE_SUM] = dataflow->registers[op->source].number + op->immediate,
		[MOVE_ADDRESS] = address,
		[MOVE_LOAD] = loaded,
		[MOVE_STORE] = dataflow->registers[op->source].number + op->immediate,
	};
	const struct value result = { moved[op->move], dataflow->runs };

	for (uint64_t at = 0; op->stores && at < op->size; at += PIECE_BYTES)
		*piece_at(dataflow, address + at) = (struct store){ result, address, op->size };
	for (uint64_t left = op->writes; left; left &= left - 1)
		dataflow->registers[__builtin_ctzll(left)] = result;
	dataflow->registers[REGISTER_RSP].number -= op->pushed;
}

void dataflow_add(struct dataflow *dataflow, struct run *run)
{
	const struct operation *op = &run->node->op;
	const struct value *base = &dataflow->registers[op->base];
	const struct value *index = &dataflow->registers[op->index];
	const uint64_t address = base->number + index->number * op->scale + op->displacement;
	int input = INPUT_OPERANDS;

	dataflow->runs++;
	run->inputs[INPUT_BASE] = distance_to(dataflow, base);
	run->inputs[INPUT_INDEX] = distance_to(dataflow, index);
	for (uint64_t left = op->reads; left && input < NR_INPUTS; left &= left - 1)
		run->inputs[input++] =
			distance_to(dataflow, &dataflow->registers[__builtin_ctzll(left)]);
	write_back(dataflow, op, address, op->loads ? load(dataflow, run, address) : 0);
}
