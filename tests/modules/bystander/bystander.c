// SPDX-License-Identifier: GPL-2.0
/* Stands in for the rest of a machine: KVM, which the lab cannot run, and a driver with its own NMI. */
#include <linux/module.h>
#include <linux/tracepoint.h>
#include <asm/msr.h>
#include <asm/nmi.h>

struct kvm_vcpu;

#ifndef DECLARE_TRACE_EVENT
#define DECLARE_TRACE_EVENT DECLARE_TRACE
#endif

DECLARE_TRACE_EVENT(kvm_entry, TP_PROTO(struct kvm_vcpu *vcpu, bool force_exit),
		    TP_ARGS(vcpu, force_exit));
DEFINE_TRACE(kvm_entry, TP_PROTO(struct kvm_vcpu *vcpu, bool force_exit),
	     TP_ARGS(vcpu, force_exit));

static unsigned int nmis;
module_param(nmis, uint, 0644);

static bool pebs_enabled(void)
{
	return native_read_msr(MSR_IA32_PEBS_ENABLE);
}

/* Reads as 1 if PEBS was on before the entry, plus 2 if it still was in the guest. */
static int enter_guest(char *buffer, const struct kernel_param *unused)
{
	int before, inside;

	local_irq_disable();
	before = pebs_enabled();
	trace_kvm_entry(NULL, false);
	inside = pebs_enabled();
	local_irq_enable();
	return sprintf(buffer, "%d\n", before + 2 * inside);
}

static const struct kernel_param_ops guest_operations = { .get = enter_guest };
module_param_cb(guest, &guest_operations, NULL, 0444);

/* Linux offers an NMI here only if no local handler has claimed it. */
static int count_nmi(unsigned int type, struct pt_regs *regs)
{
	nmis++;
	return NMI_HANDLED;
}

static int __init bystander_init(void)
{
	return register_nmi_handler(NMI_UNKNOWN, count_nmi, 0, KBUILD_MODNAME);
}

static void __exit bystander_exit(void)
{
	unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
}

module_init(bystander_init);
module_exit(bystander_exit);
MODULE_DESCRIPTION("A stand-in for KVM and for another source of NMIs");
MODULE_LICENSE("GPL");
