// SPDX-License-Identifier: GPL-2.0
/* Writing to /sys/module/complain/parameters/warn makes the kernel warn. */
#include <linux/module.h>

static noinline int complain(const char *value, const struct kernel_param *parameter)
{
	WARN(1, "asked to complain\n");
	return 0;
}

static const struct kernel_param_ops warn_operations = { .set = complain };
module_param_cb(warn, &warn_operations, NULL, 0200);

MODULE_DESCRIPTION("Warns on request");
MODULE_LICENSE("GPL");
