// SPDX-License-Identifier: MIT
/*
 * How long does a runtime spend executing, collecting garbage and waiting for locks?
 *
 *	pmuscope stat -e cycles,mem_inst_retired.lock_loads -- interpreter [THREADS [ROUNDS]]
 *
 * Each thread runs a register machine's program that builds a list of squares, adds it up and
 * drops it, round after round.
 */
#include <pmuscope/region.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#include "heap.h"

#define LIST_LENGTH 100

enum opcode {
	SET,
	SQUARE,
	PUSH,
	ADD_LIST,
	DROP,
	LOOP,
	HALT
};
enum {
	ROUNDS,
	INDEX,
	SCRATCH,
	SUM,
	NR_REGISTERS
};

static const struct instruction {
	enum opcode opcode;
	int reg, operand;
} program[] = {
	{ SET, INDEX, LIST_LENGTH }, { SQUARE, SCRATCH, INDEX },
	{ PUSH, SCRATCH, 0 },	     { LOOP, INDEX, 1 },
	{ ADD_LIST, SUM, 0 },	     { DROP, 0, 0 },
	{ LOOP, ROUNDS, 0 },	     { HALT, 0, 0 },
};

struct machine {
	pthread_t thread;
	int id;
	long registers[NR_REGISTERS];
};

/* Returns the next instruction. */
static const struct instruction *step(struct machine *machine, const struct instruction *at)
{
	long *reg = &machine->registers[at->reg];

	switch (at->opcode) {
	case SET:
		*reg = at->operand;
		break;
	case SQUARE:
		*reg = machine->registers[at->operand] * machine->registers[at->operand];
		break;
	case PUSH:
		heap_push(machine->id, *reg);
		break;
	case ADD_LIST:
		for (const struct cell *cell = heap_list(machine->id); cell; cell = cell->next)
			*reg += cell->value;
		break;
	case DROP:
		heap_drop(machine->id);
		break;
	case LOOP:
		return --*reg ? &program[at->operand] : at + 1;
	case HALT:
		return NULL;
	}
	return at + 1;
}

static void *execute(void *machine)
{
	PMUSCOPE_REGION("execute");

	for (const struct instruction *at = program; at;)
		at = step(machine, at);
	return NULL;
}

int main(int argc, char **argv)
{
	long nr_threads = argc > 1 ? strtol(argv[1], NULL, 10) : 4;
	long rounds = argc > 2 ? strtol(argv[2], NULL, 10) : 200, sum = 0;
	struct machine machines[MAX_THREADS];

	if (nr_threads < 1 || nr_threads > MAX_THREADS || rounds < 1) {
		fprintf(stderr, "Usage: interpreter [THREADS (1 to %d) [ROUNDS]]\n", MAX_THREADS);
		return 2;
	}
	for (int i = 0; i < nr_threads; i++) {
		machines[i] = (struct machine){ .id = i, .registers[ROUNDS] = rounds };
		if (pthread_create(&machines[i].thread, NULL, execute, &machines[i])) {
			fputs("cannot start a thread\n", stderr);
			return EXIT_FAILURE;
		}
	}
	for (int i = 0; i < nr_threads; i++) {
		pthread_join(machines[i].thread, NULL);
		sum += machines[i].registers[SUM];
	}
	printf("sum %ld, ", sum);
	heap_print_statistics();
	return 0;
}
