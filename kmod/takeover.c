// SPDX-License-Identifier: GPL-2.0
/*
 * Polling would be too late: with its first event perf points DS_AREA at buffers that go with its
 * last, and our next PEBS record would crash the machine. So catch perf as it sets about those
 * buffers, and give back every CPU before it goes on.
 */
#include <linux/kprobes.h>

#include "claim.h"
#include "takeover.h"

static struct kprobe probe;
static struct pms_session *watched;
static struct task_struct *rehearser;
static bool rehearsal_seen;

static void stand_down(void *unused)
{
	struct pms_cpu *cpu = this_cpu_read(pms_claimed_cpu);

	if (cpu)
		pms_release_this_cpu(cpu);
}

static int perf_arrives(struct kprobe *unused, struct pt_regs *regs)
{
	if (current == READ_ONCE(rehearser)) {
		rehearsal_seen = true;
		return 0;
	}
	/* First, so that no CPU is claimed behind our back. */
	pms_session_abort(watched, PMUSCOPE_END_TAKEOVER);
	/* Not so behind a breakpoint, which pms_takeover_watch() is about to take back. */
	if (!irqs_disabled())
		on_each_cpu(stand_down, NULL, true);
	return 0;
}

int pms_takeover_watch(struct pms_session *session)
{
	int err;

	watched = session;
	probe = (struct kprobe){ .symbol_name = "reserve_ds_buffers", .pre_handler = perf_arrives };
	err = register_kprobe(&probe);
	if (err) {
		watched = NULL;
		return err;
	}
	if (probe.flags & KPROBE_FLAG_FTRACE)
		return 0;
	pms_takeover_unwatch();
	return -EOPNOTSUPP;
}

void pms_takeover_unwatch(void)
{
	if (watched)
		unregister_kprobe(&probe);
	watched = NULL;
}

bool pms_takeover_rehearse(int (*make_event)(void))
{
	rehearsal_seen = false;
	WRITE_ONCE(rehearser, current);
	make_event();
	WRITE_ONCE(rehearser, NULL);
	return rehearsal_seen;
}
