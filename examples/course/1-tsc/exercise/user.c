// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <sys/prctl.h>

#include "../interface.h"

bool has_tsc(void)
{
	/* TODO: ask CPUID, with __get_cpuid(). */
	return false;
}

uint64_t read_tsc(void)
{
	/* TODO: RDTSC leaves the two halves in EDX and EAX. */
	return 0;
}

uint64_t read_tsc_fenced(void)
{
	/* TODO: one asm statement, with a fence on each side. */
	return 0;
}

void forbid_rdtsc(void)
{
	/* TODO: only the kernel can write CR4. See prctl(2). */
}

double seconds_to_wrap(unsigned int bits, double hertz)
{
	/* TODO: mind that bits can be 64. */
	return 0;
}

uint64_t ticks_between(uint64_t before, uint64_t after, unsigned int bits)
{
	/* TODO: this needs no comparison. */
	return 0;
}
