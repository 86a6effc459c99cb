// SPDX-License-Identifier: GPL-2.0
#include "record/output.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "record/claim.h"

bool output_open(struct output *output, const char *path, GError **error)
{
	struct stat earlier = { .st_mode = S_IFREG };

	stat(path, &earlier);
	if (!strcmp(path, "-") || S_ISFIFO(earlier.st_mode) || S_ISSOCK(earlier.st_mode)) {
		g_set_error(error, RECORD_ERROR, ESPIPE, "a capture goes into a file, not a pipe");
		return false;
	}
	/* A symbolic link stays, and what it points to is replaced. */
	output->path = realpath(path, NULL) ?: g_strdup(path);
	if (S_ISREG(earlier.st_mode)) {
		output->draft = g_strconcat(output->path, ".XXXXXX", NULL);
		output->fd = g_mkstemp_full(output->draft, O_RDWR | O_CLOEXEC, 0600);
	} else {
		output->fd = open(path, O_WRONLY | O_CLOEXEC);
	}
	return output->fd >= 0 || record_fail_errno(error, "cannot write %s", path);
}

bool output_commit(struct output *output, GError **error)
{
	g_autofree char *old = g_strconcat(output->path, ".old", NULL);
	struct stat earlier;

	if (!output->draft)
		return true;
	if (!stat(output->path, &earlier) && earlier.st_size && rename(output->path, old))
		return record_fail_errno(error, "cannot keep the earlier capture as %s", old);
	if (rename(output->draft, output->path))
		return record_fail_errno(error, "cannot write %s", output->path);
	g_clear_pointer(&output->draft, g_free);
	return true;
}

void output_close(struct output *output)
{
	if (output->fd >= 0) {
		if (output->draft)
			unlink(output->draft);
		close(output->fd);
	}
	g_free(output->draft);
	g_free(output->path);
}
