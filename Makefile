# SPDX-License-Identifier: GPL-2.0-only
VERSION := 0.1.0
BUILD ?= build
PKG_CONFIG ?= pkg-config

# CFLAGS, CPPFLAGS and LDFLAGS belong to whoever builds; what the code needs is kept apart.
CFLAGS ?= -O2 -g
WERROR ?= -Werror
WARNINGS := -Wall -Wextra -Wshadow -Wformat=2 -Wmissing-prototypes -Wvla $(WERROR)
PACKAGE_CFLAGS = $(patsubst -I%,-isystem %,$(shell $(PKG_CONFIG) --cflags $(PACKAGES) 2>/dev/null))
ALL_CPPFLAGS = -D_GNU_SOURCE -DCORENOISE_VERSION='"$(VERSION)"' -Iinclude -iquote src $(PACKAGE_CFLAGS) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -pthread -Wl,--as-needed $(LDFLAGS)
LIBS = $(shell $(PKG_CONFIG) --libs $(PACKAGES)) $(CPUPOWER_LIBS) -lm

.DEFAULT_GOAL := all
include scripts/libraries.mk

objects = $(patsubst %.c,$(BUILD)/%.o,$(1))
CLI_SOURCES := $(sort $(wildcard src/cli/*.c))
LIB_SOURCES := $(filter-out $(CLI_SOURCES) $(LEFT_OUT),$(sort $(wildcard src/*/*.c src/*/*/*.c)))
BINARY := $(BUILD)/corenoise
LIBRARY := $(BUILD)/libcorenoise.a

.PHONY: all run deps clean
.DELETE_ON_ERROR:
.SECONDARY:

all: $(BINARY)

$(BINARY): $(call objects,$(CLI_SOURCES)) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

$(LIBRARY): $(call objects,$(LIB_SOURCES))
	$(RM) $@
	$(AR) rcs $@ $^

$(BUILD)/%.o: %.c $(BUILD)/choices
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP -c -o $@ $<

deps:
	@scripts/install-deps build

# A second make, because the libraries' flags are known only once they are installed.
# A warning from a compiler that was never tried should not keep anyone from a scan.
# After sudo, the owner of the sources must still be able to build and clean.
run: deps
	@$(MAKE) --no-print-directory -s WERROR= all
	@[ -z "$$SUDO_UID" ] || chown -R --from=0 --reference=. $(BUILD)
	$(BINARY) $(ARGS)

clean:
	$(RM) -r $(BUILD)

include $(filter-out $(MAKEFILE_LIST),$(sort $(wildcard tests/*.mk tests/*/*.mk scripts/*.mk)))
-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/*/*/*/*.d)
