/* SPDX-License-Identifier: GPL-2.0 */
#ifndef RENDER_FORMAT_H
#define RENDER_FORMAT_H

enum format {
	FORMAT_TEXT,
	FORMAT_JSON,
	FORMAT_CSV,
	FORMAT_HTML,
};

#endif
