// SPDX-License-Identifier: GPL-2.0
/* Counting, which raises no interrupt. */
#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/session.h"
#include "support/work.h"

#define TRIPS	     20000
#define INSTRUCTIONS ((int64_t)TRIPS * SPIN_INSTRUCTIONS)
/* The test's own instructions around a loop, and on silicon one more for each interrupt. */
#define SLOP 30000

static void check_loops(uint64_t count, int loops, const char *name)
{
	check_range(count, loops * INSTRUCTIONS, loops * INSTRUCTIONS + SLOP, "%s", name);
}

static void test_every_counter(void)
{
	struct request request = { .pid = getpid() };
	struct set *set = &request.sets[0];
	uint64_t wanted = free_counters() & ((1ULL << PMUSCOPE_FIXED(2)) - 1);
	struct reading reading;
	int fd;

	for (unsigned int index = 0; index < 64; index++)
		if (wanted >> index & 1)
			set->counters[set->nr_counters++] = (struct counter){
				.index = index,
				.select = SELECT_USER |
					  (index < PMUSCOPE_FIXED(0) ? EVENT_INSTRUCTIONS : 0)
			};
	fd = start_session(&request);
	spin(TRIPS);
	must(fd, PMUSCOPE_CMD_STOP);
	reading = read_session(fd);
	for (unsigned int i = 0; i < set->nr_counters; i++) {
		uint64_t count = reading.sets[0].counts[i];

		if (set->counters[i].index == PMUSCOPE_FIXED(1))
			check_range(count, 97LL * TRIPS / 8, 50 * INSTRUCTIONS,
				    "the fixed cycle counter");
		else
			check_range(count, INSTRUCTIONS, INSTRUCTIONS + SLOP,
				    "counter %u counts instructions", set->counters[i].index);
	}
	close(fd);
}

static void test_pause(void)
{
	struct request request = counting_self(EVENT_INSTRUCTIONS);
	int fd;

	request.flags = PMUSCOPE_F_PAUSED;
	fd = start_session(&request);
	spin(TRIPS);
	check_equal(read_session(fd).sets[0].counts[0], 0,
		    "nothing counts before the first resume");
	must(fd, PMUSCOPE_CMD_RESUME);
	spin(TRIPS);
	must(fd, PMUSCOPE_CMD_PAUSE);
	spin(TRIPS);
	check_loops(read_session(fd).sets[0].counts[0], 1, "only the resumed part counts");
	close(fd);
}

static void *spin_thread(void *unused)
{
	spin(TRIPS);
	return unused;
}

static pid_t fork_spinner(int gate)
{
	pid_t child = fork();
	char token;

	if (child)
		return child;
	if (read(gate, &token, 1) == 1)
		spin(TRIPS);
	_exit(0);
}

static void test_following(void)
{
	struct request request = counting_self(EVENT_INSTRUCTIONS);
	pid_t stranger, child;
	pthread_t thread;
	int gate[2], fd;

	require(!pipe(gate), "make a pipe");
	stranger = fork_spinner(gate[0]);
	fd = start_session(&request);
	child = fork_spinner(gate[0]);
	require(write(gate[1], "go", 2) == 2 && !pthread_create(&thread, NULL, spin_thread, NULL),
		"start the workers");
	pthread_join(thread, NULL);
	waitpid(stranger, NULL, 0);
	waitpid(child, NULL, 0);
	check_loops(read_session(fd).sets[0].counts[0], 2,
		    "a thread and a new child count, and an older child does not");
	close(fd);
}

static void test_migration(void)
{
	struct request request = counting_self(EVENT_INSTRUCTIONS);
	int home = home_cpu, loops = 0, fd;

	request.all_cpus = true;
	fd = start_session(&request);
	for (int cpu = next_cpu(-1); cpu >= 0 && loops < 8; cpu = next_cpu(cpu), loops++) {
		pin(cpu);
		spin(TRIPS);
	}
	must(fd, PMUSCOPE_CMD_STOP);
	pin(home);
	check_loops(read_session(fd).sets[0].counts[0], loops,
		    "a task counts on each CPU that it visits");
	close(fd);
}

static void test_rotation(void)
{
	struct request request = counting_self(EVENT_INSTRUCTIONS);
	struct reading reading;
	int loops = 0, fd;

	request.sets[1] = request.sets[0];
	request.nr_sets = 2;
	request.tick_ms = 1;
	fd = start_session(&request);
	do {
		for (int i = 0; i < 5; i++, loops++)
			spin(TRIPS);
		reading = read_session(fd);
	} while (loops < 1000 && (reading.sets[0].counts[0] < INSTRUCTIONS ||
				  reading.sets[1].counts[0] < INSTRUCTIONS));
	check(loops < 1000, "two sets take turns");
	check_range(reading.sets[0].counts[0] + reading.sets[1].counts[0], loops * INSTRUCTIONS,
		    loops * (INSTRUCTIONS + SLOP), "and miss nothing between them");
	close(fd);
}

int main(void)
{
	need_pmu();
	test_pause();
	test_following();
	test_migration();
	test_rotation();
	do
		test_every_counter();
	while (next_core_type());
	finish();
}
