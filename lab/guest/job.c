// SPDX-License-Identifier: GPL-2.0
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/reboot.h>
#include <termios.h>
#include <unistd.h>

#include "guest.h"

void die(const char *format, ...)
{
	const char *reason = strerror(errno);
	va_list args;

	va_start(args, format);
	fputs(GUEST_FAILURE, stderr);
	vfprintf(stderr, format, args);
	fprintf(stderr, ": %s\n", reason);
	va_end(args);
	tcdrain(STDERR_FILENO);
	reboot(RB_POWER_OFF);
	_exit(EXIT_FAILURE);
}

/* The result lasts until the machine stops. */
char *text(const char *format, ...)
{
	va_list args;
	char *result;

	va_start(args, format);
	if (vasprintf(&result, format, args) < 0)
		die("cannot allocate");
	va_end(args);
	return result;
}

char **job_list(const char *file)
{
	FILE *in = fopen(file, "re");
	char **list = NULL;
	size_t count = 0;

	if (!in)
		die("cannot read %s", file);
	for (;; count++) {
		size_t size = 0;

		list = reallocarray(list, count + 1, sizeof(*list));
		if (!list)
			die("cannot allocate");
		list[count] = NULL;
		if (getdelim(&list[count], &size, '\0', in) < 0)
			break;
	}
	list[count] = NULL;
	fclose(in);
	return list;
}

bool job_flag(const char *flag)
{
	static char **flags;

	if (!flags)
		flags = job_list(JOB_FLAGS);
	for (char **given = flags; *given; given++)
		if (!strcmp(*given, flag))
			return true;
	return false;
}
