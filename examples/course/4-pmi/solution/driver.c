// SPDX-License-Identifier: MIT
#include <linux/delay.h>
#include <linux/ptrace.h>
#include <asm/nmi.h>

#include "interface.h"
#include "pmu.h"

#define INSTRUCTIONS_RETIRED 0x00c0

static struct results taken;
static u64 period;

static void add_sample(u64 ip, u64 skid)
{
	if (taken.count == MAX_SAMPLES)
		return;
	taken.samples[taken.count].ip = ip;
	taken.samples[taken.count++].skid = skid;
}

/* Makes counter 0 overflow after @events more. */
static void arm(u64 events)
{
	msr_write(FULL_WIDTH_PERFCTR(0), -events & COUNTER_MASK);
}

/* Linux calls this for every NMI, whoever raised it. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	u64 skid;

	if (!(msr_read(GLOBAL_STATUS) & COUNTER_BIT(0)))
		return NMI_DONE;
	skid = msr_read(PERFCTR(0));
	add_sample(regs->ip, skid);
	arm(period - skid);
	msr_write(GLOBAL_STATUS_RESET, COUNTER_BIT(0));
	pmi_unmask();
	return NMI_HANDLED;
}

int lesson_start(const struct settings *settings)
{
	int err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "lesson");

	if (err)
		return err;
	period = settings->period;
	taken.count = 0;
	pmi_unmask();
	arm(period);
	msr_write(PERFEVTSEL(0), INSTRUCTIONS_RETIRED | SELECT_USR | SELECT_INT | SELECT_EN);
	msr_write(GLOBAL_CTRL, COUNTER_BIT(0));
	return 0;
}

void lesson_stop(void)
{
	msr_write(GLOBAL_CTRL, 0);
	msr_write(PERFEVTSEL(0), 0);
	/* A last PMI may be on its way. */
	udelay(100);
	unregister_nmi_handler(NMI_LOCAL, "lesson");
}

void lesson_read(struct results *results)
{
	*results = taken;
}
