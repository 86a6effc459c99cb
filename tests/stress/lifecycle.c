// SPDX-License-Identifier: GPL-2.0
/* Every way for a session, its reader and its target to come and go. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/aftermath.h"
#include "support/system.h"

/* In KiB. A leak of the smallest object of a session, in every round, is well above the noise. */
static long slab_in_use(void)
{
	FILE *list = fopen("/proc/slabinfo", "re");
	char line[256], name[64];
	long bytes = 0, active, size;

	require(list, "open /proc/slabinfo");
	while (fgets(line, sizeof(line), list))
		if (sscanf(line, "%63s %ld %*d %ld", name, &active, &size) == 3 &&
		    strstr(name, "kmalloc"))
			bytes += active * size;
	fclose(list);
	return bytes >> 10;
}

static void test_many_sessions(void)
{
	struct request request = busy_request();
	int count = rounds(10, 10000), sampled = 0;
	long before = slab_in_use();

	for (int i = 0; i < count; i++) {
		int fd = start_session(&request);

		spin(150);
		sampled += read_session(fd).stats.samples > 0;
		close(fd);
	}
	check_equal(sampled, count, "%d sessions in a row each sample", count);
	check_aftermath("them");
	if (count >= 10000)
		check_range(slab_in_use() - before, -10000, 300,
			    "and the kernel's heap has not grown");
}

static bool unload(void)
{
	return !syscall(SYS_delete_module, "pmuscope", O_NONBLOCK);
}

static void test_reloading(void)
{
	struct request request = busy_request();
	int count = rounds(1, 200), reloaded = 0, fd = start_session(&request);
	struct ring ring = map_ring(fd, home_cpu);

	check(!unload() && errno == EWOULDBLOCK, "the module stays while a session is open");
	close(fd);
	check(!unload() && errno == EWOULDBLOCK, "and while a ring is mapped");
	unmap_ring(&ring);
	for (int i = 0; i < count; i++) {
		reloaded += unload() && !shell("modprobe pmuscope");
		forget_family();
		close(start_session(&request));
	}
	check_equal(reloaded, count, "it unloads and loads %d times", count);
	check_aftermath("that");
}

static _Noreturn void record_for_ever(struct request request)
{
	request.pid = getpid();
	for (;;) {
		int fd = start_session(&request);
		struct ring ring = map_ring(fd, home_cpu);

		for (int i = 0; i < 20; i++) {
			spin(500);
			drain(&ring, NULL, NULL);
		}
		close(fd);
		unmap_ring(&ring);
	}
}

static void test_killed_reader(void)
{
	struct request request = busy_request();

	for (int i = rounds(6, 300); i--;) {
		pid_t reader = fork();

		if (!reader)
			record_for_ever(request);
		usleep(random_below(200000));
		if (i % 2) {
			kill(reader, SIGSTOP);
			usleep(random_below(50000));
		}
		kill(reader, SIGKILL);
		require(wait_for(reader) == 128 + SIGKILL, "the reader ran until it was killed");
	}
	check_aftermath("readers are stopped and killed at any point");
}

static void send_descriptor(int socket, int fd)
{
	union {
		struct cmsghdr header;
		char space[CMSG_SPACE(sizeof(fd))];
	} control = { .header = { CMSG_LEN(sizeof(fd)), SOL_SOCKET, SCM_RIGHTS } };
	struct msghdr message = { .msg_control = &control, .msg_controllen = sizeof(control) };

	memcpy(CMSG_DATA(&control.header), &fd, sizeof(fd));
	require(sendmsg(socket, &message, 0) >= 0, "pass a descriptor");
}

static void test_shared_descriptor(void)
{
	struct request request = busy_request();
	int fd = start_session(&request), pair[2];
	pid_t child = fork();

	if (!child)
		_exit(order(fd, PMUSCOPE_CMD_PAUSE) != 0);
	check_equal(wait_for(child), 0, "a forked descriptor controls the session");
	check_equal(read_session(fd).state, PMUSCOPE_STATE_PAUSED, "which outlives that copy");
	must(fd, PMUSCOPE_CMD_RESUME);
	require(!socketpair(AF_UNIX, SOCK_DGRAM, 0, pair), "make a socket");
	send_descriptor(pair[0], fd);
	close(fd);
	check_equal(attempt(&request), -EBUSY, "a descriptor in flight keeps the PMU");
	close(pair[0]);
	close(pair[1]);
	check_aftermath("it is dropped unread");
}

static _Noreturn void compete(struct request request, int cpu)
{
	int won = 0;

	request.pid = getpid();
	pin(cpu);
	while (won < rounds(3, 100)) {
		int err = attempt(&request);

		if (err && err != -EBUSY)
			_exit(1);
		won += !err;
		usleep(1000 + 1000 * cpu);
	}
	_exit(0);
}

static void test_two_users(void)
{
	struct request request = busy_request();
	pid_t first = fork(), second = first ? fork() : 0;

	if (!second)
		compete(request, first ? home_cpu : next_cpu(home_cpu));
	check_equal(wait_for(first) + wait_for(second), 0,
		    "two users take turns, or are told that it is busy");
	check_aftermath("them");
}

#define CHILDREN    rounds(20, 2000)
#define CHILD_TRIPS 500

static _Noreturn void fork_and_exec(void)
{
	raise(SIGSTOP);
	for (int i = CHILDREN; i--;) {
		pid_t child = fork();

		if (!child) {
			pin(i % 2 ? home_cpu : next_cpu(home_cpu));
			spin(CHILD_TRIPS);
			if (i % 10 == 0)
				execl("/bin/true", "true", NULL);
			_exit(0);
		}
		if (i % 4 == 0)
			wait_for(child);
	}
	while (wait(NULL) > 0)
		continue;
	_exit(0);
}

static void test_restless_target(void)
{
	struct request request = busy_request();
	const int64_t longest_period = request.sets[1].counters[0].period;
	struct pmuscope_stats stats;
	int fd;

	request.pid = fork();
	if (!request.pid)
		fork_and_exec();
	waitpid(request.pid, NULL, WUNTRACED);
	fd = start_session(&request);
	kill(request.pid, SIGCONT);
	wait_for(request.pid);
	stats = read_session(fd).stats;
	/* Nobody reads the rings. Each set on each CPU ends part of the way through a period. */
	check_range(stats.samples + stats.losses[PMUSCOPE_LOSS_RING_FULL] +
			    stats.losses[PMUSCOPE_LOSS_LATE_PMI],
		    CHILDREN * CHILD_TRIPS * SPIN_INSTRUCTIONS / longest_period - 4, INT64_MAX,
		    "a target that forks, execs and exits is sampled");
	close(fd);
	check_aftermath("it");
}

int main(void)
{
	need_lab();
	remember_machine();
	test_many_sessions();
	test_reloading();
	test_killed_reader();
	test_shared_descriptor();
	test_two_users();
	test_restless_target();
	check_no_leak();
	finish();
}
