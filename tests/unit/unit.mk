# Each test_*.c is a cmocka program. The other files here are helpers that any of them may use.
UNIT_TESTS := $(patsubst %.c,$(BUILD)/%,$(filter-out $(LEFT_OUT),$(wildcard tests/unit/test_*.c)))
UNIT_HELPERS := $(BUILD)/tests/unit/helpers.a

$(UNIT_HELPERS): $(call objects,$(filter-out tests/unit/test_%,$(wildcard tests/unit/*.c)))
	$(RM) $@
	$(AR) rcs $@ $^

$(UNIT_TESTS): %: %.o $(UNIT_HELPERS) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS) -lcmocka

.PHONY: test-programs test-unit
test-programs: $(UNIT_TESTS)

test-unit: $(UNIT_TESTS)
	@status=0; for test in $^; do $$test || status=1; done; exit $$status
