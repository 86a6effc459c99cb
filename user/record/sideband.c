// SPDX-License-Identifier: GPL-2.0
/*
 * perf's dummy event tells of each change as it happens. Debian's default forbids that event to
 * all but root, and then /proc is read again and again for the processes that were sampled.
 */
#include "record/sideband.h"

#include "record/dummy.h"
#include "record/kernel.h"
#include "record/procfs.h"

#define INTERVAL_MS 100

struct sideband {
	struct writer *writer;
	record_note *note;
	struct objects *objects;
	struct procfs *procfs;
	struct dummy *dummy;
	uint64_t lost;

	/* Without the dummy event. */
	pid_t target;
	GHashTable *sampled; /* PIDs, since the last look */
	int interval_ms;
};

struct mmap2_record {
	struct perf_event_header header;
	uint32_t pid, tid;
	uint64_t start, size, offset;
	union {
		struct {
			uint32_t major, minor;
			uint64_t inode, generation;
		};
		struct {
			uint8_t build_id_size, reserved[3], build_id[20];
		};
	};
	uint32_t prot, flags;
	char path[];
};

/* WRITER_ID_FIELDS, which end each record. */
struct record_id {
	uint32_t pid, tid;
	uint64_t time;
	uint32_t cpu, reserved;
	uint64_t event;
};

struct lost_record {
	struct perf_event_header header;
	uint64_t id, count;
};

static void write_existing(struct sideband *sideband, const struct sideband_target *target)
{
	g_autoptr(GArray) processes = target->pid ? NULL : procfs_processes();

	if (target->kernel && !kernel_write_mappings(sideband->writer))
		sideband->note(
			"kernel code will have no names: /proc/kallsyms shows its addresses only to root");
	if (target->pid && !target->on_exec)
		procfs_write_process(sideband->procfs, target->pid);
	for (unsigned int i = 0; processes && i < processes->len; i++)
		procfs_write_process(sideband->procfs, g_array_index(processes, pid_t, i));
}

struct sideband *sideband_new(struct writer *writer, const struct sideband_target *target,
			      record_note *note)
{
	struct sideband *sideband = g_new0(struct sideband, 1);
	g_autoptr(GError) error = NULL;

	sideband->writer = writer;
	sideband->note = note;
	sideband->target = target->pid;
	sideband->interval_ms = 1;
	sideband->sampled = g_hash_table_new(NULL, NULL);
	sideband->objects = objects_new();
	sideband->procfs = procfs_new(writer, sideband->objects);
	/* First, so that nothing falls between the two. */
	sideband->dummy = dummy_open(target, &error);
	if (!sideband->dummy)
		note("%s. Mappings come from /proc instead, which can miss short-lived processes%s",
		     error->message,
		     error->code == EACCES ?
			     "; 'sudo sysctl kernel.perf_event_paranoid=2' allows the event" :
			     "");
	write_existing(sideband, target);
	return sideband;
}

void sideband_free(struct sideband *sideband)
{
	if (sideband->lost)
		sideband->note(
			"%" G_GUINT64_FORMAT
			" records of mappings and forks were lost, so some samples may have no object",
			sideband->lost);
	if (sideband->dummy)
		dummy_close(sideband->dummy);
	procfs_free(sideband->procfs);
	objects_free(sideband->objects);
	g_hash_table_unref(sideband->sampled);
	g_free(sideband);
}

void sideband_saw(struct sideband *sideband, pid_t pid)
{
	if (!sideband->dummy && pid)
		g_hash_table_add(sideband->sampled, GINT_TO_POINTER(pid));
}

static void take_mapping(struct sideband *sideband, const struct mmap2_record *record)
{
	const struct record_id *end = (const void *)((const char *)record + record->header.size);
	struct writer_mapping mapping = {
		.pid = record->pid,
		.tid = record->tid,
		.time = end[-1].time,
		.start = record->start,
		.size = record->size,
		.offset = record->offset,
		.prot = record->prot,
		.flags = record->flags,
		.path = record->path,
	};

	/* The kernel gives the build ID only if that page of the file happens to be in memory. */
	if (record->header.misc & PERF_RECORD_MISC_MMAP_BUILD_ID)
		objects_add(sideband->objects, record->path, record->build_id,
			    record->build_id_size);
	else if (record->inode)
		objects_identify(sideband->objects, &mapping, record->inode);
	if (mapping.build_id_size)
		writer_mapping(sideband->writer, &mapping);
	else
		writer_kernel_record(sideband->writer, &record->header);
}

static void take_record(const struct perf_event_header *record, void *context)
{
	struct sideband *sideband = context;

	if (record->type == PERF_RECORD_LOST)
		sideband->lost += ((const struct lost_record *)record)->count;
	else if (record->type == PERF_RECORD_MMAP2)
		take_mapping(sideband, (const struct mmap2_record *)record);
	else
		writer_kernel_record(sideband->writer, record);
}

/* A program maps most of its code at its start, so the first looks come quickly. */
static int look_in_procfs(struct sideband *sideband)
{
	GHashTableIter iter;
	void *pid;

	sideband_saw(sideband, sideband->target);
	for (g_hash_table_iter_init(&iter, sideband->sampled);
	     g_hash_table_iter_next(&iter, &pid, NULL);)
		procfs_write_process(sideband->procfs, GPOINTER_TO_INT(pid));
	g_hash_table_remove_all(sideband->sampled);
	sideband->interval_ms = MIN(2 * sideband->interval_ms, INTERVAL_MS);
	return sideband->interval_ms;
}

int sideband_drain(struct sideband *sideband)
{
	if (!sideband->dummy)
		return look_in_procfs(sideband);
	dummy_drain(sideband->dummy, take_record, sideband);
	return INTERVAL_MS;
}

void sideband_list_objects(const struct sideband *sideband, objects_visitor *visit)
{
	objects_list(sideband->objects, visit);
}
