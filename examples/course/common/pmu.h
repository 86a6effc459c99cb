/* SPDX-License-Identifier: MIT */
#ifndef PMU_H
#define PMU_H

/* Names for the registers and bits that the lessons use. `pmuscope decode` explains any value. */
#include <linux/bits.h>
#include <asm/apic.h>
#include <asm/msr.h>

#define PERFCTR(n)    (0xc1 + (n))
#define PERFEVTSEL(n) (0x186 + (n))
#define SELECT_USR    BIT_ULL(16)
#define SELECT_INT    BIT_ULL(20)
#define SELECT_EN     BIT_ULL(22)

/* Not on the P6. */
#define FULL_WIDTH_PERFCTR(n) (0x4c1 + (n))
#define COUNTER_MASK	      GENMASK_ULL(47, 0)
#define FIXED_CTR0	      0x309
#define FIXED_CTR_CTRL	      0x38d
#define FIXED0_USR	      BIT_ULL(1)
#define GLOBAL_STATUS	      0x38e
#define GLOBAL_CTRL	      0x38f
#define GLOBAL_STATUS_RESET   0x390
#define PEBS_ENABLE	      0x3f1
#define DS_AREA		      0x600

/* In GLOBAL_CTRL, GLOBAL_STATUS and PEBS_ENABLE. */
#define COUNTER_BIT(n)	 BIT_ULL(n)
#define FIXED0_BIT	 BIT_ULL(32)
#define STATUS_THRESHOLD BIT_ULL(62)

static inline u64 msr_read(u32 msr)
{
	return native_read_msr(msr);
}

static inline void msr_write(u32 msr, u64 value)
{
	native_write_msr(msr, (u32)value, value >> 32);
}

/* Makes the next PMI an NMI. Delivering it masks the entry again. */
static inline void pmi_unmask(void)
{
	apic->write(APIC_LVTPC, APIC_DM_NMI);
}

#endif
