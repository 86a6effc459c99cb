// SPDX-License-Identifier: MIT
#include "../interface.h"

/* TODO: record the slow program and read its report, before you guess. */
const enum cause diagnosis = NO_IDEA;
