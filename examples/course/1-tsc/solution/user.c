// SPDX-License-Identifier: MIT
#include <cpuid.h>
#include <sys/prctl.h>

#include "../interface.h"

bool has_tsc(void)
{
	unsigned int eax, ebx, ecx, edx;

	return __get_cpuid(1, &eax, &ebx, &ecx, &edx) && (edx >> 4 & 1);
}

uint64_t read_tsc(void)
{
	uint32_t low, high;

	asm volatile("rdtsc" : "=a"(low), "=d"(high));
	return (uint64_t)high << 32 | low;
}

uint64_t read_tsc_fenced(void)
{
	uint32_t low, high;

	asm volatile("lfence; rdtsc; lfence" : "=a"(low), "=d"(high) : : "memory");
	return (uint64_t)high << 32 | low;
}

void forbid_rdtsc(void)
{
	prctl(PR_SET_TSC, PR_TSC_SIGSEGV);
}

double seconds_to_wrap(unsigned int bits, double hertz)
{
	return 2.0 * (double)(1ULL << (bits - 1)) / hertz;
}

uint64_t ticks_between(uint64_t before, uint64_t after, unsigned int bits)
{
	return (after - before) & UINT64_MAX >> (64 - bits);
}
