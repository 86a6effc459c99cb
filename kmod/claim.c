// SPDX-License-Identifier: GPL-2.0
#include <linux/cpuhotplug.h>
#include <linux/delay.h>

#include "access.h"
#include "claim.h"
#include "cpu_setup.h"
#include "pmi.h"
#include "rdpmc.h"
#include "session.h"
#include "tick.h"

#define STRAGGLER_WAIT_US 50

static struct pms_session *claimant;
static enum cpuhp_state hotplug_state;

static void note_firmware(struct pms_cpu *cpu, u64 counters)
{
	unsigned int index;

	cpu->firmware_counters = counters;
	cpu->firmware_control = cpu->found.global_ctrl & counters;
	cpu->firmware_fixed_ctrl = 0;
	for_each_bit(index, counters & ~PMS_GP_COUNTERS)
		cpu->firmware_fixed_ctrl |=
			pms_msr_read(PMS_MSR_FIXED_CTRL) & pms_fixed_bits(PMS_FIXED_FIELD, index);
}

static int claim_this_cpu(struct pms_cpu *cpu)
{
	const struct pms_session *session = cpu->session;
	u64 enabled = pms_caps_enabled_counters(cpu->caps);
	int err;

	if (READ_ONCE(session->end_reason) || (enabled & pms_cpu_counters(cpu)))
		return -EBUSY;
	err = pms_cpu_uses_pebs(cpu) ? pms_debug_store_attach(&cpu->store, cpu->caps) : 0;
	if (err)
		return err;

	pms_snapshot_take(&cpu->found, cpu->programs, cpu->nr_programs);
	note_firmware(cpu, enabled);
	pms_msr_write(PMS_MSR_GLOBAL_CTRL, cpu->firmware_control);
	pms_pmi_discard_status(cpu);
	pms_pmi_unmask();
	this_cpu_write(pms_claimed_cpu, cpu);

	pms_cpu_hold(cpu, PMS_HOLD_PAUSED, READ_ONCE(session->paused));
	pms_cpu_set_task(cpu, current, !session->config->pid);
	pms_tick_refill(cpu);
	pms_cpu_start(cpu);
	return 0;
}

void pms_release_this_cpu(struct pms_cpu *cpu)
{
	pms_cpu_stop(cpu);
	pms_cpu_unload(cpu);
	if (cpu->ring.header) {
		/* A PMI that is still on its way would be an unknown NMI once we let go. */
		for (int us = 0; us < STRAGGLER_WAIT_US; us++)
			udelay(1);
		pms_ring_publish(&cpu->ring);
	}
	for (u32 i = 0; i < cpu->nr_programs; i++)
		if (cpu->programs[i].lbr.entries)
			pms_lbr_clear(cpu->caps);
	this_cpu_write(pms_claimed_cpu, NULL);
	pms_snapshot_restore(&cpu->found);
	pms_debug_store_detach(&cpu->store);
}

/* A CPU that we cannot use must still come online. */
static int cpu_arrives(unsigned int id)
{
	struct pms_cpu *cpu = claimant->cpus[id];
	const struct pms_caps *caps;
	unsigned long flags;

	if (!cpu)
		return 0;
	pms_rdpmc_forestall_wipe(claimant);
	local_irq_save(flags);
	caps = pms_caps_get();
	local_irq_restore(flags);
	cpu->error = cpu->nr_programs ? 0 : pms_cpu_compile(cpu, caps, NULL);
	cpu->error = cpu->error ?: pms_access_check(cpu, NULL);
	local_irq_save(flags);
	cpu->error = cpu->error ?: claim_this_cpu(cpu);
	local_irq_restore(flags);
	if (cpu->error)
		pms_ring_lose(&cpu->ring, PMUSCOPE_LOSS_CPU_UNUSABLE, 1);
	else
		pms_tick_start(cpu);
	return 0;
}

static int cpu_leaves(unsigned int id)
{
	struct pms_cpu *cpu = claimant->cpus[id];
	unsigned long flags;

	if (!cpu)
		return 0;
	timer_delete_sync(&cpu->tick);
	local_irq_save(flags);
	if (this_cpu_read(pms_claimed_cpu))
		pms_release_this_cpu(cpu);
	local_irq_restore(flags);
	irq_work_sync(&cpu->wakeup);
	return 0;
}

int pms_claim_cpus(struct pms_session *session)
{
	int state;

	claimant = session;
	state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "pmuscope:online", cpu_arrives, cpu_leaves);
	if (state < 0) {
		claimant = NULL;
		return state;
	}
	hotplug_state = state;
	return 0;
}

void pms_release_cpus(struct pms_session *session)
{
	if (claimant != session)
		return;
	cpuhp_remove_state(hotplug_state);
	claimant = NULL;
}
