// SPDX-License-Identifier: GPL-2.0
#include "record/kernel.h"

#include <elf.h>
#include <stdio.h>
#include <sys/mman.h>

#include "record/host.h"

/* x86-64 keeps the kernel's image below its modules, which start here or higher. */
#define MODULES_START	  0xffffffffc0000000
#define NOTE_PADDED(size) (((size_t)(size) + 3) & ~(size_t)3)

/* It is among the first symbols, and the whole list is slow to read. 0 if it is hidden. */
static uint64_t text_address(void)
{
	FILE *symbols = fopen("/proc/kallsyms", "re");
	uint64_t address = 0;
	char line[1024];

	if (!symbols)
		return 0;
	while (fgets(line, sizeof(line), symbols)) {
		if (g_str_has_suffix(line, " _text\n")) {
			address = strtoull(line, NULL, 16);
			break;
		}
	}
	fclose(symbols);
	return address;
}

static void find_build_id(struct writer_mapping *mapping, const char *notes, size_t size)
{
	for (size_t at = 0; at + sizeof(Elf64_Nhdr) <= size;) {
		const Elf64_Nhdr *note = (const void *)(notes + at);
		const size_t description = at + sizeof(*note) + NOTE_PADDED(note->n_namesz);

		at = description + NOTE_PADDED(note->n_descsz);
		if (at <= size && note->n_type == NT_GNU_BUILD_ID &&
		    note->n_namesz == sizeof(ELF_NOTE_GNU) &&
		    !memcmp(note + 1, ELF_NOTE_GNU, sizeof(ELF_NOTE_GNU))) {
			mapping->build_id = (const uint8_t *)notes + description;
			mapping->build_id_size = note->n_descsz;
		}
	}
}

static void write_text(struct writer *writer, struct writer_mapping mapping, const char *notes_path)
{
	g_autofree char *notes = NULL;
	size_t size;

	if (g_file_get_contents(notes_path, &notes, &size, NULL))
		find_build_id(&mapping, notes, size);
	mapping.pid = SAMPLE_NO_ID;
	mapping.prot = PROT_READ | PROT_EXEC;
	writer_mapping(writer, &mapping);
}

/* "pmuscope 65536 0 - Live 0xffffffffc0a00000 (OE)" */
static void write_module(struct writer *writer, const char *line)
{
	enum {
		NAME,
		SIZE,
		USERS,
		DEPENDENTS,
		STATE,
		ADDRESS,
		NR_FIELDS
	};
	g_auto(GStrv) fields = g_strsplit(line, " ", NR_FIELDS);
	g_autofree char *name = NULL, *notes = NULL;
	struct writer_mapping mapping = {};

	if (g_strv_length(fields) != NR_FIELDS)
		return;
	name = g_strdup_printf("[%s]", fields[NAME]);
	mapping.path = name;
	mapping.start = strtoull(fields[ADDRESS], NULL, 16);
	mapping.size = strtoull(fields[SIZE], NULL, 10);
	notes = g_strdup_printf("/sys/module/%s/notes/.note.gnu.build-id", fields[NAME]);
	write_text(writer, mapping, notes);
}

bool kernel_write_mappings(struct writer *writer)
{
	const uint64_t text = text_address();
	const struct writer_mapping image = { .start = text,
					      .size = MODULES_START - text,
					      .offset = text,
					      .path = "[kernel.kallsyms]_text" };
	g_autofree char *modules = host_read("/proc/modules");

	if (!text)
		return false;
	write_text(writer, image, "/sys/kernel/notes");
	for (char *rest = modules; rest;)
		write_module(writer, strsep(&rest, "\n"));
	return true;
}
