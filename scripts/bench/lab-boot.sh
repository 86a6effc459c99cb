#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# What the emulated PMU adds to the lab's boot. QEMU without it is the floor; the goal is 1.3 times
# that, which reaches the command within 10 s on a 2 GHz host.
set -euo pipefail
PATH=$(dirname "$0")/../../build/bin:$PATH
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# The lab passes the plugin last.
# shellcheck disable=SC2016
printf '#!/bin/bash\nexec qemu-system-x86_64 "${@:1:$#-2}"\n' >"$scratch/qemu-without-pmu"
chmod +x "$scratch/qemu-without-pmu"

fastest_boot() {
	local TIMEFORMAT=%R
	for _ in 1 2 3; do
		{ time pmuscope lab "$@" -- true </dev/null 2>&3 || echo -1; } 2>&1
	done 3>&2 | sort -n | sed -n 1p
}

for kernel in 6.1 6.12; do
	awk -v kernel=$kernel -v lab="$(fastest_boot --kernel $kernel)" \
		-v floor="$(fastest_boot --kernel $kernel --no-module --qemu "$scratch/qemu-without-pmu")" \
		'BEGIN {
			printf "Linux %s: %.1f s, %.2f times the %.1f s without a PMU\n",
				kernel, lab, lab / floor, floor
			exit lab < 0 || floor < 0 || lab > 1.3 * floor
		}'
done
