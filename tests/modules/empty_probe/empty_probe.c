// SPDX-License-Identifier: GPL-2.0
/* Hooks every context switch and does nothing, to show what the kernel spends on calling a hook. */
#include <linux/module.h>
#include <linux/tracepoint.h>

static struct tracepoint *sched_switch;

static void probe(void *data, bool preempt, struct task_struct *prev, struct task_struct *next,
		  unsigned int prev_state)
{
}

static void find(struct tracepoint *tracepoint, void *unused)
{
	if (!strcmp(tracepoint->name, "sched_switch"))
		sched_switch = tracepoint;
}

static int __init attach(void)
{
	for_each_kernel_tracepoint(find, NULL);
	return sched_switch ? tracepoint_probe_register(sched_switch, probe, NULL) : -ENOENT;
}
module_init(attach);

static void __exit detach(void)
{
	tracepoint_probe_unregister(sched_switch, probe, NULL);
	tracepoint_synchronize_unregister();
}
module_exit(detach);

MODULE_DESCRIPTION("An empty probe on sched_switch");
MODULE_LICENSE("GPL");
