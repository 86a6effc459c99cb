/* SPDX-License-Identifier: MIT */
#ifndef GRADING_H
#define GRADING_H

#include <stdbool.h>
#include <stdint.h>

#include "lesson.h"

/* Prints a line of TAP, with the figures if @actual is not from @low to @high. */
void expect(const char *what, double actual, double low, double high);
void expect_true(const char *what, bool holds);
/* The exit status. */
int verdict(void);

/* A file that was built beside this program. */
const char *sibling(const char *name);

/* The first start loads the lesson's driver, and the verdict unloads it. */
int driver_start(const struct settings *settings);
void driver_stop(void);
void driver_read(struct results *results);

/* Each trip is 100 instructions, of which 10 are loads. */
#define LOOP_INSTRUCTIONS 100
#define LOOP_LOADS	  10
void known_loop(uint64_t trips);
bool in_known_loop(uint64_t address);

#endif
