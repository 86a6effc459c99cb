// SPDX-License-Identifier: MIT
#include <linux/mm_types.h>
#include <linux/preempt.h>
#include <linux/sched.h>
#include <asm/tlbflush.h>

#include "interface.h"
#include "pmu.h"

static struct preempt_notifier notifier;
static u64 saved_count, switches;

static void switched_out(struct preempt_notifier *unused, struct task_struct *next)
{
	switches++;
	/* TODO: step 3: the next thread will use the counter too. */
}

static void switched_in(struct preempt_notifier *unused, int cpu)
{
	/* TODO: step 3: hide what happened in between. */
}

static struct preempt_ops switch_hooks = { .sched_in = switched_in, .sched_out = switched_out };

int lesson_start(const struct settings *settings)
{
	/* TODO: step 2: have Linux set CR4.PCE whenever it returns to this address space. */
	/* TODO: step 1: set CR4.PCE now, with cr4_set_bits(). */

	msr_write(FIXED_CTR0, 0);
	msr_write(FIXED_CTR_CTRL, FIXED0_USR);
	msr_write(GLOBAL_CTRL, FIXED0_BIT);
	switches = 0;
	preempt_notifier_inc();
	preempt_notifier_init(&notifier, &switch_hooks);
	preempt_disable();
	preempt_notifier_register(&notifier);
	preempt_enable();
	return 0;
}

void lesson_stop(void)
{
	preempt_disable();
	preempt_notifier_unregister(&notifier);
	preempt_enable();
	preempt_notifier_dec();
	msr_write(GLOBAL_CTRL, 0);
	msr_write(FIXED_CTR_CTRL, 0);

	/* TODO: take back steps 1 and 2. A thread that is dying has no mm any more. */
}

void lesson_read(struct results *results)
{
	results->switches = switches;
}
