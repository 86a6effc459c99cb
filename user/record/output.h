/* SPDX-License-Identifier: GPL-2.0 */
/* A capture's file, which takes its name only once the recording has started. */
#ifndef RECORD_OUTPUT_H
#define RECORD_OUTPUT_H

#include <glib.h>
#include <stdbool.h>

struct output {
	int fd;
	char *path;
	char *draft; /* the name until then */
};

bool output_open(struct output *output, const char *path, GError **error);

/* An earlier file becomes PATH.old. */
bool output_commit(struct output *output, GError **error);

/* Removes a file that was not committed. */
void output_close(struct output *output);

#endif
