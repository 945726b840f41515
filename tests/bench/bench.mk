# Each executable file here measures some figures; see corenoise-performance(7).
#
#   make bench [ONLY=PATTERN]     fails if a figure misses its target
SYNTH := $(BUILD)/tests/bench/synth/synth

$(SYNTH): $(call objects,$(wildcard tests/bench/synth/*.c tests/unit/fake_*.c)) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

.PHONY: bench
bench:
	@scripts/install-deps build test bench
	@$(MAKE) --no-print-directory -s $(BINARY) $(SYNTH)
	@status=0; for bench in $$(find tests/bench -maxdepth 1 -type f -perm -u+x | grep -E '$(ONLY)' | sort); do \
		echo "$${bench##*/}:"; \
		CORENOISE=$(abspath $(BINARY)) SYNTH=$(abspath $(SYNTH)) $$bench || status=1; \
	done; exit $$status
