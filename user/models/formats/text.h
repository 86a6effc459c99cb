/* SPDX-License-Identifier: GPL-2.0 */
/* Lines, fields and patterns, for the readers of text. */
#ifndef MODELS_FORMATS_TEXT_H
#define MODELS_FORMATS_TEXT_H

#include <jansson.h>

#include "models/load.h"

struct input {
	struct counts *counts;
	const struct load_options *options;
	const char *name;
	/* What is still to be read. Reading lines cuts it up in place. */
	char *rest;
	unsigned int line;
};

/* The next line that is not blank, without the spaces around it; NULL at the end. */
char *input_line(struct input *input);
/* The JSON value that starts at @start, within input->rest, which moves past it. */
json_t *input_json(struct input *input, char *start, GError **error);

/* CSV fields without their quotes and spaces; if @separator is ' ', words. Free with g_strfreev(). */
char **split_fields(const char *line, char separator);

/* A regular expression, compiled on first use. Define it as static. */
struct pattern {
	const char *text;
	GRegex *regex;
};

bool pattern_occurs(struct pattern *pattern, const char *text);
/* The whole match and then its groups, "" for those unused; or NULL. Free with g_strfreev(). */
char **pattern_match(struct pattern *pattern, const char *text);

#endif
