// SPDX-License-Identifier: GPL-2.0
#include "render/html/assets.h"

#define EMBED(symbol, file)                           \
	asm(".pushsection .rodata\n"                  \
	    ".global " #symbol "\n" #symbol ":\n"     \
	    ".incbin \"user/render/html/" file "\"\n" \
	    ".byte 0\n"                               \
	    ".popsection")

EMBED(page_css, "page.css");
EMBED(page_js, "page.js");
EMBED(report_css, "report.css");
EMBED(report_js, "report.js");
EMBED(histogram_js, "histogram.js");
