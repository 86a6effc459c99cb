// SPDX-License-Identifier: MIT
#include "heap.h"

#include <pmuscope/region.h>
#include <stdio.h>
#include <stdlib.h>

#include "lock.h"

#define NR_CELLS 4096

static struct lock lock;
static struct cell cells[NR_CELLS];
static struct cell *lists[MAX_THREADS], *free_cells;
static long nr_collections;

static void mark(void)
{
	PMUSCOPE_REGION("mark");

	for (int thread = 0; thread < MAX_THREADS; thread++)
		for (struct cell *cell = lists[thread]; cell; cell = cell->next)
			cell->marked = true;
}

static void sweep(void)
{
	PMUSCOPE_REGION("sweep");

	for (struct cell *cell = cells; cell < cells + NR_CELLS; cell++) {
		if (!cell->marked) {
			cell->next = free_cells;
			free_cells = cell;
		}
		cell->marked = false;
	}
}

/* It holds the lock, so the other threads wait at their next allocation. */
static void collect(void)
{
	PMUSCOPE_REGION("collect");

	mark();
	sweep();
	nr_collections++;
}

void heap_push(int thread, long value)
{
	struct cell *cell;

	lock_acquire(&lock);
	if (!free_cells)
		collect();
	cell = free_cells;
	if (!cell) {
		fputs("the heap is full\n", stderr);
		exit(EXIT_FAILURE);
	}
	free_cells = cell->next;
	*cell = (struct cell){ .value = value, .next = lists[thread] };
	lists[thread] = cell;
	lock_release(&lock);
}

void heap_drop(int thread)
{
	lock_acquire(&lock);
	lists[thread] = NULL;
	lock_release(&lock);
}

const struct cell *heap_list(int thread)
{
	return lists[thread];
}

void heap_print_statistics(void)
{
	printf("%ld collections, %ld waits for the lock\n", nr_collections, lock.nr_contended);
}
