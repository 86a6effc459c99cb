// SPDX-License-Identifier: GPL-2.0
#include <sys/stat.h>
#include <unistd.h>

#include "guest.h"

int main(void)
{
	static const char hostname[] = "lab";
	int port, module_watch;

	umask(022);
	if (sethostname(hostname, sizeof(hostname) - 1))
		die("cannot name the machine");
	mount_kernel_filesystems();
	load_drivers();
	mount_host();
	port = port_open();
	module_watch = job_flag(FLAG_DEBUGGER) ? watch_modules() : -1;
	offer_module();
	if (module_watch >= 0)
		announce_module(module_watch);
	relay_command(port, module_watch);

	/* The host stops the machine once it has read everything. */
	for (;;)
		pause();
}
