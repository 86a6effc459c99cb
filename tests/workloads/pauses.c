// SPDX-License-Identifier: GPL-2.0
/* Runs three loops of 200,000 trips, and asks for only during() to be recorded. */
#include <pmuscope/control.h>

#define DEFINE_LOOP(name)                                 \
	static __attribute__((noinline)) void name(void)  \
	{                                                 \
		for (int trip = 0; trip < 200000; trip++) \
			__asm__ volatile("nop # " #name); \
	}

DEFINE_LOOP(before)
DEFINE_LOOP(during)
DEFINE_LOOP(after)

int main(void)
{
	int failed;

	before();
	failed = pmuscope_resume();
	during();
	failed |= pmuscope_pause();
	after();
	return failed != 0;
}
