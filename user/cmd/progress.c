// SPDX-License-Identifier: GPL-2.0
#include "cmd/progress.h"

#include <glib.h>
#include <unistd.h>

#include "render/escape.h"
#include "render/text.h"

#define DELAY_US    300000
#define INTERVAL_US 100000
#define BAR_WIDTH   30
#define CLEAR_LINE  "\r\033[K"

void progress_show(const char *label, double done)
{
	static int64_t next_time;
	static bool shown;
	int64_t now = g_get_monotonic_time();
	g_autofree char *name = NULL, *safe = NULL;

	if (!next_time)
		next_time = now + DELAY_US;
	if (done >= 1 && shown) {
		fputs(CLEAR_LINE, stderr);
		shown = false;
	}
	if (done >= 1 || now < next_time)
		return;
	next_time = now + INTERVAL_US;
	if (!isatty(STDERR_FILENO))
		return;
	name = g_path_get_basename(label);
	safe = escape_terminal(name);
	fprintf(stderr, CLEAR_LINE "%3.0f%% [", 100 * done);
	print_bar(stderr, done, BAR_WIDTH, true);
	fprintf(stderr, "] %.40s", safe);
	shown = true;
}
