/* SPDX-License-Identifier: GPL-2.0 */
/* What the model needs to know of a run of instructions that QEMU has translated. */
#pragma once

#include "qemu.h"
#include "signals.h"

#define NO_VECTOR (-1)

struct insn {
	u16 offset;
	bool loads : 1, stores : 1, locked : 1, divides : 1;
	bool streams : 1; /* a string or state-saving instruction: it fills caches but never stalls */
};

/* QEMU runs one block at every address that maps its page, so a block holds only offsets. */
struct block {
	u16 length, size, last; /* in instructions, in bytes; the last one's offset */
	u16 loads, stores, locked, divides;
	u8 ring;
	u8 branch;	/* what ends it; TAKEN stands for any conditional branch */
	int16_t vector; /* if it opens an interrupt handler */
	bool halts;
	u32 site; /* names the branch to the predictor */
	u32 most_cycles;
	int32_t target; /* of a direct branch */
	struct insn insns[];
};

struct block *block_decode(const struct qemu_tb *tb);
