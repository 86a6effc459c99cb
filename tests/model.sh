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
