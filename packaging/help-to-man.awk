# SPDX-License-Identifier: GPL-2.0
# Turns a --help text into a manual page. Takes page, summary, related, version and date.

function section(name) {
	if (name != current)
		print ".SH " name
	current = name
}

BEGIN {
	title(page, 1)
	print ".SH NAME\n" roff(page) " \\- " roff(summary)
}

NR == 1 || (current == "SYNOPSIS" && /^ +pmuscope/) {
	section("SYNOPSIS")
	sub(/^(Usage:)? +/, "")
	sub(/^pmuscope( [a-z]+)?/, "\001&\002")
	line = roff($0)
	sub(/\001/, "\\fB", line)
	sub(/\002/, "\\fR", line)
	print line "\n.br"
	next
}

/^$/ {
	in_list = 0
	new_paragraph = 1
	next
}

# "  term  text", where the term is an option or a command.
/^ +-/ || /^  [^ ].*  [^ ]/ || (page == "pmuscope" && /^  [a-z]/) {
	section(/^ +-/ ? "OPTIONS" : current)
	sub(/^ +/, "")
	gap = match($0, page == "pmuscope" ? " +" : "  +")
	print ".TP\n\\fB" roff(gap ? substr($0, 1, gap - 1) : $0) "\\fR"
	if (gap)
		print roff(substr($0, gap + RLENGTH))
	in_list = 1
	next
}

in_list && sub(/^ +/, "") {
	print roff($0)
	next
}

{
	if (current == "SYNOPSIS")
		section("DESCRIPTION")
	else if (new_paragraph || in_list)
		print ".PP"
	new_paragraph = in_list = 0
	print roff($0)
}

END {
	print ".SH EXIT STATUS\n0 when done, 1 on failure and 2 for wrong usage."
	print "\\fBrecord\\fR, \\fBstat\\fR and \\fBlab\\fR pass on their command's."
	print ".SH SEE ALSO\n" roff(related)
}
