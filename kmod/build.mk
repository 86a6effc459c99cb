# SPDX-License-Identifier: GPL-2.0
# Builds kernel modules for each lab kernel, and for the running one if its headers are installed.

KERNELS ?= 6.1 6.12
RUNNING_HEADERS := $(wildcard /lib/modules/$(shell uname -r)/build)
KERNEL_HEADERS = $(KERNELS:%=$(B)/kernels/%/build) $(RUNNING_HEADERS)

.PHONY: kernels modules
all: modules
kernels: $(KERNELS:%=$(B)/kernels/%/release)

$(B)/kernels/%/release:
	scripts/fetch-kernel $* $(B)/kernels

# $(call build_module,FOLDER,OUTPUT[,SOURCES]) is a recipe that leaves the modules of FOLDER's Kbuild
# file in OUTPUT/<release>/. SOURCES, relative to FOLDER, defaults to all of it.
build_module = @+for headers in $(KERNEL_HEADERS); do \
	scripts/build-module "$$headers" $(2) $(1) $(3) || exit; done

modules: kernels
	$(call build_module,.,$(B)/kmod,Kbuild kmod include)
