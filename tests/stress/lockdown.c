// SPDX-License-Identifier: GPL-2.0
// lab: --smp 2 --append lockdown=none
/* Lockdown lasts until the next boot, so this test has a machine of its own. */
#include <errno.h>

#include "support/system.h"

#define LOCKDOWN "/sys/kernel/security/lockdown"

int main(void)
{
	struct request plain, registers, kernel, branches;

	need_lab();
	plain = registers = kernel = branches =
		sampling_self(PMUSCOPE_MODE_PMI, EVENT_INSTRUCTIONS, 10007);
	registers.sets[0].groups = PMUSCOPE_GROUP_GPR;
	branches.sets[0].groups = PMUSCOPE_GROUP_LBR;
	branches.sets[0].lbr_filter = PMUSCOPE_LBR_KERNEL | PMUSCOPE_LBR_ALL_TYPES;
	kernel.sets[0].counters[0].select |= SELECT_KERNEL;

	if (!write_file(LOCKDOWN, "integrity"))
		skip_all("this kernel has no lockdown");
	check_equal(attempt(&registers) ?: attempt(&kernel), 0,
		    "integrity lockdown forbids nothing");
	require(write_file(LOCKDOWN, "confidentiality"), "raise the lockdown");
	check_equal(attempt(&registers), -EPERM, "confidentiality forbids registers");
	check_equal(attempt(&kernel), -EPERM, "and sampling the kernel");
	check_equal(attempt(&branches), -EPERM, "and its branches");
	check_equal(attempt(&plain), 0, "but not sampling one's own program");
	finish();
}
