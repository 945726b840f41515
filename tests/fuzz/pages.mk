# This harness decodes by the formats of the unit tests' fake kernel.
$(BUILD)/tests/fuzz/fuzz_pages: $(call objects,tests/unit/fake_formats.c)
$(BUILD)/tests/fuzz/fuzz_pages: LIBS += $(LIBRARY)
