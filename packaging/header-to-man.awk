# SPDX-License-Identifier: GPL-2.0
# Turns a public header into a manual page: its comments become prose between its declarations.
# Takes page, names, header, version and date.

function code(on) {
	if (on != in_code)
		print on ? ".RS 4\n.EX" : ".EE\n.RE"
	in_code = on
}

function prose(text) {
	gsub(/^ ?\/?\*+\/? ?| ?\*\/$/, "", text)
	text = roff(text)
	gsub(/@[a-z_]+/, "\\fI&\\fR", text)
	gsub(/\\fI@/, "\\fI", text)
	if (text ~ /^[ \t]/)
		print ".br"
	if (text != "")
		print text
}

BEGIN {
	title(page, 3)
	print ".SH NAME\n" page names " \\- libpmuscope's " header
	print ".SH SYNOPSIS\n.B #include <pmuscope/" header ">\n.SH DESCRIPTION"
}

/SPDX-License|^#(ifn?def|endif|include)|^#define [A-Z_]+_H$|^extern "C"/ { next }
/^}$/ && previous == "" { next }
{ previous = $0 }

/^$/ {
	if (in_code)
		gap = 1
	next
}

/^\/\*/ {
	code(0)
	print ".PP"
	in_comment = 1
}

in_comment {
	in_comment = !/\*\/$/
	prose($0)
	next
}

{
	if (!in_code)
		print ".PP"
	else if (gap)
		print ""
	gap = 0
	code(1)
	print roff($0)
}

END {
	code(0)
	print ".SH SEE ALSO\nlibpmuscope(3), pmuscope(1)"
}
