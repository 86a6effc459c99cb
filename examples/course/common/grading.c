// SPDX-License-Identifier: MIT
#include "grading.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

static int checks, failures, device = -1;

void expect_true(const char *what, bool holds)
{
	failures += !holds;
	printf("%s %d - %s\n", holds ? "ok" : "not ok", ++checks, what);
	fflush(stdout);
}

void expect(const char *what, double actual, double low, double high)
{
	expect_true(what, actual >= low && actual <= high);
	printf("#   %.10g (expected %.10g to %.10g)\n", actual, low, high);
	fflush(stdout);
}

int verdict(void)
{
	if (device >= 0 && !close(device))
		syscall(SYS_delete_module, "lesson", O_NONBLOCK);
	printf("1..%d\n", checks);
	return failures ? EXIT_FAILURE : EXIT_SUCCESS;
}

const char *sibling(const char *name)
{
	static char path[PATH_MAX];
	int folder = strlen(program_invocation_name) - strlen(program_invocation_short_name);

	snprintf(path, sizeof(path), "%.*s%s", folder, program_invocation_name, name);
	return path;
}

static void load_driver(void)
{
	struct utsname system;
	char name[128];
	int module;

	uname(&system);
	snprintf(name, sizeof(name), "%s/lesson.ko", system.release);
	module = open(sibling(name), O_RDONLY | O_CLOEXEC);
	if (module >= 0 && !syscall(SYS_finit_module, module, "", 0))
		device = open("/dev/lesson", O_RDWR | O_CLOEXEC);
	if (device < 0) {
		perror("cannot load the driver, which needs the lab with one CPU");
		exit(EXIT_FAILURE);
	}
	close(module);
}

int driver_start(const struct settings *settings)
{
	if (device < 0)
		load_driver();
	/* Most of these drivers count every process, such as the one that passes our output on. */
	sched_setscheduler(0, SCHED_FIFO, &(struct sched_param){ .sched_priority = 1 });
	return ioctl(device, LESSON_START, settings);
}

void driver_stop(void)
{
	ioctl(device, LESSON_STOP);
}

void driver_read(struct results *results)
{
	ioctl(device, LESSON_READ, results);
}

asm(".text\n"
    ".globl known_loop\n"
    "known_loop:\n"
    "	.rept 10\n"
    "	mov (%rsp), %rax\n"
    "	.endr\n"
    "	.fill 88, 1, 0x90\n"
    "	dec %rdi\n"
    "	jnz known_loop\n"
    "known_loop_end:\n"
    "	ret\n");

bool in_known_loop(uint64_t address)
{
	extern const char known_loop_end[];

	return address >= (uintptr_t)known_loop && address < (uintptr_t)known_loop_end;
}
