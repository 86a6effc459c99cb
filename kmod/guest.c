// SPDX-License-Identifier: GPL-2.0
/*
 * KVM switches off only the counters that perf knows of. Ours would go on writing records, through
 * the guest's page tables and into its memory. So stand down at KVM's last tracepoint before each
 * entry, until the next tick or task. KVM is usually a module, and may be loaded at any time.
 */
#include <linux/module.h>

#include "cpu.h"
#include "guest.h"
#include "hook.h"

struct kvm_vcpu;

static void entering_guest(void *data, struct kvm_vcpu *vcpu, bool force_exit)
{
	struct pms_cpu *cpu;
	unsigned long flags;

	local_irq_save(flags);
	cpu = this_cpu_read(pms_claimed_cpu);
	if (cpu) {
		bool was_live = cpu->live;

		pms_cpu_stop(cpu);
		/* Leaving the guest may overwrite DS_AREA and PEBS_DATA_CFG. */
		pms_cpu_unload(cpu);
		pms_cpu_hold(cpu, PMS_HOLD_GUEST, true);
		pms_ring_lose(&cpu->ring, PMUSCOPE_LOSS_GUEST, was_live);
	}
	local_irq_restore(flags);
}

static struct pms_hook hook = { .name = "kvm_entry", .probe = entering_guest };
static struct pms_session *guarded;

static struct tracepoint *find_entry_tracepoint(const struct module *module)
{
	for (unsigned int i = 0; i < module->num_tracepoints; i++) {
		struct tracepoint *tracepoint = tracepoint_ptr_deref(&module->tracepoints_ptrs[i]);

		if (!strcmp(tracepoint->name, hook.name))
			return tracepoint;
	}
	return NULL;
}

/* Registering and unregistering replay this for the modules already loaded. */
static int module_changed(struct notifier_block *block, unsigned long state, void *data)
{
	struct tracepoint *tracepoint = find_entry_tracepoint(((struct tp_module *)data)->mod);

	if (!tracepoint)
		return NOTIFY_DONE;
	if (state == MODULE_STATE_GOING && tracepoint == hook.attached)
		pms_hook_detach(&hook);
	else if (state == MODULE_STATE_COMING && !hook.attached &&
		 pms_hook_attach_to(&hook, tracepoint, NULL))
		pms_session_abort(guarded, PMUSCOPE_END_FAILED);
	return NOTIFY_OK;
}

static struct notifier_block notifier = { .notifier_call = module_changed };

int pms_guest_watch(struct pms_session *session)
{
	int err;

	if (!session->config->uses_pebs)
		return 0;
	err = pms_hook_attach(&hook, NULL);
	if (err != -ENOENT)
		return err;
	guarded = session;
	return register_tracepoint_module_notifier(&notifier);
}

void pms_guest_unwatch(void)
{
	if (guarded)
		unregister_tracepoint_module_notifier(&notifier);
	guarded = NULL;
	pms_hook_detach(&hook);
}
