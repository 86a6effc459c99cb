// SPDX-License-Identifier: GPL-2.0
#include "models/event_name.h"

#include <glib.h>
#include <inttypes.h>
#include <stdbool.h>
#include <string.h>

#define MODIFIERS "ukhpPGHSDIWeb"
/* USR, OS, INT and EN say how an event is counted, not which it is. */
#define SELECTOR_CONTROL_BITS 0x530000ULL

char *z_counter_name(unsigned int number)
{
	char set = number < 32 ? 'B' : number < 64 ? 'P' : number < 128 ? 'C' : 'E';

	return g_strdup_printf("%c%u", number < 448 ? set : 'M', number);
}

char *event_key_of_code(uint64_t code)
{
	return g_strdup_printf("r%" PRIx64, (uint64_t)(code & ~SELECTOR_CONTROL_BITS));
}

/* Removes ":uk" and the "uk" of "cpu/event/uk". */
static enum privilege cut_modifiers(char *name)
{
	bool user = false, kernel = false;
	char *mark;

	while ((mark = strrchr(name, ':')) || (mark = strrchr(name, '/'))) {
		if (mark[1 + strspn(mark + 1, MODIFIERS)])
			break;
		user |= !!strchr(mark, 'u');
		kernel |= !!strchr(mark, 'k');
		*mark = '\0';
	}
	return user == kernel ? PRIVILEGE_ALL : user ? PRIVILEGE_USER : PRIVILEGE_KERNEL;
}

/* "event=0xa0,cmask=1,inv" as a selector; false if a term is not one of its fields. */
static bool encode_terms(const char *text, uint64_t *code)
{
	static const struct {
		const char *name;
		unsigned int shift;
	} fields[] = { { "event", 0 }, { "config", 0 }, { "umask", 8 }, { "edge", 18 },
		       { "any", 21 },  { "inv", 23 },	{ "cmask", 24 } };
	g_auto(GStrv) terms = g_strsplit(text, ",", -1);

	*code = 0;
	for (char **term = terms; *term; term++) {
		char *value = strchr(g_strchug(*term), '=');
		size_t i = 0;

		if (value)
			*value++ = '\0';
		while (i < G_N_ELEMENTS(fields) && strcmp(*term, fields[i].name) != 0)
			i++;
		if (i == G_N_ELEMENTS(fields))
			return false;
		*code |= (value ? g_ascii_strtoull(value, NULL, 0) : 1) << fields[i].shift;
	}
	return *terms;
}

static bool parse_code(const char *name, uint64_t *code)
{
	static const char *const prefixes[] = { "raw 0x", "r0x", "r" };

	for (size_t i = 0; i < G_N_ELEMENTS(prefixes); i++)
		if (g_str_has_prefix(name, prefixes[i]))
			return g_ascii_string_to_unsigned(name + strlen(prefixes[i]), 16, 0,
							  UINT64_MAX, code, NULL);
	return encode_terms(name, code);
}

char *event_key(const char *written, enum privilege *privilege)
{
	g_autofree char *bare = g_strdup(written);
	g_autofree char *lower = NULL;
	char *name;
	uint64_t code;

	*privilege = cut_modifiers(bare);
	name = lower = g_ascii_strdown(bare, -1);
	if (g_str_has_prefix(name, "cpu") && strchr(name, '/'))
		name = strchr(name, '/') + 1;
	if (strstr(name, "::"))
		name = strstr(name, "::") + 2;
	if (!parse_code(name, &code))
		return g_strdup(g_strdelimit(name, ":", '.'));
	if (g_str_has_prefix(lower, "cpum_cf/")) {
		name = z_counter_name(code);
		*name = g_ascii_tolower(*name);
		return name;
	}
	return event_key_of_code(code);
}
