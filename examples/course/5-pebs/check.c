// SPDX-License-Identifier: MIT
#include <stdio.h>

#include "../common/grading.h"
#include "interface.h"

#define PERIOD	2000
#define RECORDS 250

static void sample(unsigned int batch, unsigned int interrupts)
{
	static struct results results;
	int exact = 0;

	printf("# batches of %u\n", batch);
	driver_start(&(struct settings){ .period = PERIOD, .batch = batch });
	known_loop(RECORDS * PERIOD / LOOP_INSTRUCTIONS);
	driver_stop();
	driver_read(&results);
	for (unsigned int i = 0; i < results.records; i++)
		exact += in_known_loop(results.ips[i]) && results.ips[i] == results.ips[0];
	expect("records", results.records, RECORDS, RECORDS);
	expect("records of one and the same instruction: no skid", exact, RECORDS, RECORDS);
	expect("interrupts", results.interrupts, interrupts, interrupts);
}

int main(void)
{
	sample(1, RECORDS);
	sample(MAX_BATCH, RECORDS / MAX_BATCH);
	return verdict();
}
