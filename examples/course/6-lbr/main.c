// SPDX-License-Identifier: MIT
#include <stdio.h>
#include <stdlib.h>

#include "interface.h"

#define COUNT  4096
#define ROUNDS 100

int main(void)
{
	static int readings[COUNT + ROUNDS], alarms[COUNT];
	unsigned long checksum = 0;

	for (int i = 0; i < COUNT + ROUNDS; i++)
		readings[i] = random() % 1000;
	for (int round = 0; round < ROUNDS; round++) {
		size_t found = find_alarms(readings + round, COUNT, 450 + round, alarms);

		checksum = checksum * 31 + found + (found ? alarms[found / 2] : 0);
	}
	printf("%lu\n", checksum);
	return 0;
}
