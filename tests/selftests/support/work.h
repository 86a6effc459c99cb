/* SPDX-License-Identifier: GPL-2.0 */
/* Loops whose instructions and branches are known. */
#ifndef SUPPORT_WORK_H
#define SUPPORT_WORK_H

#include <stdbool.h>
#include <stdint.h>

#define SPIN_INSTRUCTIONS 100			/* a trip, one of them a branch */
#define SPIN_R9		  0x0123456789abcdefULL /* also the low half of XMM7 */

#define HOP_BRANCHES   3  /* taken, a trip */
#define HOP_SLOW_CHAIN 60 /* dependent multiplications in its second block */

void spin(uint64_t trips);
extern const char spin_loop[], spin_end[];

/* Loads *@address once a trip. */
void load(uint64_t trips, const volatile void *address);
extern const char load_loop[];

/* Goes round from hop_from[i] to hop_to[i], in order. The second is a copy. */
void hop(uint64_t trips);
void hop_elsewhere(uint64_t trips);
extern const uint64_t hop_from[HOP_BRANCHES], hop_to[HOP_BRANCHES];
extern const uint64_t hop_elsewhere_from[HOP_BRANCHES], hop_elsewhere_to[HOP_BRANCHES];

static inline bool in_spin(uint64_t ip)
{
	return ip >= (uintptr_t)spin_loop && ip < (uintptr_t)spin_end;
}

#endif
