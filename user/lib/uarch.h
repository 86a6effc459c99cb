/* SPDX-License-Identifier: MIT */
/* What no CPUID leaf tells about a generation of cores. Event codes are umask << 8 | event. */
#ifndef LIB_UARCH_H
#define LIB_UARCH_H

#include <pmuscope/machine.h>
#include <pmuscope/sample.h>

#define ANY_UMASK (-1)

/* Events @first to @last count only on @counters. The first match of a list decides. */
struct constraint {
	uint8_t first, last;
	int16_t umask;
	uint32_t counters;
};

struct named_event {
	const char *name;
	uint64_t config;
	const char *description;
};

struct pmuscope_uarch {
	const char *name;
	/* Names that libpfm4 lacks or gets wrong. They are looked up first. */
	const struct named_event *events;
	const struct constraint *constraints;
	enum pmuscope_source_format source;

	/* Without Extended PEBS: the counters that have PEBS, and the events that can use it. */
	uint32_t pebs_counters;
	const struct constraint *precise_events;
	/* Stands in for core cycles there, which cannot. */
	uint32_t precise_cycles;
	/* Counters on which PEBS records the overflowing event itself, not the next one. */
	uint64_t distribution_counters;
	uint8_t distribution_min_period;
	uint8_t min_period;

	uint16_t taken_branches;
	uint16_t load_latency;
	uint16_t store_sample;
	/* Must count beside load_latency for the data source to be right. */
	uint16_t load_latency_aux;
	uint16_t frontend;
	uint16_t offcore[2];
	/* Instructions and branches have PEBS only under another unit mask. */
	bool precise_umasks;
	/* Load latency and front-end events tolerate no other PEBS event beside them. */
	bool taken_alone;
	/* Events 0xd0 to 0xd3 give a data address. */
	bool data_address;
	bool atom;
};

/* Sets @core's generation and libpfm4 table from the CPUID signature and leaf 0x1a. */
void uarch_identify(struct pmuscope_core *core, unsigned int family, unsigned int model,
		    unsigned int stepping, uint32_t hybrid_id);

const struct constraint *constraint_find(const struct constraint *list, uint64_t config);

extern const struct named_event architectural_events[];
extern const struct named_event haswell_events[], skylake_events[], golden_cove_events[];
extern const struct named_event lion_cove_events[], tremont_events[], gracemont_events[];
extern const struct named_event crestmont_events[], skymont_events[];

#endif
