# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# Writes captures of real binaries with chosen timings, as the text that `perf script` prints.
# Where code lies comes from binutils, never from pmuscope.

export PROGRAMS=$ROOT/tests/cli/programs
LOAD_BASE=0x550000000000
# Keeps the user's build ID cache and debuginfod out of the results.
export HOME=$SCRATCH/home
unset DEBUGINFOD_URLS

build_id() {
	readelf -n "$1" | awk '/Build ID/ { print $3 }'
}

# mapping PATH [BUILD_ID [ADDRESS]]: the whole file, at LOAD_BASE.
mapping() {
	printf 'prog 7/7 1.000000: PERF_RECORD_MMAP2 7/7: [%s(0x10000000) @ 0 <%s>]: r-xp %s\n' \
		"${3:-$LOAD_BASE}" "${2-$(build_id "$1")}" "$1"
}

# symbol BINARY NAME: its address, in hexadecimal with 0x.
symbol() {
	printf '%#x\n' "0x$(nm "$1" | awk -v name="$2" '$3 == name { print $1 }')"
}

# loop BINARY FUNCTION: "START END" of the function's first backward conditional branch.
loop() {
	local at target
	while read -r at target; do
		if ((0x$target < 0x$at)); then
			echo "0x$target 0x$at"
			return
		fi
	done < <(objdump --no-show-raw-insn --disassemble="$2" "$1" |
		awk '$2 ~ /^j/ && $2 != "jmp" { print substr($1, 1, length($1) - 1), $3 }')
	return 1
}

# trips "START END" STACKS CYCLES [IP]: stacks of 10 trips round a loop, which take as long as the
# awk expression CYCLES says. It may use stack, trip and rand().
trips() {
	local start end
	read -r start end <<<"$1"
	awk -v stacks="$2" -v seed="${SEED:-1}" -v ip="$(printf %x $((LOAD_BASE + ${4:-$start})))" \
		-v entry="$(printf '%#x/%#x' $((LOAD_BASE + end)) $((LOAD_BASE + start)))" 'BEGIN {
		srand(seed)
		for (stack = 0; stack < stacks; stack++) {
			printf "prog 7/7 2.%06d: 1 branches: %s %s/P/-/-/0", stack, ip, entry
			for (trip = 0; trip <= 10; trip++)
				printf " %s/P/-/-/%d", entry, ('"$3"')
			print ""
		}
	}'
}
