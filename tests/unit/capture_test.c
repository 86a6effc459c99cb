// SPDX-License-Identifier: GPL-2.0
/* Seeded properties of writing a capture, reading it and adding it up. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <sys/mman.h>
#include <unistd.h>

#include "analysis/result.h"
#include "capture/perf_format.h"
#include "capture/writer.h"

#define DEPTH	   32
#define PLACES	   64
#define MAX_CYCLES 40
#define BASE	   0x10000

struct file {
	int fd;
	char path[32];
};

/* By start, end, cycles and whether a mispredict led in. */
static uint32_t trips[PLACES][PLACES][MAX_CYCLES][2];

static struct file file_new(void)
{
	struct file file = { .fd = memfd_create("capture", 0) };

	g_snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static void fill_stack(GRand *random, struct branch *stack, uint32_t depth)
{
	for (uint32_t i = 0; i < depth; i++) {
		/* Half of the stacks are of a few kinds, as in a hot loop. */
		int range = depth % 2 ? 3 : PLACES;

		stack[i].from = BASE + g_rand_int_range(random, 0, range);
		stack[i].to = BASE + g_rand_int_range(random, 0, range);
		stack[i].flags = g_rand_int_range(random, 0, MAX_CYCLES) << BRANCH_CYCLES_SHIFT |
				 !g_rand_int_range(random, 0, 10);
	}
	for (uint32_t i = 1; i < depth; i++)
		if (i > 1 || stack[0].from != stack[1].from || stack[0].to != stack[1].to)
			trips[stack[i].to - BASE][stack[i - 1].from - BASE]
			     [branch_cycles(&stack[i - 1])][stack[i].flags & 1]++;
}

/* Notes in @ends, if there is one, how long the file is after each sample. */
static struct file write_random(unsigned int samples, uint64_t *ends)
{
	struct capture_event event = { .name = "test",
				       .attr.sample_type = PERF_SAMPLE_BRANCH_STACK };
	struct capture_info info = { .events = &event, .nr_events = 1 };
	g_autoptr(GRand) random = g_rand_new_with_seed(samples);
	struct file file = file_new();
	struct writer *writer = writer_new(file.fd, &info, NULL);

	memset(trips, 0, sizeof(trips));
	for (unsigned int i = 0; i < samples; i++) {
		struct sample sample = { .time = i + 1, .ip = BASE, .pid = i % 3 };

		sample.nr_branches = g_rand_int_range(random, 0, DEPTH + 1);
		fill_stack(random, writer_sample(writer, &sample), sample.nr_branches);
		if (ends)
			ends[i] = writer_size(writer);
	}
	assert_true(writer_finish(writer, NULL));
	return file;
}

static struct result *read_file(const struct file *file, GError **error)
{
	return result_read((const char *[]){ file->path }, 1, &(struct query){ .spans = true },
			   error);
}

static void blocks_match_a_plain_count(void **state)
{
	struct file file = write_random(30000, NULL);
	struct result *result = read_file(&file, NULL);

	assert_int_equal(result->samples, 30000);
	assert_int_equal(result->blocks->len, PLACES * (PLACES + 1) / 2);
	for (unsigned int i = 0; i < result->blocks->len; i++) {
		const struct block *block = result->blocks->pdata[i];
		struct histogram late = { 0 };

		block_tagged(block, TAG_MISPREDICTED, &late);
		for (int cycles = 1; cycles < MAX_CYCLES; cycles++) {
			uint32_t *count =
				trips[block->site.start - BASE][block->site.end - BASE][cycles];

			assert_int_equal(histogram_range(&block->cycles, cycles, cycles).count,
					 count[0] + count[1]);
			assert_int_equal(histogram_range(&late, cycles, cycles).count, count[1]);
		}
		histogram_clear(&late);
	}
	result_free(result);
	close(file.fd);
}

static void a_cut_file_keeps_every_whole_sample(void **state)
{
	uint64_t ends[12];
	struct file file = write_random(G_N_ELEMENTS(ends), ends);
	size_t whole = G_N_ELEMENTS(ends);

	for (off_t size = lseek(file.fd, 0, SEEK_END) - 1; size >= (off_t)ends[0]; size -= 7) {
		struct capture *capture;

		assert_return_code(ftruncate(file.fd, size), 0);
		whole -= (uint64_t)size < ends[whole - 1];
		capture = capture_open(file.path, NULL, NULL);
		assert_non_null(capture);
		assert_non_null(capture_info(capture)->cut);
		assert_int_equal(capture_info(capture)->samples, whole);
		capture_close(capture);
	}
	close(file.fd);
}

static void damage_gives_a_result_or_a_message(void **state)
{
	g_autoptr(GRand) random = g_rand_new_with_seed(1);
	unsigned int refused = 0;

	for (int round = 0; round < 200; round++) {
		uint64_t ends[4];
		struct file file = write_random(G_N_ELEMENTS(ends), ends);
		off_t size = lseek(file.fd, 0, SEEK_END);
		g_autoptr(GError) error = NULL;
		struct result *result;

		for (int i = 0; i < 4; i++) {
			uint8_t byte = g_rand_int(random);
			off_t at = round % 2 ? g_rand_int_range(random, 0, 400) :
					       g_rand_int_range(random, ends[0], size);

			assert_int_equal(pwrite(file.fd, &byte, 1, at), 1);
		}
		result = read_file(&file, &error);
		assert_true(result ? !error : g_str_has_prefix(error->message, file.path));
		refused += !result;
		result_free(result);
		close(file.fd);
	}
	assert_in_range(refused, 1, 199);
}

/* As Linux 6.8 lays it out: a word of counters for each entry, after the entries. */
static void perfs_branch_counters_become_tags(void **state)
{
	struct {
		char magic[8];
		uint64_t size;
		struct perf_event_header attr_header;
		struct perf_event_attr attr;
		struct perf_event_header sample_header;
		uint64_t nr;
		struct branch stack[2];
		uint64_t counters[2];
	} pipe = {
		PERF_MAGIC,
		PIPE_HEADER_SIZE,
		{ RECORD_ATTR, 0, 8 + sizeof(pipe.attr) },
		{ .size = sizeof(pipe.attr),
		  .sample_type = PERF_SAMPLE_BRANCH_STACK,
		  .branch_sample_type = 1 << 19 },
		{ PERF_RECORD_SAMPLE, 0, 80 },
		2,
		{ { 0x30, 0x40, 9 << BRANCH_CYCLES_SHIFT }, { 0x10, 0x20, 0 } },
		{ 3 << 2, 1 },
	};
	struct file file = file_new();
	struct result *result;

	assert_int_equal(write(file.fd, &pipe, sizeof(pipe)), sizeof(pipe));
	result = read_file(&file, NULL);
	assert_int_equal(((struct block *)result->blocks->pdata[0])->tagged->tags, TAG_LOGGED(1));
	result_free(result);
	close(file.fd);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(blocks_match_a_plain_count),
		cmocka_unit_test(a_cut_file_keeps_every_whole_sample),
		cmocka_unit_test(damage_gives_a_result_or_a_message),
		cmocka_unit_test(perfs_branch_counters_become_tags),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
