#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The findings in two captures from a Xeon Gold 6154, beside what their programs' code shows.
# PROGRAMS is the folder that holds propeller_sample_2.bin and bimodal_sample.x.bin, from
# propeller/testdata in github.com/NanQin555/llvm-propeller at 669e0bfbdd0b. CAPTURES holds the captures.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
captures=${CAPTURES:-$root/../shared/data/perf}
if [ ! -d "${PROGRAMS:-}" ] || [ ! -d "$captures" ]; then
	echo "Skipped: set PROGRAMS and CAPTURES; the top of $0 says how."
	exit 0
fi
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
missed=0

# analyse CAPTURE PROGRAM RECORDED_NAME
analyse() {
	cp "$PROGRAMS/$2" "$scratch/$3"
	"$root/build/bin/pmuscope" report --symfs "$scratch" --format json "$1" >"$scratch/json"
	basename "$1"
	jq -r 'def percent: . * 1000 | round / 10;
		(.findings | group_by(.cause) | map([(map(.share) | add), .[0].cause]) | sort | reverse[] |
			"  \(.[0] | percent)% \(.[1])"), "  \(.unexplained | percent)% unexplained"' "$scratch/json"
	goal "at most 10% is unexplained" '.unexplained <= 0.1'
}

# goal WORDS FILTER
goal() {
	if jq -e "$2" "$scratch/json" >/dev/null; then
		echo "  met: $1"
	else
		echo "  MISSED: $1"
		missed=1
	fi
}

# By `perf script -F ip`, 19% of the samples are just after the one idiv, and 16% after the other.
analyse "$captures/skx-lbr-cycles-3proc.data" propeller_sample_2.bin propeller_sample.bin
goal "the idiv at 0x11a0 takes 19%, and the one at 0x127f 16%" \
	'[.findings[] | select(.cause == "divide") | [.instruction, (.share * 100 | round)]][:2] ==
		[["0x11a0", 19], ["0x127f", 16]]'
goal "the sum that 0x126b stores comes round through a divide" \
	'first(.findings[] | select(.cause == "chain")).chain | .cycles and .instructions[-1].offset == "0x126b"'

analyse "$captures/skx-lbr-cycles-bimodal.data" bimodal_sample.x.bin propeller_bimodal_sample.bin.gen
goal "the largest finding is the chain from the load at 0x9c8 to the store at 0x9e4" \
	'.findings[0] | .cause == "chain" and
		[.chain.instructions[].offset] == ["0x9c8", "0x9d0", "0x9d4", "0x9e4"]'
goal "its block takes 14 to 15 cycles, and 6 on the first trip of the loop" \
	'.blocks[0] | .baseline >= 14 and .baseline <= 15 and
		(.spikes[0] | .median == 6 and .grounds == "catching_up" and .path.first_trip)'

# From testdata in github.com/google/autofdo: another build, on a Xeon Platinum 8173M.
if [ -f "$PROGRAMS/propeller_sample_1.perfdata1" ]; then
	analyse "$PROGRAMS/propeller_sample_1.perfdata1" propeller_sample_1.bin propeller_sample_1.bin.gen
fi
exit $missed
