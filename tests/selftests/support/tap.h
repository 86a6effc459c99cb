/* SPDX-License-Identifier: GPL-2.0 */
/* Results in TAP, as kselftest prints them. */
#ifndef SUPPORT_TAP_H
#define SUPPORT_TAP_H

#include <stdbool.h>
#include <stdint.h>

#define PRINTF(n)	  __attribute__((format(printf, n, (n) + 1)))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

bool check(bool passed, const char *name, ...) PRINTF(2);
bool check_equal(int64_t actual, int64_t expected, const char *name, ...) PRINTF(3);
bool check_range(int64_t actual, int64_t low, int64_t high, const char *name, ...) PRINTF(4);
void skip(const char *name, const char *reason);
void note(const char *format, ...) PRINTF(1);

/* For what a test needs in order to go on: ends the program as failed unless @worked. */
#define require(worked, what) ((worked) ? (void)0 : give_up(what))
_Noreturn void give_up(const char *what);

_Noreturn void finish(void);
_Noreturn void skip_all(const char *reason);

#endif
