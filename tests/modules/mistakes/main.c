// SPDX-License-Identifier: GPL-2.0
/*
 * Misuses the PMU on purpose, to show that the lab notices: "insmod mistakes.ko commit=A,B".
 * On real hardware this would crash the machine, so it loads nowhere else.
 */
#include <linux/module.h>
#include "mistakes.h"

static char *commit[64];
static int count;
module_param_array(commit, charp, &count, 0);
MODULE_PARM_DESC(commit, "the mistakes to commit, in order");

static const struct mistake *find(const struct mistake *table, const char *name)
{
	while (table->name && strcmp(table->name, name))
		table++;
	return table->name ? table : NULL;
}

static int commit_one(const char *name)
{
	const struct mistake *mistake =
		find(register_mistakes, name) ?: find(sampling_mistakes, name);

	if (!mistake)
		return -ENOENT;
	local_irq_disable();
	driver_prepare();
	mistake->commit();
	driver_clean_up();
	local_irq_enable();
	return 0;
}

static int __init mistakes_init(void)
{
	int error;

	if (!str_has_prefix(boot_cpu_data.x86_model_id, "pmuscope lab"))
		return -ENODEV;
	error = driver_load();
	if (error)
		return error;
	for (int i = 0; i < count && !error; i++)
		error = commit_one(commit[i]);
	driver_unload();
	return error;
}

static void __exit mistakes_exit(void)
{
}

module_init(mistakes_init);
module_exit(mistakes_exit);
MODULE_DESCRIPTION("Misuses the lab's PMU on purpose");
MODULE_LICENSE("GPL");
