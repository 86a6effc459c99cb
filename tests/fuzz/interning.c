// SPDX-License-Identifier: GPL-2.0
/* GLib abandons its table of interned strings each time that it grows. That is no leak of ours. */
#include <sanitizer/lsan_interface.h>

const char *real_intern(const char *text) __asm__("__real_g_intern_string");
const char *wrapped_intern(const char *text) __asm__("__wrap_g_intern_string");

const char *wrapped_intern(const char *text)
{
	const char *interned;

	__lsan_disable();
	interned = real_intern(text);
	__lsan_enable();
	return interned;
}
