/* SPDX-License-Identifier: GPL-2.0 */
/* Phrases that the tables, sentences and JSON of causes share. Free each with g_free(). */
#ifndef RENDER_CAUSE_WORDS_H
#define RENDER_CAUSE_WORDS_H

#include "render/causes.h"

/* An instruction of a block's object. Its parts are NULL and 0 without the binary. */
struct named_instruction {
	char *text;
	const char *function, *file;
	unsigned int line;
};

struct named_instruction instruction_at(const struct result *result, const struct block *block,
					uint64_t offset);
/* "0x11b4 mov (%rax),%rax (a.c:7)", or "0x11b4" without the binary. */
char *instruction_phrase(const struct result *result, const struct block *block, uint64_t offset);

/* "23-34" */
char *spike_range(const struct spike *spike);
/* Why the spike has its cause, or none. */
char *spike_grounds(const struct block *block, const struct spike *spike);

const char *cause_label(enum cause cause);

#endif
