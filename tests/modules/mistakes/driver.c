// SPDX-License-Identifier: GPL-2.0
/* A small PMU driver that is correct until it is given flaws. */
#include <linux/gfp.h>
#include <asm/apic.h>
#include <asm/nmi.h>
#include "mistakes.h"

#define DS_ORDER      2
#define MOST_PMIS     2100
#define COUNTER_WIDTH (cpuid_eax(0xa) >> 16 & 0xff)

struct driver driver;

u64 before_overflow(u64 events)
{
	return -events & GENMASK_ULL(COUNTER_WIDTH - 1, 0);
}

void run_instructions(unsigned long count)
{
	count /= 2;
	asm volatile("1: dec %0; jnz 1b" : "+r"(count) : : "memory");
}

static void unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

static void serve(u64 status)
{
	u64 debugctl;

	if (driver.flaws & SPINS && driver.pmis == 1)
		run_instructions(22000000);
	if (driver.flaws & NO_UNFREEZE)
		status &= ~GLOBAL_STATUS_LBRS_FROZEN;
	if (!(driver.flaws & NO_ACKNOWLEDGE))
		wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, status);
	if (!(driver.flaws & NO_INDEX_RESET))
		driver.ds->pebs_index = driver.ds->pebs_buffer_base;
	if (status & 1)
		wrmsrq(MSR_ARCH_PERFMON_PERFCTR0,
		       driver.flaws & PERIOD_OF_ONE ? -1 : -100 * PERIOD);
	rdmsrq(MSR_IA32_DEBUGCTLMSR, debugctl);
	if (debugctl & DEBUGCTLMSR_FREEZE_LBRS_ON_PMI && !(driver.flaws & NO_UNFREEZE))
		wrmsrq(MSR_IA32_DEBUGCTLMSR, debugctl | DEBUGCTLMSR_LBR);
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	u64 status;

	if (driver.flaws & (CLAIMS_ALL | CLAIMS_NONE))
		return driver.flaws & CLAIMS_ALL ? NMI_HANDLED : NMI_DONE;
	if (++driver.pmis == MOST_PMIS)
		driver.running = 0;
	if (driver.flaws & UNMASKS_FIRST)
		unmask();
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	serve(status);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, driver.flaws & ALWAYS_RESTARTS ? 1 : driver.running);
	if (!(driver.flaws & NO_UNMASK))
		unmask();
	return NMI_HANDLED;
}

/* Keeps "unknown NMI" out of the kernel's log, so that only the lab complains. */
static int hush_unknown_nmi(unsigned int type, struct pt_regs *regs)
{
	return NMI_HANDLED;
}

/* A debug store whose buffer is the next page, and whose threshold is the first record. */
void driver_prepare(void)
{
	struct debug_store *ds = driver.ds;
	u64 buffer = (unsigned long)ds + PAGE_SIZE;

	driver = (struct driver){ .ds = ds };
	memset(ds, 0, PAGE_SIZE);
	ds->pebs_buffer_base = ds->pebs_index = buffer;
	ds->pebs_interrupt_threshold = buffer + 1;
	ds->pebs_absolute_maximum = buffer + PAGE_SIZE;
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, 0);
	wrmsrq(MSR_IA32_DS_AREA, (unsigned long)ds);
	unmask();
}

void driver_start(u64 counters)
{
	WRITE_ONCE(driver.running, counters);
	wrmsrq(MSR_CORE_PERF_GLOBAL_CTRL, counters);
}

void driver_stop(void)
{
	driver_start(0);
	run_instructions(PERIOD); /* for a late PMI */
}

void driver_clean_up(void)
{
	u64 status;

	driver_stop();
	wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0, 0);
	wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, 0);
	wrmsrq(MSR_IA32_PEBS_ENABLE, 0);
	wrmsrq(MSR_IA32_DS_AREA, 0);
	update_debugctlmsr(get_debugctlmsr() & ~FREEZING_LBR);
	rdmsrq(MSR_CORE_PERF_GLOBAL_STATUS, status);
	wrmsrq(MSR_CORE_PERF_GLOBAL_OVF_CTRL, status);
}

int driver_load(void)
{
	driver.ds = (void *)__get_free_pages(GFP_KERNEL | __GFP_ZERO, DS_ORDER);
	if (!driver.ds)
		return -ENOMEM;
	register_nmi_handler(NMI_LOCAL, handle_nmi, 0, KBUILD_MODNAME);
	register_nmi_handler(NMI_UNKNOWN, hush_unknown_nmi, 0, KBUILD_MODNAME);
	return 0;
}

void driver_unload(void)
{
	unregister_nmi_handler(NMI_UNKNOWN, KBUILD_MODNAME);
	unregister_nmi_handler(NMI_LOCAL, KBUILD_MODNAME);
	free_pages((unsigned long)driver.ds, DS_ORDER);
}
