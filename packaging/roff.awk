# SPDX-License-Identifier: GPL-2.0

# Plain text as a line of a manual page.
function roff(text) {
	gsub(/\\/, "\\e", text)
	gsub(/-/, "\\-", text)
	gsub(/'/, "\\(aq", text)
	sub(/^\./, "\\\\\\&.", text)
	return text
}

function title(page, section) {
	printf ".TH %s %d %s \"pmuscope %s\" \"pmuscope manual\"\n", toupper(page), section, date, version
	print ".nh\n.ad l"
}
