/* SPDX-License-Identifier: GPL-2.0 */
/* What the module says of this machine, and where a test runs. */
#ifndef SUPPORT_MACHINE_H
#define SUPPORT_MACHINE_H

#include <stdbool.h>
#include <stdint.h>

#include "uapi/pmuscope.h"

#define EVENT_CYCLES	   0x003c
#define EVENT_INSTRUCTIONS 0x00c0
#define EVENT_BRANCHES	   0x00c4
#define SELECT_USER	   (1ULL << 16)
#define SELECT_KERNEL	   (1ULL << 17)

#define cap(name) capability(home_cpu, PMUSCOPE_CAP_A_##name)
#define has(name) (!!(cap(FEATURES) & PMUSCOPE_HAS_##name))

/* The CPU that the test was last pinned to. */
extern int home_cpu;

uint64_t capability(int cpu, enum pmuscope_cap_attr which);
void pin(int cpu);
/* The next CPU after @cpu that the test could use when it began, or -1. */
int next_cpu(int cpu);
/* Pins to each in turn that is of a core type not seen before. False after the last. */
bool next_core_type(void);

/* Pins the test, and skips it if there is no PMU. */
void need_pmu(void);
/* Counters that exist on the home CPU and that firmware has left free. */
uint64_t free_counters(void);
/* The @nth free general-purpose counter. */
unsigned int free_counter(unsigned int nth);

#endif
