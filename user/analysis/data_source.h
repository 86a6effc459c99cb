/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANALYSIS_DATA_SOURCE_H
#define ANALYSIS_DATA_SOURCE_H

#include <stdbool.h>
#include <stdint.h>

/* Whether a union perf_mem_data_src describes a memory access at all. */
bool data_source_is_access(uint64_t source);
/* Interned: "L2 hit", "local DRAM", "store, L1 miss", "L3 hit, modified elsewhere, locked". */
const char *data_source_name(uint64_t source);

#endif
