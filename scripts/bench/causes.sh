#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# Scores the cause analysis against the lab's truth: with the lab as it comes, and with jitter,
# overlap and other latencies. docs/causes.md defines the score.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd)
missed=0

# score NAME MIN_RIGHT [SETTING]...: under 1% may be wrong.
score() {
	local folder=$root/build/score/$1 goal=$2
	shift 2
	echo "The lab with ${*:-its usual settings}"
	mkdir -p "$folder"
	"$root/scripts/score-causes" "$folder" "${@/#/--set=}" | tee "$folder/table"
	awk -v goal="$goal" '$1 == "mean" { met = $2 >= goal && $3 < 1 } END { exit !met }' \
		"$folder/table" || { echo "MISSED: at least $goal% right and under 1% wrong"; missed=1; }
}

score plain 95
score rough 0 jitter=20 overlap=50 l2-latency=11 l3-latency=75 dram-latency=330 mispredict-penalty=16
exit $missed
