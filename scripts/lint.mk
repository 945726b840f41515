C_FILES = $(shell find src include tests -name '*.[ch]')
SHELL_FILES = $(shell grep -rlE '^(.!.*(/| )(ba)?sh$$|. shellcheck shell=)' .ci scripts src tests)
TIDY_STAMPS = $(patsubst %.c,$(BUILD)/%.tidy,$(filter %.c,$(C_FILES)))
# How far the analyser follows each function. Its default, 225000, takes three times as long.
TIDY_NODES ?= 75000

.PHONY: lint lint-format lint-tidy lint-shell lint-man lint-layers format
lint:
	@scripts/install-deps build test lint
	@$(MAKE) --no-print-directory lint-format lint-layers lint-shell lint-man lint-tidy

lint-format:
	@clang-format --dry-run -Werror $(C_FILES)

lint-layers:
	scripts/check-layers

lint-shell:
	@shellcheck -x -P SCRIPTDIR $(SHELL_FILES)

# Any message fails, except about other packages' pages, which need not be installed.
lint-man:
	@cd man && ! mandoc -Tlint *.[1-8] 2>&1 | \
		grep -vP 'referenced manual not found: Xr (?!corenoise)|outdated mandoc.db'

lint-tidy:
	@$(MAKE) --no-print-directory -s $(TIDY_STAMPS)

# Through the object, so that a changed header checks its users again.
$(BUILD)/%.tidy: %.c $(BUILD)/%.o .clang-tidy
	@clang-tidy --quiet $< -- $(ALL_CPPFLAGS) -std=gnu11 \
		-Xclang -analyzer-config -Xclang max-nodes=$(TIDY_NODES) >$@.log 2>&1 || { cat $@.log; exit 1; }
	@mv $@.log $@

format:
	@clang-format -i $(C_FILES)
