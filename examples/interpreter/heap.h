/* SPDX-License-Identifier: MIT */
/* List cells that all threads share, with a mark-and-sweep collector. */
#ifndef HEAP_H
#define HEAP_H

#include <stdbool.h>

#define MAX_THREADS 16

struct cell {
	long value;
	struct cell *next;
	bool marked;
};

/* Each thread has one list, which is the collector's root for it. */
void heap_push(int thread, long value);
void heap_drop(int thread);
const struct cell *heap_list(int thread);

void heap_print_statistics(void);

#endif
