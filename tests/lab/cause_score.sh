#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# A few of the workloads that `make bench` scores against the lab's truth, and the score itself.
# shellcheck source=tests/tap.sh
. "$(dirname "$0")/../tap.sh"
cd "$SCRATCH" || exit
export SCORES=. WORKLOADS="split-loads.slow forwarding.slow denormals.slow transpose.slow"
WORKLOADS+=" scratch-buffer.slow unrolling.slow dependent-misses.slow"

# score FIELD TRUTH: of the split loads, against that truth.
score() {
	"$ROOT/build/tests/tools/score_causes" split-loads.slow.data "$2" <split-loads.slow.json |
		awk -v field="$1" '$1 == "score" { print field == "right" ? $2 : $3 }'
}

check "they are recorded" "$ROOT/scripts/record-truth" .
"$ROOT/scripts/score-causes" . >table
for name in $WORKLOADS; do
	check "$name: at least 75% has the right cause and instruction" \
		between 75 100 "$(awk -v name="$name" '$1 == name { print $2 }' table)"
done

# Of its 360 cycles, a load from DRAM spends those from 14 to 80 as one from L3 would.
check "the stalls of a miss pass through the nearer levels" between 0.16 0.2 \
	"$(jq '.causes[] | select(.cause == "l3").stall_share' dependent-misses.slow.json)"

sed 's/\tsplit\t/\tl2\t/' split-loads.slow.truth >renamed
check "a wrong cause would be counted" between 75 100 "$(score wrong renamed)"
while read -r address rest; do
	printf '%#x %s\n' $((address + 1)) "$rest"
done < <(grep -v '^#' split-loads.slow.truth) >moved
check "and so would a wrong instruction" between 75 100 "$(score wrong moved)"
check "which is never right" between 0 5 "$(score right moved)"
finish
