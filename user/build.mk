# SPDX-License-Identifier: GPL-2.0

USER_PACKAGES := glib-2.0 jansson libzstd libdw libelf libnl-genl-3.0
USER_CFLAGS = -Iinclude -Iuser -DPMUSCOPE_VERSION='"$(VERSION)"' \
	$(patsubst -I%,-isystem %,$(shell pkg-config --cflags $(USER_PACKAGES)))
USER_LIBS = $(shell pkg-config --libs $(USER_PACKAGES)) -lpfm -lZydis -liberty -lm -pthread

USER_OBJECTS := $(patsubst %.c,$(B)/obj/%.o,$(wildcard user/*/*.c user/*/*/*.c))
COMMAND_OBJECTS := $(filter $(B)/obj/user/cmd/%,$(USER_OBJECTS))
# Everything below the commands; the unit tests link it too.
CORE := $(B)/obj/core.a

.PHONY: reader
all: reader
reader: $(B)/bin/pmuscope

$(B)/obj/user/%.o: user/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(USER_CFLAGS) -c $< -o $@

$(CORE): $(filter-out $(COMMAND_OBJECTS),$(USER_OBJECTS))
	@rm -f $@
	$(AR) qcs $@ $^

$(B)/bin/pmuscope: $(COMMAND_OBJECTS) $(CORE)
	@mkdir -p $(@D)
	$(CC) $(CFLAGS) $(LDFLAGS) $^ $(USER_LIBS) -o $@

-include $(USER_OBJECTS:.o=.d)
