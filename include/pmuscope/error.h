/* SPDX-License-Identifier: MIT */
#ifndef PMUSCOPE_ERROR_H
#define PMUSCOPE_ERROR_H

/*
 * A call that fails returns a negative errno and, unless its last argument is NULL, leaves there a
 * sentence for the user that names the cause.
 */
struct pmuscope_error {
	char message[512];
};

#endif
