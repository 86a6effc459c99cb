// SPDX-License-Identifier: GPL-2.0
/* The life of a session, and requests that must be refused before they reach a register. */
#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "support/session.h"

static void check_refused(const struct request *request, int error, const char *name)
{
	int err = attempt(request);

	if (!check(err == -error && *refusal, "refused with a reason: %s", name))
		note("%s: %s", strerror(-err), refusal);
}

#define REFUSED(error, name, change)                         \
	do {                                                 \
		struct request request = sound;              \
		struct set *set = &request.sets[0];          \
		struct counter *counter = &set->counters[0]; \
		(void)counter;                               \
		change;                                      \
		check_refused(&request, error, name);        \
	} while (0)

static void test_refusals(void)
{
	const struct request sound = sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, 100003);

	check_equal(attempt(&sound), 0, "the request that the next ones spoil is sound");
	REFUSED(EOPNOTSUPP, "a missing counter", counter->index = 31);
	REFUSED(ERANGE, "a counter past the last bit", counter->index = 64);
	REFUSED(EINVAL, "a counter named twice",
		(set->counters[1] = *counter, set->nr_counters = 2));
	REFUSED(EINVAL, "the pin-control bit", counter->select |= 1ULL << 19);
	REFUSED(EINVAL, "a reserved bit", counter->select |= 1ULL << 63);
	REFUSED(EINVAL, "neither user nor kernel mode", counter->select = EVENT_INSTRUCTIONS);
	REFUSED(EINVAL, "an event code on a fixed counter", counter->index = PMUSCOPE_FIXED(0));
	REFUSED(EINVAL, "a period of 1", counter->period = 1);
	REFUSED(EINVAL, "a period of 2^31", counter->period = 1U << 31);
	REFUSED(EINVAL, "dither as large as the period", counter->dither = counter->period);
	REFUSED(EINVAL, "memory records without PEBS", set->groups = PMUSCOPE_GROUP_MEMORY);
	REFUSED(EINVAL, "an unknown group", set->groups = 1 << 4);
	REFUSED(ERANGE, "an unknown mode", set->mode = 3);
	REFUSED(cap(OFFCORE_0_BITS) ? EINVAL : EOPNOTSUPP, "reserved off-core bits",
		(counter->extra = PMUSCOPE_EXTRA_OFFCORE_0, counter->extra_value = UINT64_MAX));
	REFUSED(EINVAL, "a chunk that is not whole pages", request.chunk_size = 10000);
	REFUSED(EINVAL, "a ring past the limit", request.chunks = 1U << 31);
	REFUSED(ESRCH, "no such process", request.pid = INT32_MAX);
	if (cap(NO_PEBS))
		REFUSED(EOPNOTSUPP, "PEBS where there is none", set->mode = PMUSCOPE_MODE_PEBS);
}

static void test_states(void)
{
	static const enum pmuscope_state expected[] = { PMUSCOPE_STATE_READY,
							PMUSCOPE_STATE_RUNNING,
							PMUSCOPE_STATE_PAUSED,
							PMUSCOPE_STATE_ENDED };
	struct request request = counting_self(EVENT_INSTRUCTIONS);
	int news = subscribe(), fd = open_device();
	struct message message;
	size_t heard = 0;

	check_equal(order(fd, PMUSCOPE_CMD_START), -EINVAL, "no start before a configuration");
	check_equal(order(news, PMUSCOPE_CMD_START), -EBADF, "no session on another kind of file");
	check_equal(submit(fd, PMUSCOPE_CMD_CONFIGURE, &request), 0, "a configuration");
	check_equal(submit(fd, PMUSCOPE_CMD_CONFIGURE, &request), -EINVAL, "but only one");
	check_equal(attempt(&request), -EBUSY, "a second session finds the PMU taken");
	must(fd, PMUSCOPE_CMD_START);
	request.sets[0].counters[0].select ^= SELECT_KERNEL;
	check_equal(submit(fd, PMUSCOPE_CMD_RETUNE, &request), -EINVAL,
		    "retuning changes no event");
	must(fd, PMUSCOPE_CMD_PAUSE);
	must(fd, PMUSCOPE_CMD_STOP);
	check_equal(order(fd, PMUSCOPE_CMD_RESUME), -EINVAL, "nothing resumes after the end");
	check_equal(read_session(fd).end_reason, PMUSCOPE_END_STOPPED, "the end has its reason");

	while (heard < ARRAY_SIZE(expected) &&
	       recv(news, &message, sizeof(message), MSG_DONTWAIT) > 0 &&
	       number(find(&message, PMUSCOPE_A_STATE, NULL)) == expected[heard])
		heard++;
	check_equal(heard, ARRAY_SIZE(expected), "each change is announced");
	check_equal(attempt(&request), 0, "the PMU is free once stopped, with the file still open");
	close(fd);
	close(news);
}

int main(void)
{
	need_pmu();
	test_refusals();
	test_states();
	finish();
}
