/* SPDX-License-Identifier: GPL-2.0 */
/* Lines of the source files that debug information names. */
#ifndef ANALYSIS_SOURCE_TEXT_H
#define ANALYSIS_SOURCE_TEXT_H

struct source_text;

struct source_text *source_text_new(void);
void source_text_free(struct source_text *sources);

/* Without its indentation, or NULL if the file is not here. Lives as long as @sources. */
const char *source_text_line(struct source_text *sources, const char *path, unsigned int line);

#endif
