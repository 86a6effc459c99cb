// SPDX-License-Identifier: GPL-2.0
/*
 * slow_trips NAME [PERCENT]: textbook algorithms whose trips are slow for different reasons. Each
 * sets up first and then calls pmuscope_resume(), for `record --delay -1`. PERCENT scales the work.
 */
#include <pmuscope/control.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define WORDS	   (1 << 22) /* 16 MiB, twice the lab's L3 */
#define LINE_WORDS 16
#define SIDE	   1024

static uint32_t words[WORDS] __attribute__((aligned(64)));

static inline uint32_t draw(void)
{
	static uint64_t state = 1;

	state = state * 6364136223846793005 + 1442695040888963407;
	return state >> 33;
}

/* An index whose range is itself random, so that every level of cache serves some. */
static inline uint32_t skewed(void)
{
	uint32_t number = draw();

	return number / 16 & (WORDS - 1) >> number % 16;
}

static void fill_random(void)
{
	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = draw();
}

static void fill_rising(void)
{
	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = 2 * i;
}

/* Sattolo's shuffle makes one cycle through all the lines. */
static void link_lines(uint32_t lines)
{
	for (uint32_t i = 0; i < lines; i++)
		words[i * LINE_WORDS] = i * LINE_WORDS;
	for (uint32_t i = lines - 1; i; i--) {
		uint32_t *other = &words[draw() % i * LINE_WORDS], next = *other;

		*other = words[i * LINE_WORDS];
		words[i * LINE_WORDS] = next;
	}
}

static void link_all(void)
{
	link_lines(WORDS / LINE_WORDS);
}

static void link_2_mib(void)
{
	link_lines((2 << 20) / sizeof(*words) / LINE_WORDS);
}

static uint64_t chase(uint32_t steps)
{
	uint32_t at = 0;

	while (steps--)
		at = words[at];
	return at;
}

/* Open addressing with linear probing; the table starts half full. */
static void fill_table(void)
{
	for (uint32_t i = 0; i < WORDS; i++)
		words[i] = draw() % 2 ? draw() : 0;
}

static uint64_t hash_table(uint32_t lookups)
{
	uint64_t found = 0;

	while (lookups--) {
		uint32_t key = skewed() + 1, slot = key * 2654435761U % WORDS;

		while (words[slot] && words[slot] != key)
			slot = (slot + 1) % WORDS;
		found += words[slot] == key;
	}
	return found;
}

static int compare(const void *left, const void *right)
{
	uint32_t a = *(const uint32_t *)left, b = *(const uint32_t *)right;

	return (a > b) - (a < b);
}

static uint64_t binary_search(uint32_t lookups)
{
	uint64_t found = 0;

	while (lookups--) {
		uint32_t key = draw() % (2 * WORDS);

		found += bsearch(&key, words, WORDS, sizeof(*words), compare) != NULL;
	}
	return found;
}

static void quicksort(uint32_t *first, uint32_t *last)
{
	uint32_t pivot = first[(last - first) / 2], *low = first, *high = last;

	while (low <= high) {
		while (*low < pivot)
			low++;
		while (*high > pivot)
			high--;
		if (low <= high) {
			uint32_t moved = *low;

			*low++ = *high;
			*high-- = moved;
		}
	}
	if (first < high)
		quicksort(first, high);
	if (low < last)
		quicksort(low, last);
}

static uint64_t sort(uint32_t count)
{
	quicksort(words + 1, words + 1 + count % (WORDS - 1));
	return words[1];
}

/* Cells of a product, the naive way: along a row of one matrix and down a column of the other. */
static uint64_t matrix(uint32_t cells)
{
	const uint32_t *a = words, *b = words + SIDE * SIDE, stride = SIDE + 24;
	uint64_t sum = 0;

	for (uint32_t cell = 0; cell < cells; cell++)
		for (uint32_t k = 0; k < SIDE; k++)
			sum += (uint64_t)a[cell / SIDE % SIDE * SIDE + k] *
			       b[k * stride + cell % SIDE];
	return sum;
}

static uint64_t two_loads(uint32_t trips)
{
	uint64_t sum = 0;

	while (trips--)
		sum += words[skewed()] ^ words[WORDS - 1 - draw() % 32768];
	return sum;
}

__attribute__((noinline)) static uint32_t fetch(uint32_t index)
{
	return words[index];
}

/* Mispredicts and misses of every level, in the same trips. */
static uint64_t mixed(uint32_t trips)
{
	uint64_t sum = 0;

	while (trips--) {
		uint32_t value = words[skewed()];

		if ((value ^ trips * 2654435761U) % 7 < 2)
			sum += fetch(skewed());
	}
	return sum;
}

/* A sparse matrix times a vector: rows of uneven length, a stream and a gather. */
static uint64_t sparse(uint32_t rows)
{
	const uint32_t *column = words, *vector = words + WORDS / 2;
	uint64_t sum = 0;
	uint32_t next = 0;

	while (rows--)
		for (uint32_t left = 1 + draw() % 16; left; left--)
			sum += vector[column[next++ % (WORDS / 2)] % (WORDS / 8)];
	return sum;
}

/* Indirect jumps through a random program. */
static uint64_t interpreter(uint32_t steps)
{
	uint64_t value = 1;

	for (uint32_t pc = 0; pc < steps; pc++) {
		uint32_t code = words[pc % 65536];

		switch (code % 7) {
		case 0:
			value += code;
			break;
		case 1:
			value ^= value >> 7;
			break;
		case 2:
			value *= 33;
			break;
		case 3:
			value += words[WORDS / 2 + value % 16384];
			break;
		case 4:
			value -= words[value % WORDS];
			break;
		case 5:
			value = ~value;
			break;
		default:
			pc += value & 1;
		}
	}
	return value;
}

static const struct workload {
	const char *name;
	void (*set_up)(void);
	uint64_t (*run)(uint32_t work);
	uint32_t work; /* for some 4 million instructions */
} workloads[] = {
	{ "chase-dram", link_all, chase, 500000 },
	{ "chase-l3", link_2_mib, chase, 500000 },
	{ "hash-table", fill_table, hash_table, 125000 },
	{ "binary-search", fill_rising, binary_search, 15000 },
	{ "sort", fill_random, sort, 30000 },
	{ "matrix", fill_random, matrix, 500 },
	{ "two-loads", fill_random, two_loads, 200000 },
	{ "mixed", fill_random, mixed, 125000 },
	{ "sparse", fill_random, sparse, 40000 },
	{ "interpreter", fill_random, interpreter, 200000 },
	{ NULL, NULL, NULL, 0 },
};

int main(int argc, char **argv)
{
	const struct workload *workload = workloads;
	uint64_t percent = argc > 2 ? strtoul(argv[2], NULL, 10) : 100;

	while (argc > 1 && workload->name && strcmp(workload->name, argv[1]) != 0)
		workload++;
	if (argc < 2 || !workload->name) {
		for (workload = workloads; workload->name; workload++)
			puts(workload->name);
		return argc < 2 ? 0 : 2;
	}
	workload->set_up();
	pmuscope_resume();
	printf("%llu\n", (unsigned long long)workload->run(workload->work * percent / 100));
	pmuscope_pause();
	return 0;
}
