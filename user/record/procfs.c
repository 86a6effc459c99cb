// SPDX-License-Identifier: GPL-2.0
#include "record/procfs.h"

#include <sys/mman.h>

#include "record/host.h"

struct procfs {
	struct writer *writer;
	struct objects *objects;
	GHashTable *written; /* a set of lines */
};

static GArray *numbers_in(const char *path)
{
	GArray *numbers = g_array_new(false, false, sizeof(pid_t));
	g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
	const char *name;

	while (directory && (name = g_dir_read_name(directory))) {
		pid_t number = strtol(name, NULL, 10);

		if (number > 0)
			g_array_append_val(numbers, number);
	}
	return numbers;
}

GArray *procfs_processes(void)
{
	return numbers_in("/proc");
}

GArray *procfs_threads(pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/task", pid);

	return numbers_in(path);
}

struct procfs *procfs_new(struct writer *writer, struct objects *objects)
{
	const struct procfs procfs = {
		.writer = writer,
		.objects = objects,
		.written = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
	};

	return g_memdup2(&procfs, sizeof(procfs));
}

void procfs_free(struct procfs *procfs)
{
	g_hash_table_unref(procfs->written);
	g_free(procfs);
}

static bool is_new(struct procfs *procfs, pid_t id, const char *fact)
{
	return g_hash_table_add(procfs->written, g_strdup_printf("%d %s", id, fact));
}

/* "7f21c000-7f21d000 r-xp 00026000 fe:01 1234   /usr/lib/libc.so.6" */
static void write_mapping(struct procfs *procfs, pid_t pid, const char *line)
{
	enum {
		RANGE,
		ACCESS,
		OFFSET,
		DEVICE,
		INODE,
		PATH,
		NR_FIELDS
	};
	g_auto(GStrv) fields = g_strsplit(line, " ", NR_FIELDS);
	struct writer_mapping mapping = { .pid = pid, .tid = pid };
	char *end;

	if (g_strv_length(fields) != NR_FIELDS || !strchr(fields[ACCESS], 'x') ||
	    !is_new(procfs, pid, line))
		return;
	mapping.start = strtoull(fields[RANGE], &end, 16);
	mapping.size = strtoull(end + 1, NULL, 16) - mapping.start;
	if (is_kernel_address(mapping.start)) /* [vsyscall] */
		return;
	mapping.prot = PROT_EXEC | (strchr(fields[ACCESS], 'r') ? PROT_READ : 0) |
		       (strchr(fields[ACCESS], 'w') ? PROT_WRITE : 0);
	mapping.flags = strchr(fields[ACCESS], 's') ? MAP_SHARED : MAP_PRIVATE;
	mapping.offset = strtoull(fields[OFFSET], NULL, 16);
	mapping.path = g_strchug(fields[PATH]);
	if (*mapping.path == '/')
		objects_identify(procfs->objects, &mapping, strtoull(fields[INODE], NULL, 10));
	else if (!*mapping.path)
		mapping.path = "//anon";
	writer_mapping(procfs->writer, &mapping);
}

static void write_names(struct procfs *procfs, pid_t pid)
{
	g_autoptr(GArray) threads = procfs_threads(pid);

	for (unsigned int i = 0; i < threads->len; i++) {
		const pid_t tid = g_array_index(threads, pid_t, i);
		g_autofree char *path = g_strdup_printf("/proc/%d/task/%d/comm", pid, tid);
		g_autofree char *name = host_read(path);

		if (name && is_new(procfs, tid, name))
			writer_comm(procfs->writer, pid, tid, 0, name);
	}
}

void procfs_write_process(struct procfs *procfs, pid_t pid)
{
	g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
	g_autofree char *maps = NULL;

	write_names(procfs, pid);
	if (!g_file_get_contents(path, &maps, NULL, NULL))
		return;
	for (char *rest = maps; rest;)
		write_mapping(procfs, pid, strsep(&rest, "\n"));
}
