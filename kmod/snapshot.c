// SPDX-License-Identifier: GPL-2.0
#include "snapshot.h"

static void save_value(struct pms_snapshot *snapshot, u32 msr, u64 value)
{
	for (u32 i = 0; i < snapshot->count; i++)
		if (snapshot->saved[i].msr == msr)
			return;
	snapshot->saved[snapshot->count].msr = msr;
	snapshot->saved[snapshot->count++].value = value;
}

static void save(struct pms_snapshot *snapshot, u32 msr)
{
	save_value(snapshot, msr, pms_msr_read(msr));
}

static void save_program(struct pms_snapshot *snapshot, const struct pms_program *program)
{
	const struct pms_counter *counter;

	if (program->pebs_enable) {
		save(snapshot, PMS_MSR_PEBS_ENABLE);
		save(snapshot, PMS_MSR_DS_AREA);
	}
	if (program->lbr.entries && pms_has(program->lbr.caps, PMUSCOPE_HAS_ARCH_LBR)) {
		save(snapshot, PMS_MSR_ARCH_LBR_CTL);
		save(snapshot, PMS_MSR_ARCH_LBR_DEPTH);
	}
	for (u32 i = 0; i < program->nr_setup; i++)
		save(snapshot, program->setup[i].msr);
	for_each_counter(counter, program)
		save_value(snapshot, counter->msr,
			   pms_counter_writable(counter, pms_msr_read(counter->msr)));
}

void pms_snapshot_take(struct pms_snapshot *snapshot, const struct pms_program *programs,
		       u32 nr_programs)
{
	snapshot->global_ctrl = pms_msr_read(PMS_MSR_GLOBAL_CTRL);
	snapshot->debugctl = pms_msr_read(PMS_MSR_DEBUGCTL) & PMS_DEBUGCTL_OURS;
	snapshot->lvtpc = pms_lvtpc_read();
	snapshot->count = 0;
	for (u32 i = 0; i < nr_programs; i++)
		save_program(snapshot, &programs[i]);
}

/* In reverse, so that what enables a thing comes after the thing. */
void pms_snapshot_restore(const struct pms_snapshot *snapshot)
{
	for (u32 i = snapshot->count; i--;)
		pms_msr_write(snapshot->saved[i].msr, snapshot->saved[i].value);
	pms_debugctl_update(snapshot->debugctl);
	pms_lvtpc_write(snapshot->lvtpc);
	pms_msr_write(PMS_MSR_GLOBAL_CTRL, snapshot->global_ctrl);
}
