/* SPDX-License-Identifier: GPL-2.0 */
/* Takes fields off untrusted bytes. Past the end everything reads as zero and .overrun is set. */
#ifndef CAPTURE_BYTES_H
#define CAPTURE_BYTES_H

#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

struct bytes {
	const char *at;
	size_t left;
	bool overrun;
};

static inline struct bytes record_body(const struct perf_event_header *record)
{
	return (struct bytes){ (const char *)(record + 1), record->size - sizeof(*record), false };
}

/* NULL if fewer than @count items of @size are left. */
static inline const void *take(struct bytes *bytes, uint64_t count, size_t size)
{
	const char *start = bytes->at;
	size_t total;

	if (__builtin_mul_overflow(count, size, &total) || total > bytes->left) {
		bytes->left = 0;
		bytes->overrun = true;
		return NULL;
	}
	bytes->at += total;
	bytes->left -= total;
	return start;
}

static inline void take_copy(struct bytes *bytes, void *copy, size_t size)
{
	const void *start = take(bytes, 1, size);

	if (start)
		memcpy(copy, start, size);
	else
		memset(copy, 0, size);
}

static inline uint64_t take_u64(struct bytes *bytes)
{
	uint64_t value;

	take_copy(bytes, &value, sizeof(value));
	return value;
}

static inline uint32_t take_u32(struct bytes *bytes)
{
	uint32_t value;

	take_copy(bytes, &value, sizeof(value));
	return value;
}

static inline struct bytes take_bytes(struct bytes *bytes, uint64_t size)
{
	const char *start = take(bytes, size, 1);

	return (struct bytes){ start ? start : "", start ? size : 0, !start };
}

#endif
