// SPDX-License-Identifier: GPL-2.0
#include "record/dummy.h"

#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "record/procfs.h"

/* With its first page, a buffer stays within what any user may lock for each CPU. */
#define PAGE_SIZE   4096
#define BUFFER_SIZE (128 * PAGE_SIZE)

struct dummy {
	GArray *fds;
	GPtrArray *buffers; /* one for each CPU */
};

static int open_event(const struct sideband_target *target, pid_t thread, int cpu)
{
	struct perf_event_attr attr = {
		.type = PERF_TYPE_SOFTWARE,
		.size = sizeof(attr),
		.config = PERF_COUNT_SW_DUMMY,
		.sample_type = WRITER_ID_FIELDS,
		.sample_id_all = true,
		.disabled = target->on_exec,
		.enable_on_exec = target->on_exec,
		.inherit = thread > 0,
		.exclude_kernel = true,
		.mmap = true,
		.mmap2 = true,
		.build_id = true,
		.comm = true,
		.comm_exec = true,
		.task = true,
		.use_clockid = true,
		.clockid = CLOCK_MONOTONIC_RAW,
	};

	return syscall(SYS_perf_event_open, &attr, thread, cpu, -1, PERF_FLAG_FD_CLOEXEC);
}

static bool map_buffer(struct dummy *dummy, int fd)
{
	void *buffer =
		mmap(NULL, PAGE_SIZE + BUFFER_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	if (buffer != MAP_FAILED)
		g_ptr_array_add(dummy->buffers, buffer);
	return buffer != MAP_FAILED;
}

/* The events of all threads share the buffer of the first. */
static bool open_on_cpu(struct dummy *dummy, const struct sideband_target *target,
			const GArray *threads, int cpu)
{
	int first = -1;

	for (unsigned int i = 0; i < threads->len; i++) {
		int fd = open_event(target, g_array_index(threads, pid_t, i), cpu);

		if (fd < 0 && (errno == ESRCH || errno == ENODEV))
			continue;
		if (fd < 0)
			return false;
		g_array_append_val(dummy->fds, fd);
		if (first < 0 ? !map_buffer(dummy, fd) :
				ioctl(fd, PERF_EVENT_IOC_SET_OUTPUT, first))
			return false;
		first = first < 0 ? fd : first;
	}
	return true;
}

/* It takes a descriptor for each thread on each CPU. */
static void allow_many_files(void)
{
	struct rlimit limit;

	getrlimit(RLIMIT_NOFILE, &limit);
	limit.rlim_cur = limit.rlim_max;
	setrlimit(RLIMIT_NOFILE, &limit);
}

static GArray *threads_of(const struct sideband_target *target)
{
	static const pid_t everything = -1;
	GArray *threads;

	if (target->pid && !target->on_exec) {
		allow_many_files();
		return procfs_threads(target->pid);
	}
	threads = g_array_new(false, false, sizeof(pid_t));
	return g_array_append_vals(threads, target->pid ? &target->pid : &everything, 1);
}

struct dummy *dummy_open(const struct sideband_target *target, GError **error)
{
	g_autoptr(GArray) threads = threads_of(target);
	struct dummy *dummy = g_new(struct dummy, 1);
	const int nr_cpus = sysconf(_SC_NPROCESSORS_CONF);

	dummy->fds = g_array_new(false, false, sizeof(int));
	dummy->buffers = g_ptr_array_new();
	for (int cpu = 0; cpu < nr_cpus; cpu++) {
		if (!open_on_cpu(dummy, target, threads, cpu)) {
			record_fail_errno(error, "cannot open a software perf event");
			dummy_close(dummy);
			return NULL;
		}
	}
	return dummy;
}

void dummy_close(struct dummy *dummy)
{
	for (unsigned int i = 0; i < dummy->buffers->len; i++)
		munmap(dummy->buffers->pdata[i], PAGE_SIZE + BUFFER_SIZE);
	for (unsigned int i = 0; i < dummy->fds->len; i++)
		close(g_array_index(dummy->fds, int, i));
	g_ptr_array_unref(dummy->buffers);
	g_array_unref(dummy->fds);
	g_free(dummy);
}

static void drain_buffer(struct perf_event_mmap_page *control, dummy_visitor *visit, void *context)
{
	const uint64_t head = __atomic_load_n(&control->data_head, __ATOMIC_ACQUIRE);
	const char *data = (const char *)control + PAGE_SIZE;
	uint64_t tail = control->data_tail;

	while (tail != head) {
		const size_t offset = tail % BUFFER_SIZE, room = BUFFER_SIZE - offset;
		const struct perf_event_header *record = (const void *)(data + offset);
		char *joined = NULL;

		if (record->size > room) {
			joined = g_malloc(record->size);
			memcpy(mempcpy(joined, record, room), data, record->size - room);
		}
		visit(joined ? (const void *)joined : record, context);
		g_free(joined);
		tail += record->size;
	}
	__atomic_store_n(&control->data_tail, tail, __ATOMIC_RELEASE);
}

void dummy_drain(struct dummy *dummy, dummy_visitor *visit, void *context)
{
	for (unsigned int i = 0; i < dummy->buffers->len; i++)
		drain_buffer(dummy->buffers->pdata[i], visit, context);
}
