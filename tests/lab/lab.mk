STAGE := $(BUILD)/tests/lab/stage/stage

test-programs: $(STAGE)

.PHONY: test-lab
test-lab: $(BINARY) $(STAGE) $(BUILD)/daemons
	@scripts/install-deps test
	BUILD=$(BUILD) CORE='$(CORE)' KERNELS='$(KERNELS)' tests/lab/run '$(ONLY)'

$(STAGE): $(call objects,$(wildcard tests/lab/stage/*.c)) $(LIBRARY)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $^ $(LIBS)

# Debian's own, for the guests. Installed, they would start to tune this machine.
$(BUILD)/daemons:
	@scripts/install-deps lab
	rm -rf $@.new && mkdir -p $@.new && cd $@.new && apt-get -qq -o APT::Sandbox::User=$$(id -un) download tuned irqbalance && \
		for deb in *.deb; do dpkg-deb -x $$deb . && rm $$deb; done
	@# The Makefile would take its *.d folders for lists of dependencies.
	find $@.new -name '*.d' -prune -exec rm -r {} +
	mv $@.new $@

# Against the libraries of the arm64 guest.
.PHONY: cross-arm64
cross-arm64:
	@scripts/install-deps arm64
	@root=$$(tests/lab/fetch arm64) && \
	PKG_CONFIG_SYSROOT_DIR=$$root PKG_CONFIG_LIBDIR=$$root/usr/lib/aarch64-linux-gnu/pkgconfig \
	$(MAKE) --no-print-directory -s BUILD=$(BUILD)/arm64 CC="aarch64-linux-gnu-gcc --sysroot=$$root" \
		CPUPOWER=no $(patsubst $(BUILD)/%,$(BUILD)/arm64/%,$(BINARY) $(STAGE))
