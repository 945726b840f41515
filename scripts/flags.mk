# Hardening. Where the builder's own flags already decide one of these, theirs stands.
unless = $(if $(filter $(1),$(CPPFLAGS) $(CFLAGS) $(LDFLAGS)),,$(2))
OPTIMISED = $(filter-out -O0,$(lastword $(filter -O%,$(CFLAGS))))
FORTIFIED = $(findstring _FORTIFY_SOURCE,$(CPPFLAGS) $(CFLAGS))
FORTIFY = $(if $(OPTIMISED),$(if $(FORTIFIED),,-U_FORTIFY_SOURCE -D_FORTIFY_SOURCE=2))

ALL_CFLAGS += $(call unless,-fsanitize=%,$(FORTIFY)) \
	$(call unless,-fstack-protector% -fno-stack-protector,-fstack-protector-strong) \
	$(call unless,-fno-stack-clash-protection,-fstack-clash-protection) \
	$(call unless,-fno-pie -fno-PIE -fpic -fPIC,-fPIE)
ALL_LDFLAGS += $(call unless,-no-pie -static%,-pie -Wl$(comma)-z$(comma)now) -Wl,-z,relro
comma := ,

# Not every distribution ships libcpupower. Without it, or with CPUPOWER=no, corenoise reads the
# same sysfs files itself.
ifndef CPUPOWER
CPUPOWER := $(shell echo 'int main(void) { return !cpuidle_state_count(0); }' | \
	$(CC) $(CPPFLAGS) $(LDFLAGS) -include cpuidle.h -xc - -lcpupower -o /dev/null 2>/dev/null && echo yes)
endif
ifeq ($(CPUPOWER),yes)
ALL_CPPFLAGS += -DHAVE_LIBCPUPOWER
CPUPOWER_LIBS := -lcpupower
endif

# With an older libtracefs, or with TRACEFS_1_6=no, src/trace/tracefs/compat.h supplies four calls.
ifndef TRACEFS_1_6
TRACEFS_1_6 := $(shell $(PKG_CONFIG) --atleast-version=1.6 libtracefs 2>/dev/null && echo yes)
endif
ifeq ($(TRACEFS_1_6),yes)
ALL_CPPFLAGS += -DHAVE_LIBTRACEFS_1_6
endif
