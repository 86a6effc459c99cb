// SPDX-License-Identifier: GPL-2.0
/* Pairs that neither the lab's timing nor the report's savings were tuned on. Keep it so. */
#include <immintrin.h>
#include <stdatomic.h>

#include "pairs.h"

#define RUN	  (128 * KIB)
#define NAMES	  (32 * KIB)
#define NAME_SIZE 16
#define COUNT	  1024
#define KEYS	  (128 * KIB)
#define SLOTS	  (16 * MIB)
#define BATCH	  8

static uint32_t *left_run, *right_run, *keys;
static char *names;
static uint64_t *slots;
static float inputs[COUNT + 16] __attribute__((aligned(LINE))), outputs[COUNT][4];

static void fill_runs(void)
{
	left_run = huge_pages(RUN * sizeof(*left_run));
	right_run = huge_pages(RUN * sizeof(*right_run));
	for (size_t i = 1; i < RUN; i++) {
		left_run[i] = left_run[i - 1] + draw() % 1000;
		right_run[i] = right_run[i - 1] + draw() % 1000;
	}
}

static inline uint64_t merge(uint32_t trips, bool by_branch)
{
	const uint32_t *left = left_run, *right = right_run;
	uint64_t sum = 0;

	for (uint32_t done = 0; done < trips; done += RUN) {
		for (size_t i = 0, j = 0; i + j < RUN;) {
			const uint32_t a = left[i], b = right[j];

			if (!by_branch) {
				sum += a < b ? a : b;
				i += a < b;
				j += a >= b;
			} else if (a < b) {
				sum += a;
				i++;
				OPAQUE(i);
			} else {
				sum += b;
				j++;
			}
		}
	}
	return sum;
}

LOOP(merge_by_branch)
{
	return merge(trips, true);
}

LOOP(merge_by_arithmetic)
{
	return merge(trips, false);
}

static void fill_names(void)
{
	names = huge_pages(NAMES * NAME_SIZE);
	for (size_t i = 0; i < NAMES; i++)
		for (uint32_t length = draw() % NAME_SIZE; length; length--)
			names[i * NAME_SIZE + length - 1] = 'a';
}

LOOP(measure_by_bytes)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < trips; i++)
		for (const char *at = &names[i % NAMES * NAME_SIZE]; *at; at++, sum++)
			OPAQUE(at);
	return sum;
}

LOOP(measure_by_vector)
{
	uint64_t sum = 0;

	for (uint32_t i = 0; i < trips; i++) {
		const __m128i name = _mm_load_si128((void *)&names[i % NAMES * NAME_SIZE]);

		sum += __builtin_ctz(_mm_movemask_epi8(_mm_cmpeq_epi8(name, _mm_setzero_si128())));
	}
	return sum;
}

static void fill_inputs(void)
{
	for (size_t i = 0; i < sizeof(inputs) / sizeof(*inputs); i++)
		inputs[i] = 1 + (float)(draw() % 1000);
}

LOOP(smooth_each)
{
	float level = 0;

	for (uint32_t i = 0; i < trips; i++)
		level = level * 0.75F + inputs[i % COUNT];
	return level;
}

LOOP(smooth_by_twos)
{
	float level = 0;

	for (size_t i = 0; i < trips; i += 2)
		level = level * 0.5625F + (inputs[i % COUNT] * 0.75F + inputs[i % COUNT + 1]);
	return level;
}

static inline uint64_t project(uint32_t trips, bool divide_once)
{
	for (size_t i = 0; i < trips; i++) {
		const float *point = &inputs[i % COUNT], depth = point[3];

#pragma GCC unroll 3
		for (int axis = 0; axis < 3; axis++)
			outputs[i % COUNT][axis] =
				divide_once ? point[axis] * (1 / depth) : point[axis] / depth;
	}
	return outputs[0][0];
}

LOOP(project_by_three_divides)
{
	return project(trips, false);
}

LOOP(project_by_one_divide)
{
	return project(trips, true);
}

static inline uint64_t walk_ring(uint32_t trips, uint32_t size)
{
	uint32_t head = 0;

	while (trips--) {
		head = (head + 3) % size;
		outputs[head][0] = 1;
	}
	return head;
}

LOOP(ring_of_any_size)
{
	static volatile uint32_t size = COUNT;

	return walk_ring(trips, size);
}

LOOP(ring_of_a_power_of_two)
{
	return walk_ring(trips, COUNT);
}

static inline uint64_t publish(uint32_t trips, memory_order order)
{
	static _Atomic uint32_t tail;

	for (uint32_t i = 0; i < trips; i++) {
		outputs[i % COUNT][0] = inputs[i % COUNT];
		atomic_store_explicit(&tail, i, order);
	}
	return tail;
}

LOOP(publish_in_total_order)
{
	return publish(trips, memory_order_seq_cst);
}

LOOP(publish_by_release)
{
	return publish(trips, memory_order_release);
}

LOOP(gather_through_memory)
{
	static volatile union {
		float lanes[4];
		__m128 whole;
	} buffer;
	__m128 sum = _mm_setzero_ps();

	for (size_t i = 0; i < trips; i++) {
#pragma GCC unroll 4
		for (size_t lane = 0; lane < 4; lane++)
			buffer.lanes[lane] = inputs[i % COUNT + 3 * lane];
		sum += buffer.whole;
	}
	return sum[0];
}

LOOP(gather_in_registers)
{
	__m128 sum = _mm_setzero_ps();

	for (size_t i = 0; i < trips; i++) {
		const float *at = &inputs[i % COUNT];

		sum += _mm_setr_ps(at[0], at[3], at[6], at[9]);
		OPAQUE_FLOAT(sum);
	}
	return sum[0];
}

LOOP(count_spaces_by_bytes)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < trips; i++)
		count += ((const char *)inputs)[i % PAGE] == ' ';
	return count;
}

__attribute__((target("popcnt"))) LOOP(count_spaces_by_vectors)
{
	uint64_t count = 0;

	for (uint32_t i = 0; i < trips; i += sizeof(__m128i)) {
		const __m128i text = _mm_load_si128((void *)inputs + i % PAGE);

		count += __builtin_popcount(
			_mm_movemask_epi8(_mm_cmpeq_epi8(text, _mm_set1_epi8(' '))));
	}
	return count;
}

static void fill_keys(void)
{
	keys = huge_pages(KEYS * sizeof(*keys));
	for (size_t i = 0; i < KEYS; i++)
		keys[i] = draw();
}

/* Down an implicit tree of 512 KiB. Each search takes its key from the one before. */
static inline uint64_t descend(uint32_t trips, bool prefetch)
{
	uint64_t state = 1;

	while (trips--) {
		size_t node = 1;

		while (node < KEYS) {
			if (prefetch)
				__builtin_prefetch(&keys[node * 16 % KEYS]);
			node = 2 * node + ((keys[node] ^ state >> 32) & 1);
			state = state << 1 | state >> 63;
		}
		state = next_random(state + node);
	}
	return state;
}

LOOP(descend_on_demand)
{
	return descend(trips, false);
}

LOOP(descend_prefetched)
{
	return descend(trips, true);
}

static void map_slots(void)
{
	slots = huge_pages(SLOTS * sizeof(*slots));
}

/* Each lookup follows four links in 128 MiB. The cure has @batch lookups under way at once. */
static inline uint64_t follow_links(uint32_t trips, unsigned int batch)
{
	static uint64_t states[BATCH] = { 1, 2, 3, 4, 5, 6, 7, 8 };

	for (uint32_t done = 0; done < trips; done += batch)
		for (int link = 0; link < 4; link++)
			for (unsigned int i = 0; i < batch; i++)
				states[i] = next_random(states[i] + slots[states[i] >> 40]);
	return states[0];
}

LOOP(look_up_singly)
{
	return follow_links(trips, 1);
}

LOOP(look_up_in_batches)
{
	return follow_links(trips, BATCH);
}

/* Results go to their places in 64 MiB, which the first TLB covers, or to the end of a log. */
static inline uint64_t write_results(uint32_t trips, bool in_order)
{
	static uint64_t latest = 1, end;
	uint64_t state = latest, next = end;

	for (; trips--; state = next_random(state))
		slots[in_order ? next++ % SLOTS : state >> 41] = state;
	end = next;
	return latest = state;
}

LOOP(write_in_place)
{
	return write_results(trips, false);
}

LOOP(write_to_log)
{
	return write_results(trips, true);
}

/* Marks the head of each record in a scratch buffer of @size bytes. */
static inline uint64_t mark_records(uint32_t trips, size_t size)
{
	for (size_t i = 0; i < trips; i++)
		slots[i * LINE % size / sizeof(*slots)] = i;
	return 0;
}

LOOP(mark_in_4_mib)
{
	return mark_records(trips, 4 * MIB);
}

LOOP(mark_in_16_kib)
{
	return mark_records(trips, 16 * KIB);
}

/* A trip is 28 bytes, so 1,000 copies fit the instruction cache but not the micro-op cache. */
#define UNROLLED(name, copies)                                                \
	LOOP(name)                                                            \
	{                                                                     \
		for (uint32_t done = 0; done < trips; done += (copies))       \
			__asm__ volatile(".rept " #copies "\n"                \
					 ".irp register, r8, r9, r10, r11\n"  \
					 "add $1000, %%\\register\n"          \
					 ".endr\n.endr" ::                    \
						 : "r8", "r9", "r10", "r11"); \
		return 0;                                                     \
	}

UNROLLED(add_unrolled_1000_times, 1000)
UNROLLED(add_unrolled_20_times, 20)

const struct pair unseen_pairs[] = {
	{ "merge", "mispredict", fill_runs, merge_by_branch, merge_by_arithmetic, RUN, false },
	{ "short-strings", "mispredict", fill_names, measure_by_bytes, measure_by_vector, NAMES,
	  false },
	{ "smoothing", "chain", fill_inputs, smooth_each, smooth_by_twos, 200000, false },
	{ "projection", "divide", fill_inputs, project_by_three_divides, project_by_one_divide,
	  100000, false },
	{ "ring", "divide", NULL, ring_of_any_size, ring_of_a_power_of_two, 100000, false },
	{ "publish", "lock", fill_inputs, publish_in_total_order, publish_by_release, 100000,
	  false },
	{ "gather", "store_forward", fill_inputs, gather_through_memory, gather_in_registers,
	  100000, false },
	{ "count-spaces", "throughput", fill_inputs, count_spaces_by_bytes, count_spaces_by_vectors,
	  400000, false },
	{ "implicit-tree", "l2", fill_keys, descend_on_demand, descend_prefetched, 8000, false },
	{ "batched-lookups", "dram", map_slots, look_up_singly, look_up_in_batches, 4000, false },
	{ "scattered-stores", "dram", map_slots, write_in_place, write_to_log, 100000, false },
	{ "scratch-buffer", "l3", map_slots, mark_in_4_mib, mark_in_16_kib, 256 * KIB, false },
	{ "unrolling", "frontend", NULL, add_unrolled_1000_times, add_unrolled_20_times, 500000,
	  false },
	{},
};
