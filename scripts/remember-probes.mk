# SPDX-License-Identifier: GPL-2.0
# fetch-kernel appends this to a kernel's Makefile.compiler. Each build tries some thirty options on
# the compiler, which under emulation takes longer than compiling; this skips those known to pass.

probes-file := $(dir $(lastword $(MAKEFILE_LIST)))passed-probes
passed-probes := $(file <$(probes-file))
probe-name = [$(subst $(srctree),,$(strip $(1)))]
$(eval run-probe = $(value try-run))
remember-probe = $(if $(REMEMBER_PROBES),$(file >>$(probes-file),$(probe-name)))
probe-passes = $(or $(findstring $(probe-name),$(passed-probes)), \
	$(if $(call run-probe,$(1),y,),$(remember-probe)y))
try-run = $(strip $(if $(probe-passes),$(2),$(3)))
