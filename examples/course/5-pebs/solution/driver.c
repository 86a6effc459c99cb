// SPDX-License-Identifier: MIT
#include <linux/delay.h>
#include <asm/nmi.h>

#include "interface.h"
#include "pmu.h"

struct record {
	u64 format, ip, counters, tsc;
};

/* The hardware reads and writes this. Its pointers are ordinary linear addresses. */
struct ds_area {
	u64 bts[4];
	struct record *base, *index, *maximum, *threshold;
	u64 counter_reload[8];
	u64 fixed_reload[4];
};

static struct ds_area ds __aligned(64);
/* With room for the records that come while the interrupt is on its way. */
static struct record buffer[MAX_BATCH + 8] __aligned(64);
static struct results taken;
static u64 found_ds_area;

static void drain(void)
{
	for (struct record *record = ds.base; record < READ_ONCE(ds.index); record++)
		if (taken.records < MAX_RECORDS)
			taken.ips[taken.records++] = record->ip;
	WRITE_ONCE(ds.index, ds.base);
}

static int handle_nmi(unsigned int type, struct pt_regs *regs)
{
	u64 status = msr_read(GLOBAL_STATUS);

	if (!(status & STATUS_THRESHOLD))
		return NMI_DONE;
	taken.interrupts++;
	drain();
	msr_write(GLOBAL_STATUS_RESET, status);
	pmi_unmask();
	return NMI_HANDLED;
}

int lesson_start(const struct settings *settings)
{
	int err;

	if (settings->batch < 1 || settings->batch > MAX_BATCH || boot_cpu_has(X86_FEATURE_PTI))
		return -EINVAL;
	err = register_nmi_handler(NMI_LOCAL, handle_nmi, 0, "lesson");
	if (err)
		return err;
	taken.interrupts = taken.records = 0;
	found_ds_area = msr_read(DS_AREA);
	pmi_unmask();

	ds.base = ds.index = buffer;
	ds.maximum = buffer + ARRAY_SIZE(buffer);
	ds.threshold = buffer + settings->batch;
	ds.fixed_reload[0] = -(u64)settings->period & COUNTER_MASK;
	msr_write(DS_AREA, (unsigned long)&ds);
	msr_write(FIXED_CTR0, ds.fixed_reload[0]);
	msr_write(FIXED_CTR_CTRL, FIXED0_USR);
	msr_write(PEBS_ENABLE, FIXED0_BIT);
	msr_write(GLOBAL_CTRL, FIXED0_BIT);
	return 0;
}

void lesson_stop(void)
{
	msr_write(GLOBAL_CTRL, 0);
	msr_write(FIXED_CTR_CTRL, 0);
	msr_write(PEBS_ENABLE, 0);
	/* A last PMI may be on its way. */
	udelay(100);
	drain();
	msr_write(DS_AREA, found_ds_area);
	unregister_nmi_handler(NMI_LOCAL, "lesson");
}

void lesson_read(struct results *results)
{
	*results = taken;
}
