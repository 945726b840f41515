.PHONY: test-package test-bare
test-package:
	@scripts/install-deps build test package
	@$(MAKE) --no-print-directory -s all
	tests/package/run $(BUILD) '$(ONLY)'

test-bare:
	@scripts/install-deps package
	tests/package/bare
