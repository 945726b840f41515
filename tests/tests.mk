SANITIZERS := -fsanitize=address,undefined -fno-sanitize-recover=all
SANITIZED = BUILD=$(BUILD)/sanitize CFLAGS='-O1 -g $(SANITIZERS)'

.PHONY: test test-cli sanitize-programs test-sanitize
test:
	@scripts/install-deps build test
	@$(MAKE) --no-print-directory test-unit test-cli

test-cli: $(BINARY) $(BUILD)/tests/lab/stage/stage
	CORENOISE=$(abspath $(BINARY)) tests/cli/run '$(ONLY)'

sanitize-programs:
	$(MAKE) $(SANITIZED) all test-programs

test-sanitize: sanitize-programs
	$(MAKE) -j1 $(SANITIZED) test-unit test-cli
