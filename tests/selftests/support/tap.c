// SPDX-License-Identifier: GPL-2.0
#include "tap.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int checks, failures;

/* Flushed line by line, so that a fork repeats nothing and a crash hides nothing. */
#define END_LINE(format)                \
	do {                            \
		va_list args;           \
		va_start(args, format); \
		vprintf(format, args);  \
		va_end(args);           \
		putchar('\n');          \
		fflush(stdout);         \
	} while (0)

static void begin_result(bool passed)
{
	failures += !passed;
	printf("%s %d - ", passed ? "ok" : "not ok", ++checks);
}

void note(const char *format, ...)
{
	fputs("# ", stdout);
	END_LINE(format);
}

bool check(bool passed, const char *name, ...)
{
	begin_result(passed);
	END_LINE(name);
	return passed;
}

bool check_equal(int64_t actual, int64_t expected, const char *name, ...)
{
	begin_result(actual == expected);
	END_LINE(name);
	if (actual != expected)
		note("expected %" PRId64 ", actual %" PRId64, expected, actual);
	return actual == expected;
}

bool check_range(int64_t actual, int64_t low, int64_t high, const char *name, ...)
{
	bool passed = actual >= low && actual <= high;

	begin_result(passed);
	END_LINE(name);
	if (!passed)
		note("expected %" PRId64 " to %" PRId64 ", actual %" PRId64, low, high, actual);
	return passed;
}

void skip(const char *name, const char *reason)
{
	check(true, "%s # SKIP %s", name, reason);
}

void give_up(const char *what)
{
	check(false, "%s (%s)", what, strerror(errno));
	finish();
}

void finish(void)
{
	printf("1..%d\n", checks);
	exit(failures ? EXIT_FAILURE : EXIT_SUCCESS);
}

void skip_all(const char *reason)
{
	skip(program_invocation_short_name, reason);
	finish();
}
