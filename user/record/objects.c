// SPDX-License-Identifier: GPL-2.0
#include "record/objects.h"

#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_BUILD_ID 20

struct objects {
	GHashTable *by_path; /* IDs in hex */
	GHashTable *read;    /* GBytes, perhaps empty, by inode and path */
};

struct objects *objects_new(void)
{
	struct objects *objects = g_new(struct objects, 1);

	elf_version(EV_CURRENT);
	objects->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
	objects->read = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
					      (GDestroyNotify)g_bytes_unref);
	return objects;
}

void objects_free(struct objects *objects)
{
	g_hash_table_unref(objects->by_path);
	g_hash_table_unref(objects->read);
	g_free(objects);
}

void objects_add(struct objects *objects, const char *path, const uint8_t *build_id, size_t size)
{
	GString *hex;

	if (!size || g_hash_table_contains(objects->by_path, path))
		return;
	hex = g_string_new(NULL);
	for (size_t i = 0; i < size; i++)
		g_string_append_printf(hex, "%02x", build_id[i]);
	g_hash_table_insert(objects->by_path, g_strdup(path), g_string_free(hex, false));
}

static int open_if_same(const char *path, uint64_t inode)
{
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode) || status.st_ino != inode)
		return -1;
	return open(path, O_RDONLY | O_CLOEXEC);
}

static GBytes *read_build_id(const struct writer_mapping *mapping, uint64_t inode)
{
	g_autofree char *contained =
		g_strdup_printf("/proc/%u/root%s", mapping->pid, mapping->path);
	int fd = open_if_same(mapping->path, inode);
	const void *id = NULL;
	GBytes *bytes;
	ssize_t size;
	Elf *elf;

	if (fd < 0)
		fd = open_if_same(contained, inode);
	if (fd < 0)
		return g_bytes_new(NULL, 0);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	size = dwelf_elf_gnu_build_id(elf, &id);
	bytes = g_bytes_new(id, size > 0 && size <= MAX_BUILD_ID ? size : 0);
	elf_end(elf);
	close(fd);
	return bytes;
}

void objects_identify(struct objects *objects, struct writer_mapping *mapping, uint64_t inode)
{
	g_autofree char *key = g_strdup_printf("%" PRIu64 " %s", inode, mapping->path);
	GBytes *id = g_hash_table_lookup(objects->read, key);

	if (!id) {
		id = read_build_id(mapping, inode);
		g_hash_table_insert(objects->read, g_steal_pointer(&key), id);
	}
	mapping->build_id = g_bytes_get_data(id, &mapping->build_id_size);
	objects_add(objects, mapping->path, mapping->build_id, mapping->build_id_size);
}

void objects_list(const struct objects *objects, objects_visitor *visit)
{
	void *path, *build_id;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, objects->by_path);
	while (g_hash_table_iter_next(&iter, &path, &build_id))
		visit(path, build_id);
}
