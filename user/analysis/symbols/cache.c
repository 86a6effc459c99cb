// SPDX-License-Identifier: GPL-2.0
/* perf's build ID cache, which keeps a recorded binary readable after it is rebuilt. */
#include <string.h>

#include "analysis/symbols/binary.h"

#define MAX_KEPT_SIZE (256 << 20)

char *cache_path(const char *root, const char *build_id, const char *file)
{
	size_t digits = build_id ? strspn(build_id, "0123456789abcdef") : 0;

	if (!root || digits < 4 || build_id[digits])
		return NULL;
	return g_strdup_printf("%s/.debug/.build-id/%.2s/%s/%s", root, build_id, build_id + 2,
			       file);
}

void symbols_keep(const struct object *object)
{
	g_autofree char *copy = cache_path(g_get_home_dir(), object->build_id, "elf");
	g_autofree char *folder = NULL;
	g_autoptr(GMappedFile) file = NULL;

	if (!copy || object->kind != OBJECT_FILE || g_file_test(copy, G_FILE_TEST_EXISTS) ||
	    !g_file_test(object->path, G_FILE_TEST_IS_REGULAR))
		return;
	folder = g_path_get_dirname(copy);
	file = g_mapped_file_new(object->path, FALSE, NULL);
	if (file && g_mapped_file_get_length(file) <= MAX_KEPT_SIZE &&
	    !g_mkdir_with_parents(folder, 0700))
		g_file_set_contents_full(copy, g_mapped_file_get_contents(file),
					 g_mapped_file_get_length(file),
					 G_FILE_SET_CONTENTS_CONSISTENT, 0600, NULL);
}
