// SPDX-License-Identifier: GPL-2.0
/* Code for the views to show. With -DREBUILT everything moves, and one loop does more. */

static inline __attribute__((always_inline)) unsigned long mix(unsigned long value)
{
	return value * 0x9e3779b1 ^ value >> 7; /* the inlined line */
}

#ifdef REBUILT
unsigned long newcomer(const unsigned long *values)
{
	return mix(values[0]) + mix(values[1]) + mix(values[2]);
}
#endif

__attribute__((noinline)) unsigned long digest(const unsigned long *values, long count)
{
	unsigned long sum = 0;

	for (long i = 0; i < count; i++) {
		sum += mix(values[i]); /* the call site */
#ifdef REBUILT
		sum = mix(sum);
#endif
	}
	return sum;
}

__attribute__((noinline)) void *chase(void **link, long count)
{
	while (count--)
		link = *link;
	return link;
}

int main(int argc, char **argv)
{
	return digest((unsigned long *)argv, argc) == (unsigned long)chase((void **)argv, argc - 1);
}
