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
