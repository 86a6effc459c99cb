# SPDX-License-Identifier: GPL-2.0

UNIT_TESTS := $(patsubst %.c,$(B)/%,$(wildcard tests/unit/*_test.c))
UNIT_SUPPORT := $(filter-out %_test.c,$(wildcard tests/unit/*.c))

.PHONY: test-programs
test-programs: $(UNIT_TESTS)

$(B)/tests/unit/%: tests/unit/%.c $(UNIT_SUPPORT) $(CORE)
	@mkdir -p $(@D)
	$(COMPILE) -Wno-unused-parameter $(USER_CFLAGS) $(LDFLAGS) $(UNIT_SUPPORT) $< $(CORE) \
		$(USER_LIBS) -lcmocka -o $@

-include $(UNIT_TESTS:=.d)
