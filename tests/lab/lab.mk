STAGE := $(BUILD)/tests/lab/stage/stage

test-programs: $(STAGE)

.PHONY: test-lab
test-lab: $(BINARY) $(STAGE)
	@scripts/install-deps test
	BUILD=$(BUILD) CORE='$(CORE)' KERNELS='$(KERNELS)' tests/lab/run '$(ONLY)'

$(STAGE): $(call objects,$(wildcard tests/lab/stage/*.c)) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)
