/* SPDX-License-Identifier: GPL-2.0 */
#ifndef MISTAKES_H
#define MISTAKES_H

#include <linux/percpu.h>
#include <linux/version.h>
#include <asm/debugreg.h>
#include <asm/intel_ds.h>
#include <asm/msr.h>
#include <asm/perf_event.h>

#if LINUX_VERSION_CODE >= KERNEL_VERSION(6, 16, 0)
#include <asm/cpuid/api.h>
#else
#define rdmsrq	    rdmsrl
#define wrmsrq	    wrmsrl
#define rdmsrq_safe rdmsrl_safe
#define wrmsrq_safe wrmsrl_safe
#endif

#define COUNT_KERNEL (ARCH_PERFMON_EVENTSEL_ENABLE | ARCH_PERFMON_EVENTSEL_OS)
#define FREEZING_LBR (DEBUGCTLMSR_LBR | DEBUGCTLMSR_FREEZE_LBRS_ON_PMI)
#define INSTRUCTIONS 0xc0
#define PERIOD	     1000

/* Tables end on a NULL name. */
struct mistake {
	const char *name;
	void (*commit)(void);
};

#define MISTAKE(function)           \
	{                           \
#function, function \
	}

extern const struct mistake register_mistakes[], sampling_mistakes[];

/* Ways in which the driver's NMI handler can go wrong. */
enum flaw {
	NO_UNMASK = BIT(0),
	NO_ACKNOWLEDGE = BIT(1),
	NO_UNFREEZE = BIT(2),
	NO_INDEX_RESET = BIT(3),
	UNMASKS_FIRST = BIT(4),
	ALWAYS_RESTARTS = BIT(5),
	CLAIMS_ALL = BIT(6),
	CLAIMS_NONE = BIT(7),
	SPINS = BIT(8),
	PERIOD_OF_ONE = BIT(9)
};

struct driver {
	unsigned int flaws;
	unsigned int pmis;
	u64 running;
	struct debug_store *ds;
};

extern struct driver driver;

int driver_load(void);
void driver_unload(void);
void driver_prepare(void);
void driver_start(u64 counters);
void driver_stop(void);
void driver_clean_up(void);
u64 before_overflow(u64 events);
void run_instructions(unsigned long count);

#endif
