/* SPDX-License-Identifier: MIT */
/* A mutex whose time is split into taking it, waiting for it and giving it back. */
#ifndef LOCK_H
#define LOCK_H

#include <stdatomic.h>

struct lock {
	atomic_int state;
	/* Acquisitions that found it held. Changed only by its holder. */
	long nr_contended;
};

void lock_acquire(struct lock *lock);
void lock_release(struct lock *lock);

#endif
