SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all

.PHONY: test test-cli test-sanitize
test:
	@scripts/install-deps build test
	@$(MAKE) --no-print-directory test-unit test-cli

test-cli: $(BINARY)
	CORENOISE=$(abspath $(BINARY)) tests/cli/run $(ONLY)

test-sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)' test-unit test-cli
