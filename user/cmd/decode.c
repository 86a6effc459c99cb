// SPDX-License-Identifier: GPL-2.0
#include <stdlib.h>

#include "cmd/cli.h"
#include "render/registers.h"

/* Hexadecimal, as rdmsr prints it, with or without 0x or the manual's H. */
static bool parse_hex(const char *text, uint64_t max, uint64_t *value)
{
	g_autofree char *lower = g_ascii_strdown(text, -1);

	if (g_str_has_suffix(lower, "h"))
		lower[strlen(lower) - 1] = '\0';
	return g_ascii_string_to_unsigned(lower + (g_str_has_prefix(lower, "0x") ? 2 : 0), 16, 0,
					  max, value, NULL);
}

static bool find_register(const char *text, struct pmu_register *found)
{
	uint64_t address;

	return parse_hex(text, UINT32_MAX, &address) ? register_at(address, found) :
						       register_named(text, found);
}

static int run(int argc, char **argv)
{
	static const char *const formats[] = { "text", "json", NULL };
	static const struct option options[] = {
		{ "format", required_argument, NULL, 'F' },
		{},
	};
	enum format format = FORMAT_TEXT;
	struct pmu_register found;
	uint64_t value = 0;

	while (cli_next_option(argc, argv, "", options) != -1)
		format = cli_choice("--format", optarg, formats);
	argc -= optind;
	argv += optind;
	if (argc > 2)
		return cli_usage("give one register and one value");
	if (argc && !find_register(argv[0], &found))
		return cli_usage("'%s' is no PMU register; 'pmuscope decode' lists them", argv[0]);
	if (argc == 2 && !parse_hex(argv[1], UINT64_MAX, &value))
		return cli_usage("the value must be hexadecimal, of at most 64 bits, not '%s'",
				 argv[1]);
	if (argc < 2 && format == FORMAT_JSON)
		return cli_usage("--format json needs a register and a value");

	if (!argc)
		register_print_list(stdout);
	else if (argc == 1)
		register_print_layout(stdout, &found);
	else if (format == FORMAT_JSON)
		register_print_json(stdout, &found, value);
	else
		register_print(stdout, &found, value);
	return cli_close_output(stdout, NULL);
}

static const struct command command = {
	.name = "decode",
	.group = GROUP_MACHINE,
	.summary = "explain the value of a PMU register",
	.help = "Usage: pmuscope decode [REGISTER [VALUE]]\n"
		"\n"
		"Explains each field of VALUE. REGISTER is a name, such as PERFEVTSEL0, or an MSR\n"
		"address. Addresses and values are hexadecimal, with or without 0x. With no VALUE it\n"
		"shows the register's layout, and with no REGISTER it lists the registers.\n"
		"\n"
		"      --format FORMAT  text (default) or json\n",
	.run = run,
};
COMMAND(command);
