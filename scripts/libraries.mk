# What this system's libraries offer. Giving CPUPOWER, TRACECMD or TRACEFS_1_6 as "no" builds without it.
PACKAGES := libtracefs libtraceevent libarchive libcjson zlib
has_package = $(shell $(PKG_CONFIG) --exists '$(1)' 2>/dev/null && echo yes || echo no)

# Without libcpupower, corenoise reads the same sysfs files itself.
ifndef CPUPOWER
CPUPOWER := $(shell echo 'int main(void) { return !cpuidle_state_count(0); }' | \
	$(CC) $(CPPFLAGS) $(LDFLAGS) -include cpuidle.h -xc - -lcpupower -o /dev/null 2>/dev/null && \
	echo yes || echo no)
endif
ifeq ($(CPUPOWER),yes)
ALL_CPPFLAGS += -DHAVE_LIBCPUPOWER
CPUPOWER_LIBS := -lcpupower
endif

# Without libtracecmd, a trace.dat is refused. Older releases cannot read all of today's files.
ifndef TRACECMD
TRACECMD := $(call has_package,libtracecmd >= 1.3)
endif
ifeq ($(TRACECMD),yes)
PACKAGES += libtracecmd
LEFT_OUT := src/trace/no_tracedat.c
else
LEFT_OUT := src/trace/dat/% tests/unit/test_tracedat.c
endif

# Before libtracefs 1.6, src/trace/tracefs/compat.h supplies four calls.
ifndef TRACEFS_1_6
TRACEFS_1_6 := $(call has_package,libtracefs >= 1.6)
endif
ifeq ($(TRACEFS_1_6),yes)
ALL_CPPFLAGS += -DHAVE_LIBTRACEFS_1_6
endif

# An older libtraceevent marks no field as __rel_loc, and no tracepoint that is read here has one.
RELATIVE_FIELDS := $(shell echo 'int flag = TEP_FIELD_IS_RELATIVE;' | \
	$(CC) $(PACKAGE_CFLAGS) $(CPPFLAGS) -include event-parse.h -fsyntax-only -xc - 2>/dev/null && \
	echo yes || echo no)
ifeq ($(RELATIVE_FIELDS),no)
ALL_CPPFLAGS += -DTEP_FIELD_IS_RELATIVE=0
endif

# Every object depends on this file, so the check comes first, and a changed answer rebuilds all.
CHOICES := $(foreach choice,CPUPOWER TRACECMD TRACEFS_1_6 RELATIVE_FIELDS,$(choice)=$($(choice)))
ifneq ($(file <$(BUILD)/choices),$(CHOICES))
.PHONY: $(BUILD)/choices
endif
$(BUILD)/choices:
	@CC='$(CC)' PKG_CONFIG='$(PKG_CONFIG)' scripts/check-libraries
	@[ $(TRACECMD) = yes ] || echo 'Building without libtracecmd 1.3 or later, so a trace.dat cannot be read.' >&2
	@mkdir -p $(@D) && echo '$(CHOICES)' >$@
