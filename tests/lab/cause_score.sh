#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Two of the workloads that `make bench` scores against the lab's truth.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
cd "$SCRATCH" || exit

score() {
	WORKLOADS="mixed two-loads" "$ROOT/scripts/score-causes" . >table
}

check "they are recorded and scored" score
for name in mixed two-loads; do
	read -r _ right wrong _ located < <(grep "^$name " table)
	check "$name: at least 95% right" between 95 100 "$right"
	check "$name: under 1% wrong" between 0 1 "$wrong"
	check "$name: the right instruction" between 75 100 "$located"
done

# The same truth, but with L2's and L3's cycles swapped.
awk '!/^#/ { l2 = $5; $5 = $6; $6 = l2 } 1' two-loads.truth >swapped
check "wrong causes would be counted" between 10 100 \
	"$("$ROOT/build/tests/tools/score_causes" two-loads.data swapped | awk 'NR == 1 { print 100 * $3 / $1 }')"
finish
