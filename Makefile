# SPDX-License-Identifier: GPL-2.0
# Each folder's build.mk adds its own targets; everything lands in build/.

VERSION := 0.1.0
B := build

CFLAGS ?= -O2 -g
WARNINGS := -Wall -Wextra -Werror
COMPILE = $(CC) -std=gnu11 -D_GNU_SOURCE $(WARNINGS) $(CPPFLAGS) $(CFLAGS) -MMD -MP

.PHONY: all clean
.DELETE_ON_ERROR:
all:

include user/build.mk
include $(filter-out user/build.mk,$(wildcard */build.mk))

clean:
	rm -rf $(filter-out $(B)/kernels,$(wildcard $(B)/*))
