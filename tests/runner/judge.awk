# SPDX-License-Identifier: GPL-2.0
# Judges one test's TAP. Takes name, status ("EXIT_STATUS SECONDS", empty if the test never ended)
# and counts, a file that receives "PASSED FAILED SKIPPED".

/^1\.\.[0-9]+/ {
	planned += substr($1, 4)
	has_plan = 1
	if ($1 == "1..0" && /# SKIP/) {
		skipped_whole = 1
		skips = skips "\n    " $0
	}
}

/^(not )?ok [0-9]/ {
	if (/# SKIP/) {
		skipped++
		skips = skips "\n    " $0
		next
	}
	if (/^ok/) {
		passed++
		next
	}
	failed++
}

{ output = output "\n    " $0 }

function trouble(code) {
	if (status == "")
		return "did not finish"
	if (code == 124)
		return "timed out"
	if (!has_plan)
		return "ended with status " code " and no plan"
	if (planned != passed + failed + skipped)
		return "ran " (passed + failed + skipped) " of " planned " tests"
	if (!planned && !skipped_whole)
		return "tested nothing"
	# 4 is how a kselftest says that it skipped.
	if (code && !failed && !(code == 4 && (skipped || skipped_whole)))
		return "ended with status " code
	return ""
}

END {
	split(status, ending, " ")
	reason = trouble(ending[1] + 0)
	failed += reason != ""
	skipped += skipped_whole
	print passed + 0, failed, skipped >counts
	if (failed)
		print "FAIL " name ": " (reason ? reason : failed " failed") output
	else
		printf "%s %s (%d in %d s)%s\n", passed ? "ok  " : "skip", name, passed, ending[2], skips
}
