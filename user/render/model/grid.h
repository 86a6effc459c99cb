/* SPDX-License-Identifier: GPL-2.0 */
/* A table for the terminal, whose columns are as wide as their cells. */
#ifndef RENDER_MODEL_GRID_H
#define RENDER_MODEL_GRID_H

#include <glib.h>
#include <stdio.h>

GPtrArray *grid_new(void);
void grid_row(GPtrArray *grid);
/* Takes over @text. */
void grid_cell(GPtrArray *grid, char *text);

/* @alignment has 'l' or 'r' for each column; its last letter goes on. Frees @grid. */
void grid_print(FILE *out, GPtrArray *grid, const char *alignment);

#endif
