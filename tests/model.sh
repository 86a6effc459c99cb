# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# For the tests of `model` and `stat`. Source it after tap.sh.

# The numbers in these files are invented; their layout follows each tool's specification.
# shellcheck disable=SC2034
COUNTERS=$ROOT/tests/data/counters

# holds CONDITION COMMAND...: the command's JSON must satisfy the jq condition, in which
# `near(x)` compares with x to one part in 10,000.
holds() {
	local condition=$1 json
	shift
	json=$("$@") || return
	jq -e "def near(\$x): type == \"number\" and (. - \$x | fabs) <= 1e-4 * (\$x | fabs); $condition" \
		<<<"$json" || { jq -c 'del(.by_cpu, .by_time, .stat.readings)' <<<"$json"; return 1; }
}

# gives CONDITION ARGUMENT...: the same for `pmuscope model`.
gives() {
	holds "$1" pmuscope model --format json "${@:2}"
}

# jq takes seconds to start in the lab, so tests there run their commands first and it once.
later_names=()
later_conditions=()

# later NAME CONDITION COMMAND...: like `check NAME holds ...`, but judged by `settle`.
later() {
	local index=${#later_names[@]}
	later_names+=("$1")
	later_conditions+=("([.[$index] | try ($2) catch false] | length > 0 and all),")
	"${@:3}" >"$SCRATCH/later$index" 2>"$SCRATCH/errors$index" || echo null >"$SCRATCH/later$index"
}

# verdict RESULT INDEX
verdict() {
	[ "$1" = true ] || { cat "$SCRATCH/errors$2"; tr -d ' \n' <"$SCRATCH/later$2" | head -c 3000; false; }
}

settle() {
	local index results files=()
	for index in "${!later_names[@]}"; do
		files+=("$SCRATCH/later$index")
	done
	mapfile -t results < <(jq -s "${later_conditions[*]} empty" "${files[@]}")
	for index in "${!later_names[@]}"; do
		check "${later_names[index]}" verdict "${results[index]}" "$index"
	done
}
