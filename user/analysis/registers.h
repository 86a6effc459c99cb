/* SPDX-License-Identifier: GPL-2.0 */
/* The PMU's registers by name and address, and what each bit of a value says. */
#ifndef ANALYSIS_REGISTERS_H
#define ANALYSIS_REGISTERS_H

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

struct register_family;

struct pmu_register {
	char name[40];
	uint32_t address;
	const char *purpose;
	const struct register_family *family;
};

struct register_field {
	char name[24]; /* "reserved" for set bits that no field has */
	unsigned int low, high;
	uint64_t value;
	char meaning[160];
};

bool register_at(uint32_t address, struct pmu_register *found);
/* In any case, with or without IA32_ or MSR_, and by Linux's names too. */
bool register_named(const char *name, struct pmu_register *found);
/* The first register of the @index-th kind; returns how many of that kind there are, or 0. */
unsigned int register_listed(size_t index, struct pmu_register *found);

/* These give struct register_fields, lowest first: all of them, or those that @value uses. */
GArray *register_layout(const struct pmu_register *pmu_register);
GArray *register_fields(const struct pmu_register *pmu_register, uint64_t value);

/* On one line: "EVENT=0xc4 UMASK=0x20 USR EN". Free with g_free(). */
char *register_summary(const struct pmu_register *pmu_register, uint64_t value);

#endif
