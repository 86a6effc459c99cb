// SPDX-License-Identifier: MIT
#include <setjmp.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "../common/grading.h"
#include "interface.h"

#define TRIPS	     1000
#define INSTRUCTIONS ((double)TRIPS * LOOP_INSTRUCTIONS)

static sigjmp_buf recovery;

static void recover(int signal)
{
	siglongjmp(recovery, signal);
}

static bool faults(void)
{
	if (sigsetjmp(recovery, 1))
		return true;
	read_instructions();
	return false;
}

static void let_another_run(void)
{
	if (!fork()) {
		known_loop(10UL * TRIPS);
		_exit(0);
	}
	wait(NULL);
}

/* Instructions counted over one loop, or -1 if RDPMC faults. */
static double measure(bool with_company)
{
	uint64_t before;

	if (sigsetjmp(recovery, 1))
		return -1;
	before = read_instructions();
	known_loop(TRIPS);
	if (with_company)
		let_another_run();
	return read_instructions() - before;
}

int main(void)
{
	struct results results = { 0 };

	signal(SIGSEGV, recover);
	expect_true("RDPMC faults while CR4.PCE is clear", faults());
	/* Linux zeroes the counters that perf left behind, the first time that it sets CR4.PCE. */
	driver_start(&(struct settings){ 0 });
	let_another_run();
	driver_start(&(struct settings){ 0 });
	expect("step 1: it counts a loop", measure(false), INSTRUCTIONS, INSTRUCTIONS + 50);
	let_another_run();
	expect_true("step 2: it still works after another process has run", !faults());
	expect("step 3: that process's instructions are left out", measure(true), INSTRUCTIONS,
	       INSTRUCTIONS + 20000);
	driver_read(&results);
	expect_true("the thread really was switched out", results.switches > 0);
	driver_stop();
	let_another_run();
	expect_true("it faults again after the stop", faults());
	return verdict();
}
