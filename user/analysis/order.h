/* SPDX-License-Identifier: GPL-2.0 */
#ifndef ANALYSIS_ORDER_H
#define ANALYSIS_ORDER_H

/* -1, 0 or 1, as a comparison function returns. */
#define ORDER(a, b) (((a) > (b)) - ((a) < (b)))

#endif
