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
	saved_count = msr_read(FIXED_CTR0);
}

static void switched_in(struct preempt_notifier *unused, int cpu)
{
	msr_write(FIXED_CTR0, saved_count);
}

static struct preempt_ops switch_hooks = { .sched_in = switched_in, .sched_out = switched_out };

int lesson_start(const struct settings *settings)
{
	atomic_inc(&current->mm->context.perf_rdpmc_allowed);
	cr4_set_bits(X86_CR4_PCE);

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

	if (current->mm)
		atomic_dec(&current->mm->context.perf_rdpmc_allowed);
	cr4_clear_bits(X86_CR4_PCE);
}

void lesson_read(struct results *results)
{
	results->switches = switches;
}
