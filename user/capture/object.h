/* SPDX-License-Identifier: GPL-2.0 */
/* The files that a capture's addresses lie in. */
#ifndef CAPTURE_OBJECT_H
#define CAPTURE_OBJECT_H

#include <stdint.h>

/* The kind says what an offset into the object is. */
enum object_kind {
	OBJECT_FILE,   /* a file offset; also "[vdso]" */
	OBJECT_KERNEL, /* the address at run time; the path is "[kernel.kallsyms]" */
	OBJECT_MODULE, /* from the start of the module's text; the path is a .ko or "[name]" */
	OBJECT_JIT,    /* the address at run time; the path is "/tmp/perf-PID.map" */
};

struct object {
	enum object_kind kind;
	const char *path;
	const char *build_id; /* hex, or NULL; old perf pads a short one with zeros to 40 digits */
	/* For the kernel: a symbol ("_text") and where it was, which undoes KASLR. NULL if unknown. */
	const char *anchor;
	uint64_t anchor_address;
};

struct mapping {
	uint64_t start, end;
	uint64_t offset; /* of @start */
	const struct object *object;
};

/* With no object, the offset is the address itself. */
struct location {
	const struct object *object;
	uint64_t offset;
};

/* @mapping may be NULL. */
static inline struct location mapping_locate(const struct mapping *mapping, uint64_t address)
{
	if (!mapping)
		return (struct location){ .offset = address };
	return (struct location){ mapping->object, address - mapping->start + mapping->offset };
}

#endif
