// SPDX-License-Identifier: GPL-2.0
/* Mistakes in the handling of PMIs and the debug store. */
#include <linux/mm_types.h>
#include <linux/sched.h>
#include <asm/apic.h>
#include <asm/irq_vectors.h>
#include "mistakes.h"

#define LOAD_LATENCY 0x01cd
#define LAB_COMMAND  0x4c414200
#define LAB_SEND_NMI 2

static void program_pmi(unsigned int flaws, int period)
{
	driver.flaws = flaws;
	wrmsrq(MSR_ARCH_PERFMON_PERFCTR0, -period);
	wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0, COUNT_KERNEL | ARCH_PERFMON_EVENTSEL_INT | INSTRUCTIONS);
}

/* Long enough for two overflows. */
static void sample(unsigned int flaws)
{
	update_debugctlmsr(get_debugctlmsr() | FREEZING_LBR);
	program_pmi(flaws, PERIOD);
	driver_start(1);
	run_instructions(150 * PERIOD);
}

static void program_pebs(u64 event)
{
	driver.ds->pebs_event_reset[0] = before_overflow(100 * PERIOD);
	wrmsrq(MSR_ARCH_PERFMON_PERFCTR0, -PERIOD);
	wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0, COUNT_KERNEL | event);
	wrmsrq(MSR_IA32_PEBS_ENABLE, 1);
}

static void take_records(unsigned int count)
{
	program_pebs(INSTRUCTIONS);
	driver_start(1);
	run_instructions((100 * count - 50) * PERIOD);
}

/* No mistake, and so the control for all the others. */
static void correct(void)
{
	sample(0);
	driver_clean_up();
	WARN_ON(driver.pmis != 2);
	driver_prepare();
	take_records(2);
	WARN_ON(driver.pmis != 2);
}

#define FLAWED_HANDLER(name, flaws) \
	static void name(void)      \
	{                           \
		sample(flaws);      \
	}

/* clang-format off */
FLAWED_HANDLER(no_unmask, NO_UNMASK)
FLAWED_HANDLER(no_acknowledge, NO_ACKNOWLEDGE)
FLAWED_HANDLER(no_unfreeze, NO_UNFREEZE)
FLAWED_HANDLER(unmask_first, UNMASKS_FIRST)
FLAWED_HANDLER(no_handler, CLAIMS_NONE)
FLAWED_HANDLER(endless_handler, SPINS)
FLAWED_HANDLER(period_of_one, PERIOD_OF_ONE)
/* clang-format on */

static void send_foreign_nmi(void)
{
	unsigned int eax, ebx, ecx, edx;

	cpuid_count(LAB_COMMAND, LAB_SEND_NMI, &eax, &ebx, &ecx, &edx);
}

static void claim_everything(void)
{
	driver.flaws = CLAIMS_ALL;
	for (int i = 0; i < 3; i++)
		send_foreign_nmi();
}

static void restart_during_stop(void)
{
	program_pmi(ALWAYS_RESTARTS, 100 * PERIOD);
	driver_start(1);
	driver_stop();
	send_foreign_nmi();
	wrmsrq(MSR_ARCH_PERFMON_EVENTSEL0, 0);
}

static void move_buffer(u64 address)
{
	driver.ds->pebs_buffer_base = driver.ds->pebs_index = address;
	driver.ds->pebs_interrupt_threshold = address + 1;
	driver.ds->pebs_absolute_maximum = address + PAGE_SIZE;
	take_records(1);
}

static void unmapped_buffer(void)
{
	move_buffer(PAGE_OFFSET - 2 * PAGE_SIZE);
}

static void read_only_buffer(void)
{
	move_buffer((unsigned long)register_mistakes & PAGE_MASK);
}

static void user_buffer(void)
{
	move_buffer(current->mm->arg_start & PAGE_MASK);
}

static void drop_ds_while_on(void)
{
	take_records(1);
	wrmsrq(MSR_IA32_DS_AREA, 0);
}

static void large_buffer(void)
{
	driver.ds->pebs_absolute_maximum += PAGE_SIZE;
	take_records(1);
}

static void threshold_at_maximum(void)
{
	driver.ds->pebs_interrupt_threshold = driver.ds->pebs_absolute_maximum;
	take_records(1);
}

static void no_index_reset(void)
{
	driver.flaws = NO_INDEX_RESET;
	take_records(2);
}

static void format_5_slot(void)
{
	driver.ds->pebs_event_reset[MAX_PEBS_EVENTS] = before_overflow(PERIOD);
	wrmsrq(MSR_CORE_PERF_FIXED_CTR0, before_overflow(PERIOD));
	wrmsrq(MSR_CORE_PERF_FIXED_CTR_CTRL, 1);
	wrmsrq(MSR_IA32_PEBS_ENABLE, BIT_ULL(INTEL_PMC_IDX_FIXED));
	driver_start(BIT_ULL(INTEL_PMC_IDX_FIXED));
	run_instructions(2 * PERIOD);
}

static void pmi_as_interrupt(void)
{
	apic->write(APIC_LVTPC, ERROR_APIC_VECTOR);
	sample(0);
}

static void old_latency_bit(void)
{
	program_pebs(LOAD_LATENCY);
	wrmsrq(MSR_IA32_PEBS_ENABLE, 1 | BIT_ULL(32));
	driver_start(1);
}

const struct mistake sampling_mistakes[] = {
	MISTAKE(correct),	   MISTAKE(no_unmask),
	MISTAKE(no_acknowledge),   MISTAKE(no_unfreeze),
	MISTAKE(unmask_first),	   MISTAKE(no_handler),
	MISTAKE(endless_handler),  MISTAKE(period_of_one),
	MISTAKE(claim_everything), MISTAKE(restart_during_stop),
	MISTAKE(unmapped_buffer),  MISTAKE(read_only_buffer),
	MISTAKE(user_buffer),	   MISTAKE(drop_ds_while_on),
	MISTAKE(large_buffer),	   MISTAKE(threshold_at_maximum),
	MISTAKE(no_index_reset),

	MISTAKE(format_5_slot),	   MISTAKE(old_latency_bit),
	MISTAKE(pmi_as_interrupt), {}
};
