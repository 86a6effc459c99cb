/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANALYSIS_REGISTERS_LAYOUT_H
#define ANALYSIS_REGISTERS_LAYOUT_H

#include "analysis/registers.h"

/* What one value of a field says, given the whole register too; NULL leaves the general meaning. */
typedef char *field_reader(uint64_t field, uint64_t whole);

/* A layout is an array of these that ends with a NULL name. */
struct field_layout {
	const char *name;
	uint8_t low, width;
	const char *meaning;
	field_reader *read;
	/* A field that each counter has: '#' in the name and the meaning stands for its number. */
	uint8_t count, stride;
};

struct register_family {
	const char *name; /* '#' stands for the number, if there are several */
	const char *alias;
	uint32_t address;
	uint8_t count, stride;
	const struct field_layout *fields;
	const char *purpose;
};

/* Ends with a NULL name. */
extern const struct register_family register_families[];

field_reader read_event, read_count, read_narrow_count, read_metric, read_lbr_format,
	read_pebs_format, read_lbr_entries, read_lbr_cycles, read_branch_type, read_frontend_event,
	read_delivery_mode;

#endif
