// SPDX-License-Identifier: MIT
#include "../interface.h"

const enum cause diagnosis = MISPREDICTS;
