#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/stacks.sh"
cd "$SCRATCH" || exit

# capture_of BINARY DIGEST_CYCLES: chase always takes the same time.
capture_of() {
	mapping "$SCRATCH/$1"
	trips "$(loop "$1" digest)" 200 "$2"
	trips "$(loop "$1" chase)" 100 "rand() < 0.1 ? 200 : 5"
}

# blocks FILTER ARGUMENTS...
blocks() {
	pmuscope diff --format json "${@:2}" 2>/dev/null | jq -r ".blocks[] | $1" | xargs
}

cc -O2 -g -fPIE -pie "$PROGRAMS/loops.c" -o prog
capture_of prog 10 >a.txt
SEED=2 capture_of prog 10 >again.txt
SEED=3 capture_of prog "trip % 2 ? 10 : 14" >slower.txt
SEED=4 capture_of prog "trip % 2 ? 6 : 14" >reshaped.txt

check "a rerun is within noise" exits_with 0 "No block moved" pmuscope diff --threshold 0 a.txt again.txt
check "a slower block, and by how much" same "slower digest 0.2 2" \
	"$(blocks 'select(.verdict != "same") | .verdict, .symbol, .change, .distance + 0' a.txt slower.txt)"
check "the other way round" same "faster same" "$(blocks .verdict slower.txt a.txt)"
check "the same mean in another shape" same "reshaped same" "$(blocks .verdict a.txt reshaped.txt)"
check "over the threshold" exits_with 1 "1 block is more than 15% slower" pmuscope diff --threshold 15 a.txt slower.txt
check "under the threshold" exits_with 0 "1 slower" pmuscope diff --threshold 25% a.txt slower.txt
check "getting faster never fails" exits_with 0 "1 faster" pmuscope diff --threshold 0 slower.txt a.txt
check "HTML charts the moved block" exits_with 0 "<figcaption>digest.*slower, mean \+20.0%" \
	pmuscope diff --format html a.txt slower.txt
check "CSV" same "slower,digest,0.2" \
	"$(pmuscope diff --format csv a.txt slower.txt 2>/dev/null | sed -n 2p | cut -d, -f1,3,6)"

cp prog old
cc -O2 -g -fPIE -pie -DREBUILT "$PROGRAMS/loops.c" -o prog
SEED=5 capture_of prog 15 >rebuilt.txt
matches='.symbol, .verdict, .matched_by, .before.start != .after.start'
check "a rebuild in place" same "digest slower position true chase same position true" \
	"$(blocks "$matches" a.txt rebuilt.txt)"
sed 's/<.*>/00:00 0 0/' a.txt >a-no-id.txt
sed 's/<.*>/00:00 0 0/' rebuilt.txt >rebuilt-no-id.txt
check "a rebuild that no build ID gives away" same "slower same" "$(blocks .verdict a-no-id.txt rebuilt-no-id.txt)"
mkdir kept
mv old kept/prog
check "a rebuild, with the old binary kept" same "digest slower similar code true chase same same code true" \
	"$(blocks "$matches" --symfs kept a.txt rebuilt.txt)"
mv prog other-name
SEED=5 capture_of other-name 15 >renamed.txt
check "a rebuild under another name" same "slower same" "$(blocks .verdict --symfs kept a.txt renamed.txt)"

head -n 3 a.txt >short.txt
check "a threshold with nothing to compare fails" exits_with 1 "no block could be compared" \
	pmuscope diff --threshold 5 a.txt short.txt
grep -v "$(printf %x $((LOAD_BASE + $(loop kept/prog chase | cut -d' ' -f1))))" a.txt >fewer.txt
check "a block that only one run has" exits_with 0 "% of the cycles after are in new blocks" pmuscope diff fewer.txt a.txt
check "one operand" exits_with 2 "two files" pmuscope diff a.txt

real=$SHARED/data/perf/skx-lbr-cycles-3proc.data
if [ -e "$real" ]; then
	check "a capture is the same as itself" exits_with 0 "No block moved" pmuscope diff --threshold 0 "$real" "$real"
	check "a capture without cycles" exits_with 1 "no timed trips" pmuscope diff "$real" "$SHARED/data/perf/wsm-lbr-nocycles.data"
else
	skip "real captures" "$real is missing"
fi
finish
