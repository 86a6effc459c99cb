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
	/* TODO: it counts up, and has 48 bits. Use FULL_WIDTH_PERFCTR(0). */
}

/* Linux calls this for every NMI, whoever raised it. */
static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	/* TODO: if counter 0 overflowed: sample, arm it again, acknowledge and unmask. */
	return NMI_DONE;
}

int lesson_start(const struct settings *settings)
{
	int err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "lesson");

	if (err)
		return err;
	period = settings->period;
	taken.count = 0;
	/* TODO: unmask the PMI, arm counter 0, and start it with its interrupt on. */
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
