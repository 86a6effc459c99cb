/* SPDX-License-Identifier: GPL-2.0 */
#ifndef TESTS_FUZZ_EXERCISE_COUNTS_H
#define TESTS_FUZZ_EXERCISE_COUNTS_H

#include <stddef.h>
#include <stdint.h>

/* Reads the bytes as a counter dump and, if that works, renders the result. */
void exercise_counts(const uint8_t *data, size_t size);

#endif
