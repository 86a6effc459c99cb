# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# TAP for shell tests. Source it, make checks, and end with `finish`.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
SHARED=${SHARED:-$ROOT/../shared}
PATH=$ROOT/build/bin:$PATH
SCRATCH=$(mktemp -d)
trap 'rm -rf "$SCRATCH"' EXIT
tap_count=0
tap_failed=0

# check NAME COMMAND...: passes if the command does; its output is shown only if it fails.
check() {
	local name=$1 output
	shift
	tap_count=$((tap_count + 1))
	if output=$("$@" 2>&1); then
		echo "ok $tap_count - $name"
	else
		tap_failed=$((tap_failed + 1))
		echo "not ok $tap_count - $name"
		echo "# ${output//$'\n'/$'\n'# }"
	fi
}

# skip NAME REASON
skip() {
	tap_count=$((tap_count + 1))
	echo "ok $tap_count - $1 # SKIP $2"
}

# same EXPECTED ACTUAL
same() {
	[ "$1" = "$2" ] || { printf 'expected: %s\nactual:   %s\n' "$1" "$2"; return 1; }
}

# between LOW HIGH ACTUAL
between() {
	awk -v low="$1" -v high="$2" -v x="$3" \
		'BEGIN { exit !(x ~ /^-?[0-9]/ && x + 0 >= low && x + 0 <= high) }' ||
		{ echo "expected $1 to $2, actual '$3'"; return 1; }
}

# exits_with STATUS PATTERN COMMAND...: the command's output must match the extended regex.
exits_with() {
	local expected=$1 pattern=$2 output status=0
	shift 2
	output=$("$@" 2>&1) || status=$?
	echo "$output"
	same "$expected" "$status" && grep -Eq -- "$pattern" <<<"$output"
}

# test_module NAME: the path of tests/modules/NAME, built for the running kernel.
test_module() {
	echo "$ROOT/build/tests/modules/$1/$(uname -r)/$1.ko"
}

finish() {
	echo "1..$tap_count"
	exit $((tap_failed > 0))
}
