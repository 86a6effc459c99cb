// SPDX-License-Identifier: GPL-2.0
/* Two real-time processes that hand one CPU back and forth: exactly N context switches. */
#include <err.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

int main(int argc, char **argv)
{
	const struct sched_param priority = { .sched_priority = 1 };
	cpu_set_t first;

	if (argc != 2)
		errx(2, "give the number of switches");
	CPU_ZERO(&first);
	CPU_SET(0, &first);
	if (sched_setaffinity(0, sizeof(first), &first) ||
	    sched_setscheduler(0, SCHED_FIFO, &priority) || fork() < 0)
		err(1, "cannot start two real-time processes");
	for (long turns = atol(argv[1]) / 2; turns > 0; turns--)
		sched_yield();
	wait(NULL);
	return 0;
}
