// SPDX-License-Identifier: GPL-2.0
#include "render/model/grid.h"

#include <string.h>

#include "render/escape.h"

GPtrArray *grid_new(void)
{
	return g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
}

void grid_row(GPtrArray *grid)
{
	g_ptr_array_add(grid, g_ptr_array_new_with_free_func(g_free));
}

void grid_cell(GPtrArray *grid, char *text)
{
	g_ptr_array_add(grid->pdata[grid->len - 1], escape_terminal(text));
	g_free(text);
}

static void print_row(FILE *out, const GPtrArray *row, const int *widths, const char *alignment)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (unsigned int i = 0; i < row->len; i++) {
		int padding = widths[i] - g_utf8_strlen(row->pdata[i], -1);
		int before = alignment[MIN(i, strlen(alignment) - 1)] == 'r' ? padding : 0;

		if (widths[i])
			g_string_append_printf(line, "  %*s%s%*s", before, "",
					       (char *)row->pdata[i], padding - before, "");
	}
	fprintf(out, "%s\n", g_strchomp(line->str));
}

void grid_print(FILE *out, GPtrArray *grid, const char *alignment)
{
	g_autoptr(GArray) widths = g_array_new(FALSE, TRUE, sizeof(int));

	for (unsigned int r = 0; r < grid->len; r++) {
		const GPtrArray *row = grid->pdata[r];

		g_array_set_size(widths, MAX(widths->len, row->len));
		for (unsigned int i = 0; i < row->len; i++) {
			int *width = &g_array_index(widths, int, i);

			*width = MAX(*width, g_utf8_strlen(row->pdata[i], -1));
		}
	}
	for (unsigned int r = 0; r < grid->len; r++)
		print_row(out, grid->pdata[r], (int *)widths->data, alignment);
	g_ptr_array_unref(grid);
}
