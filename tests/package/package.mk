# Each of these takes minutes, and all but the first need root.
#
#   make test-package [ONLY=regex]     every form in which corenoise is built or shipped
#   make test-bare [SUITES=trixie]     the README's two commands, in a root that has only make
#   make test-too-old                  Debian 11, and the portable archive there
SUITES ?= bookworm trixie

.PHONY: test-package test-bare test-too-old
test-package:
	@scripts/install-deps build test package
	@$(MAKE) --no-print-directory -s all
	tests/package/run $(BUILD) '$(ONLY)'

test-bare: $(SUITES:%=$(BUILD)/roots/%.tar)
	@for root in $^; do tests/package/bare $$root || exit; done

test-too-old: $(BUILD)/roots/bullseye.tar
	@scripts/install-deps build test
	@$(MAKE) --no-print-directory -s portable
	@tests/package/too-old $< $(BUILD)/$(RELEASE)-linux-$$(uname -m).tar.gz

$(BUILD)/roots/%.tar:
	@scripts/install-deps package
	@tests/package/make-root $* $@
