/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_REGISTERS_H
#define RENDER_REGISTERS_H

#include <stdio.h>

#include "analysis/registers.h"

/* The name, the value and the purpose, then a line for each field that is not 0. */
void register_print(FILE *out, const struct pmu_register *pmu_register, uint64_t value);
void register_print_json(FILE *out, const struct pmu_register *pmu_register, uint64_t value);
void register_print_layout(FILE *out, const struct pmu_register *pmu_register);
void register_print_list(FILE *out);

#endif
