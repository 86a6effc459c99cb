// SPDX-License-Identifier: GPL-2.0
/* Branch stacks, read by the PMI handler. */
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include "support/stacks.h"

/* Two processes take turns on one CPU, each in its own copy of the loop. */
static void test_isolation(void)
{
	struct request request = sampling_stacks(PMUSCOPE_MODE_PMI, 150);
	struct stacks stacks = { .depth = cap(LBR_DEPTH) };
	struct ring ring;
	pid_t child;
	int fd;

	request.max_pmi_rate = 1000000;
	fd = start_session(&request);
	child = fork();
	for (int turn = 0; turn < 100; turn++) {
		(child ? hop : hop_elsewhere)(2);
		sched_yield();
	}
	if (!child)
		_exit(0);
	waitpid(child, NULL, 0);
	must(fd, PMUSCOPE_CMD_STOP);
	ring = map_ring(fd, home_cpu);
	drain(&ring, examine_stack, &stacks);
	check(stacks.branches > 20 && stacks.branches_elsewhere > 20,
	      "both tasks' branches are seen");
	check_equal(stacks.misattributed, 0, "and none under the other's name");
	unmap_ring(&ring);
	close(fd);
}

static void test_filter(void)
{
	struct request request = sampling_stacks(PMUSCOPE_MODE_PMI, STACK_PERIOD);
	struct stacks stacks;

	if (!has(LBR_TYPE_FILTER)) {
		skip("a filter keeps conditional branches alone", "no filter by type");
		return;
	}
	request.sets[0].lbr_filter = PMUSCOPE_LBR_USER | PMUSCOPE_LBR_CONDITIONAL;
	stacks = record_stacks(&request);
	check(stacks.branches > 0 && stacks.conditional == stacks.branches,
	      "a filter keeps conditional branches alone");
}

int main(void)
{
	need_pmu();
	if (cap(NO_LBR))
		skip_all("no usable LBR");
	test_isolation();
	test_filter();
	do
		test_stacks(PMUSCOPE_MODE_PMI);
	while (next_core_type());
	finish();
}
