#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# The HTML report, in a real browser.
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/stacks.sh"
cd "$SCRATCH" || exit

evil='evil</script><!--<script><img src=x onerror="injected=1">'
cc -O2 -g -fPIE -pie "$PROGRAMS/loops.c" -o plain
objcopy --redefine-sym "chase=$evil" plain prog
{
	echo "# cpudesc : pmuscope lab"
	mapping "$SCRATCH/prog"
	trips "$(loop plain digest)" 500 "trip == 3 ? 90 : 10"
	trips "$(loop plain chase)" 10 400
	awk 'BEGIN { for (i = 0; i < 9998; i++)
		printf "prog 7/7 3.0: 1 branches: 1 0x%x/0x1/P/-/-/3 0x1/0x%x/P/-/-/3\n", 4104 + 16 * i, 4096 + 16 * i }'
} >prog.txt
pmuscope report --format html prog.txt -o report.html 2>/dev/null
check "names are never markup" same 0 "$(grep -c '<img' report.html)"

if ! command -v chromium >/dev/null; then
	skip "the report works in a browser" "chromium is not installed"
	finish
fi

flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking
	--disable-component-update --disable-sync --user-data-dir="$SCRATCH/profile")
[ "$EUID" != 0 ] || flags+=(--no-sandbox)
{ cat report.html; echo "<script>{"; cat "$PROGRAMS/probe.js"; echo "}</script>"; } >probed.html
encoded=$(timeout 120 chromium "${flags[@]}" --dump-dom "file://$SCRATCH/probed.html" 2>/dev/null |
	sed -n 's/.*SEEN \(%.*\) END.*/\1/p')

seen() {
	printf %b "${encoded//%/\\x}" | jq -r "$1" | paste -sd '|'
}

check "all blocks are there, but few rows are made" same "10,000 of 10,000|true" "$(seen '.matches, .rowsMade < 200')"
check "the costliest comes first" same "digest|5,000|18.0" "$(seen '.first[1, 4, 5]')"
check "both charts label the spikes" same \
	"baseline 50.0%|baseline 90.0%|unexplained 10.0%|unexplained 50.0%" "$(seen '.labels | sort[]')"
check "disassembly with source" same "true|true" "$(seen '.code | any(test("^imul")), any(test("the inlined line"))')"
check "a click sorts" same 400.0 "$(seen '.slowest[5]')"
check "search finds a hostile name, as text" same "$evil|0" "$(seen '.found[], .injected')"
check "it is marked as emulated and fetches nothing" same "1|0" "$(seen '.emulated, .fetched')"
finish
