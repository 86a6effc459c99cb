// SPDX-License-Identifier: GPL-2.0
/*
 * Polling would be too late: perf points DS_AREA at buffers that go with its last event, and our next
 * PEBS record would crash the machine. But perf's writes pass a tracepoint that ours do not, and
 * its first on each CPU is harmless: to DS_AREA while those buffers exist, or to stop the counters.
 */
#include "claim.h"
#include "hook.h"
#include "takeover.h"

static void msr_written(void *session, unsigned int msr, u64 value, int failed)
{
	struct pms_cpu *cpu;
	unsigned long flags;

	if (failed || (msr != PMS_MSR_DS_AREA && msr != PMS_MSR_GLOBAL_CTRL))
		return;
	local_irq_save(flags);
	cpu = this_cpu_read(pms_claimed_cpu);
	if (cpu) {
		pms_session_abort(session, PMUSCOPE_END_TAKEOVER);
		/* An NMI may have cut into our own work on this CPU. */
		if (!in_nmi()) {
			pms_snapshot_amend(&cpu->found, msr, value);
			pms_release_this_cpu(cpu);
		}
	}
	local_irq_restore(flags);
}

static struct pms_hook hook = { .name = "write_msr", .probe = msr_written };

int pms_takeover_watch(struct pms_session *session)
{
	return session->perf_excluded ? 0 : pms_hook_attach(&hook, session);
}

void pms_takeover_unwatch(void)
{
	pms_hook_detach(&hook);
}
