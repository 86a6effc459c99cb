// SPDX-License-Identifier: GPL-2.0
/*
 * GLib abandons its table of interned strings each time that it grows, which LeakSanitizer would
 * report. The fuzzers are linked with this in its place.
 */
#include <glib.h>

const char *intern(const char *text) __asm__("__wrap_g_intern_string");

const char *intern(const char *text)
{
	static GStringChunk *strings;
	static GMutex lock;

	g_mutex_lock(&lock);
	if (!strings)
		strings = g_string_chunk_new(4096);
	if (text)
		text = g_string_chunk_insert_const(strings, text);
	g_mutex_unlock(&lock);
	return text;
}
