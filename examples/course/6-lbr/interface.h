/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <stddef.h>

/* Copies the readings of at least @limit to @alarms, which has room for all. Returns how many. */
size_t find_alarms(const int *readings, size_t count, int limit, int *alarms);

enum cause {
	NO_IDEA,
	CACHE_MISSES,
	MISPREDICTS,
	SLOW_ARITHMETIC,
};

/* What makes the slow trips of slow.c slow. */
extern const enum cause diagnosis;

#endif
