// SPDX-License-Identifier: GPL-2.0
/* The ring: waking, filling up, and what a reader can and cannot write. */
#include <errno.h>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include "support/reader.h"
#include "support/session.h"
#include "support/work.h"

#define PERIOD	5003
#define SAMPLES 300 /* with registers, more than the two smallest chunks hold */
#define TRIPS	((uint64_t)SAMPLES * PERIOD / SPIN_INSTRUCTIONS)

static int start_small(enum pmuscope_mode mode)
{
	struct request request = sampling_self(mode, EVENT_INSTRUCTIONS, PERIOD);

	request.sets[0].groups = PMUSCOPE_GROUP_GPR;
	request.chunk_size = PMUSCOPE_MIN_CHUNK_SIZE;
	request.chunks = 2;
	request.max_pmi_rate = 1000000;
	return start_session(&request);
}

static int poll_now(int fd)
{
	struct pollfd watched = { .fd = fd, .events = POLLIN };

	return poll(&watched, 1, 0) > 0 ? watched.revents : 0;
}

static void count_sound(const struct record *record, void *sound)
{
	*(uint64_t *)sound += in_spin(record->ip);
}

static void test_stalled_reader(enum pmuscope_mode mode)
{
	const char *name = mode_names[mode];
	int fd = start_small(mode);
	struct ring ring = map_ring(fd, home_cpu);
	uint64_t before, sound = 0, lost;
	struct reading reading;

	check_equal(poll_now(fd), 0, "%s: an empty ring is not ready", name);
	spin(TRIPS);
	must(fd, PMUSCOPE_CMD_PAUSE);
	check_equal(poll_now(fd), POLLIN, "%s: a full one is", name);
	drain(&ring, count_sound, &sound);
	before = ring.records;
	check_range(sound, before - 5, before, "%s: nothing unread was overwritten", name);
	check_equal(poll_now(fd), 0, "%s: reading ends the readiness", name);

	must(fd, PMUSCOPE_CMD_RESUME);
	spin(TRIPS);
	must(fd, PMUSCOPE_CMD_STOP);
	drain(&ring, NULL, NULL);
	reading = read_session(fd);
	lost = reading.stats.losses[PMUSCOPE_LOSS_RING_FULL];
	check(ring.records > before && lost > 0, "%s: records flow again after a loss", name);
	check_range(ring.records + lost, 2 * SAMPLES - 8, 2 * SAMPLES + 8,
		    "%s: delivered and lost add up", name);
	check_equal(ring.losses[PMUSCOPE_LOSS_RING_FULL], lost, "%s: the stream reports the loss",
		    name);
	check_equal(poll_now(fd), POLLHUP, "%s: the end is a hang-up", name);
	unmap_ring(&ring);
	close(fd);
}

static void test_wild_tail(void)
{
	static const uint64_t tails[] = { UINT64_MAX, 1ULL << 63, 1ULL << 32, 1000 };
	int fd = start_small(PMUSCOPE_MODE_PMI);
	struct ring ring = map_ring(fd, home_cpu);

	for (size_t i = 0; i < ARRAY_SIZE(tails); i++) {
		ring.tail->tail = tails[i];
		spin(TRIPS / 2);
	}
	must(fd, PMUSCOPE_CMD_STOP);
	drain(&ring, NULL, NULL);
	check_equal(ring.records, 2 * (PMUSCOPE_MIN_CHUNK_SIZE / 176),
		    "a tail past the head frees nothing");
	unmap_ring(&ring);
	close(fd);
}

static int mapping_error(int fd, uint64_t offset, size_t size, int protection, int flags)
{
	return mmap(NULL, size, protection, flags, fd, offset) == MAP_FAILED ? errno : 0;
}

static void test_mappings(void)
{
	uint64_t data = PMUSCOPE_MMAP_RING(home_cpu), tail = PMUSCOPE_MMAP_TAIL(home_cpu);
	size_t page = getpagesize();
	int fd = open_device();
	struct ring ring;

	check_equal(mapping_error(fd, data, page, PROT_READ, MAP_SHARED), ENXIO,
		    "no ring before a configuration");
	close(fd);
	fd = start_small(PMUSCOPE_MODE_PMI);
	ring = map_ring(fd, home_cpu);
	check_equal(mapping_error(fd, data, page, PROT_WRITE, MAP_SHARED), EACCES,
		    "the records cannot be mapped writable");
	check(mprotect((void *)ring.header, page, PROT_READ | PROT_WRITE), "nor made so later");
	check_equal(mapping_error(fd, data, ring.header->size + page, PROT_READ, MAP_SHARED),
		    EINVAL, "nothing past the ring is mapped");
	check_equal(mapping_error(fd, tail, 2 * page, PROT_READ, MAP_SHARED), EINVAL,
		    "nor past the tail");
	check_equal(mapping_error(fd, PMUSCOPE_MMAP_RDPMC, page, PROT_READ, MAP_SHARED), EPERM,
		    "RDPMC is not on offer");

	spin(TRIPS / 10);
	close(fd);
	fd = start_small(PMUSCOPE_MODE_PMI);
	close(fd);
	drain(&ring, NULL, NULL);
	check_range(ring.records, SAMPLES / 10 - 1, SAMPLES / 10 + 5,
		    "a mapping outlives its file, and holds neither more nor the PMU");
	unmap_ring(&ring);
}

int main(void)
{
	need_pmu();
	test_stalled_reader(PMUSCOPE_MODE_PMI);
	if (cap(NO_PEBS) || (cap(PEBS_FORMAT) >= 4 && !has(ADAPTIVE_PEBS)))
		skip("PEBS in a small ring", "no PEBS with registers");
	else
		test_stalled_reader(PMUSCOPE_MODE_PEBS);
	test_wild_tail();
	test_mappings();
	finish();
}
