#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
# SMF 113, on dumps that are built here from IBM's record layout. Records are strings of hex digits.
. "$(dirname "$0")/../tap.sh"
. "$ROOT/tests/model.sh"
cd "$SCRATCH" || exit

SYSA=e2e8e2c1 SYSB=e2e8e2c2 Z15=f8f5f6f1 Z16=f3f9f3f1
MODEL=f7f0f140404040404040404040404040
START=$((0xdc00000000000000))
MINUTE=$((60 * 4096000000))

# word SIZE VALUE...
word() {
	printf "%0$(($1 * 2))x" "${@:2}"
}
triplet() {
	word 4 "$1" && word 2 "$2" "$3"
}
# segment CODE DIGITS
segment() {
	word 2 $((${#2} / 2 + 4)) && word 1 "$1" 0 && printf %s "$2"
}
# header TYPE SYSTEM SUBTYPE MINUTE: with the identification section; the data section is at 92.
header() {
	word 1 0x5e "$1" && word 4 0 0x0125001f "0x$2" 0 && word 2 "$3" 0 24
	triplet 0 0 0 && triplet 52 40 1 && triplet 92 84 1
	word 8 0 0 0 $((START + ($4 - 1) * MINUTE)) $((START + $4 * MINUTE))
}
# deltas SYSTEM MACHINE CPU CLASS SPEED FLAGS MINUTE CYCLES INSTRUCTIONS; P33 is a 4-byte 250.
deltas() {
	header 113 "$1" 1 "$7"
	word 8 "$START" $((START + $7 * MINUTE)) && word 2 "$3" && word 1 "$4" 0 && word 4 "$5"
	printf %s "$2$MODEL" && word 2 0 3 6 "$6" && triplet 170 12 2 && word 2 0 0 0 0 0 0 0 0 0
	word 2 1 0x8000 && triplet 194 8 2 && word 2 2 0 && triplet 210 4 2
	word 8 "$8" "$9" && word 4 500 250
}
# totals SYSTEM FLAGS MINUTE CYCLES INSTRUCTIONS
totals() {
	header 113 "$1" 2 "$3"
	word 8 "$START" $((START + $3 * MINUTE)) && word 1 0 0 && word 2 "$2" 3 6
	triplet 176 12 2 && triplet 200 8 4 && word 4 5000 && printf %s "$Z15$MODEL"
	word 2 0 0 0 0 0 0 0 0 0 0 && word 1 1 0 && word 2 2 && word 8 0 && word 1 2 0 && word 2 2
	word 8 0 "$4" "$5" 0 $(($5 / 2))
}
whole() {
	segment 0 "$("$@")"
}
bytes() {
	tr -d '\n' | tr a-f A-F | basenc --base16 -d
}

{
	whole header 70 $SYSA 1 1
	whole totals $SYSA 0x8000 0 0 0
	whole deltas $SYSA $Z15 0 0 2500 0 1 75000000000 1000
	whole deltas $SYSA $Z15 1 4 5000 0 1 75000000000 3000
	whole totals $SYSA 0x4000 1 77 77
	whole header 30 $SYSA 4 1
} | bytes >plain
check "subtype 1 among other types; its subtype 2 twin is not added" gives '.model == "z15" and
	(.total | .cycles == 150e9 and .instructions == 4000 and .prbstate == 0.125) and
	[.by_cpu_type[].cpu_type] == ["CP", "zIIP"] and .by_machine[0].machine == "8561-701"' plain
check "LPARCPU is worked at each CPU's own speed" gives '(.total.lparcpu | near(75)) and
	(.by_cpu[0].lparcpu | near(50)) and (.by_cpu[1].lparcpu | near(25))' plain
check "a dump given twice counts once" gives '.total.instructions == 4000' plain plain

record=$(deltas $SYSB $Z16 0 0 5200 0 2 6000 2000)
{
	segment 0 "$(segment 1 "${record:0:100}")"
	segment 0 "$(segment 3 "${record:100:60}")$(segment 2 "${record:160}")$(
		whole deltas $SYSB $Z16 0 0 5200 0x8000 3 1 1)"
} | bytes >blocked
check "blocks, spanned records, and an interval with lost data" gives '.total.cpi == 3 and
	(.notes[0] | test("lost counter data"))' blocked
check "each machine gets its own model" gives '.model == "z" and .total.instructions == 6000 and
	[.by_system[] | .system, .model] == ["SYSB", "z16", "SYSA", "z15"] and (.by_time | length) == 2' plain blocked

{ whole totals $SYSA 0x8000 0 1000 100; whole totals $SYSA 0x4000 1 5000 1100; } | bytes >first
{ whole totals $SYSA 0x4000 2 7000 2100; whole totals $SYSA 0x4000 3 10 10; } | bytes >second
check "subtype 2 is differenced across files, and a fall is a new baseline" gives '.total |
	.cycles == 6000 and .instructions == 2000 and .prbstate == 0.5 and (.seconds | near(120))' second first

head -c -400 plain >short
check "a cut dump gives what it has, and says so" gives '.total.instructions == 1000 and
	(.notes[0] | test("cut short"))' short
whole header 70 $SYSA 1 1 | bytes >other
check "a dump without type 113" exits_with 1 "none of its 1 SMF records" pmuscope model other
deltas $SYSA $Z15 0 0 2500 0 1 1 1 | bytes >unframed
check "a dump without RDWs" exits_with 1 "record descriptor words" pmuscope model unframed
finish
