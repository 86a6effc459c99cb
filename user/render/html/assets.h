/* SPDX-License-Identifier: GPL-2.0 */
/* The style sheets and scripts of this folder, built into the program. */
#ifndef RENDER_HTML_ASSETS_H
#define RENDER_HTML_ASSETS_H

extern const char page_css[], page_js[], report_css[], report_js[], histogram_js[];

#endif
