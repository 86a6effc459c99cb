/* SPDX-License-Identifier: MIT */
#ifndef INTERFACE_H
#define INTERFACE_H

#include <stdbool.h>
#include <stdint.h>

bool has_tsc(void);
uint64_t read_tsc(void);
/* Not before earlier instructions have finished, nor after later ones have begun. */
uint64_t read_tsc_fenced(void);
/* Sets CR4.TSD while this thread runs. */
void forbid_rdtsc(void);

double seconds_to_wrap(unsigned int bits, double hertz);
/* Between two readings of a counter of @bits bits, up to 64, that wrapped at most once. */
uint64_t ticks_between(uint64_t before, uint64_t after, unsigned int bits);

#endif
