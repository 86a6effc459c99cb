// SPDX-License-Identifier: GPL-2.0
/*
 * A thread named "thread" and a child named "child" share one CPU, and yield it to each other so
 * often that most branch stacks would span a switch. Each runs 1,000,000 trips of a loop that the
 * other never enters: in_thread() and in_child().
 */
#include <pthread.h>
#include <sched.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#define BURSTS 500
#define TRIPS  2000

#define DEFINE_TASK(name)                                              \
	static __attribute__((noinline)) void *in_##name(void *unused) \
	{                                                              \
		prctl(PR_SET_NAME, #name);                             \
		for (int burst = 0; burst < BURSTS; burst++) {         \
			for (int trip = 0; trip < TRIPS; trip++)       \
				__asm__ volatile("nop # " #name);      \
			sched_yield();                                 \
		}                                                      \
		return unused;                                         \
	}

DEFINE_TASK(thread)
DEFINE_TASK(child)

int main(void)
{
	pthread_t thread;
	cpu_set_t here;

	CPU_ZERO(&here);
	CPU_SET(sched_getcpu(), &here);
	sched_setaffinity(0, sizeof(here), &here);
	if (!fork())
		_exit(in_child(NULL) != NULL);
	pthread_create(&thread, NULL, in_thread, NULL);
	pthread_join(thread, NULL);
	return wait(NULL) < 0;
}
