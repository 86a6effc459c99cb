// SPDX-License-Identifier: MIT
/* /dev/lesson, which leads from a lesson's check to its driver. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/uaccess.h>

#include "interface.h"
#include "pmu.h"

static bool started;

static void stop(void)
{
	if (started)
		lesson_stop();
	started = false;
}

static long request(struct file *file, unsigned int command, unsigned long argument)
{
	static struct results results;
	struct settings settings;
	int err;

	switch (command) {
	case LESSON_START:
		if (copy_from_user(&settings, (void __user *)argument, sizeof(settings)))
			return -EFAULT;
		stop();
		err = lesson_start(&settings);
		started = !err;
		return err;
	case LESSON_STOP:
		stop();
		return 0;
	case LESSON_READ:
		lesson_read(&results);
		return copy_to_user((void __user *)argument, &results, sizeof(results)) ? -EFAULT :
											  0;
	}
	return -ENOTTY;
}

static int release(struct inode *inode, struct file *file)
{
	stop();
	return 0;
}

static const struct file_operations operations = {
	.owner = THIS_MODULE,
	.unlocked_ioctl = request,
	.release = release,
};

static struct miscdevice device = { .minor = MISC_DYNAMIC_MINOR,
				    .name = "lesson",
				    .fops = &operations };
static u64 found_control;

static bool has_global_control(void)
{
	return boot_cpu_has(X86_FEATURE_ARCH_PERFMON);
}

/* A lesson's driver shares the PMU with nobody and knows of one CPU, so it belongs in the lab. */
static int __init lesson_init(void)
{
	int err;

	if (!strstarts(boot_cpu_data.x86_model_id, "pmuscope lab") || num_online_cpus() != 1)
		return -ENODEV;
	err = misc_register(&device);
	/* Whoever had the PMU before may have left it off. */
	if (!err && has_global_control()) {
		found_control = msr_read(GLOBAL_CTRL);
		msr_write(GLOBAL_CTRL, 0);
	}
	return err;
}

static void __exit lesson_exit(void)
{
	misc_deregister(&device);
	if (has_global_control())
		msr_write(GLOBAL_CTRL, found_control);
}

module_init(lesson_init);
module_exit(lesson_exit);
MODULE_DESCRIPTION("A lesson of the pmuscope course");
MODULE_LICENSE("Dual MIT/GPL");
