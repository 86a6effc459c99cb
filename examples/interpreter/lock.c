// SPDX-License-Identifier: MIT
/*
 * Every atomic operation here is a locked instruction, which must own its cache line. Counting
 * mem_inst_retired.lock_loads in these regions shows how much the threads fight over the bus.
 */
#include "lock.h"

#include <linux/futex.h>
#include <pmuscope/region.h>
#include <stdbool.h>
#include <stddef.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
	FREE,
	HELD,
	WAITED_FOR
};

static bool take(struct lock *lock)
{
	PMUSCOPE_REGION("take");
	int expected = FREE;

	return atomic_compare_exchange_strong(&lock->state, &expected, HELD);
}

static void wait_for(struct lock *lock)
{
	PMUSCOPE_REGION("wait");

	while (atomic_exchange(&lock->state, WAITED_FOR) != FREE)
		syscall(SYS_futex, &lock->state, FUTEX_WAIT_PRIVATE, WAITED_FOR, NULL);
	lock->nr_contended++;
}

void lock_acquire(struct lock *lock)
{
	PMUSCOPE_REGION("lock");

	if (!take(lock))
		wait_for(lock);
}

void lock_release(struct lock *lock)
{
	PMUSCOPE_REGION("unlock");

	if (atomic_exchange(&lock->state, FREE) == WAITED_FOR)
		syscall(SYS_futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}
