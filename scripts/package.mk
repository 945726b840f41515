# Each of dist, deb, rpm and portable leaves its result in build/.
RELEASE := corenoise-$(VERSION)
SOURCE_ARCHIVE := $(BUILD)/$(RELEASE).tar.gz
SOURCE_DATE_EPOCH ?= $(or $(shell git log -1 --format=%ct 2>/dev/null),$(shell date +%s))
MAINTAINER ?= corenoise maintainers <corenoise@packages.example.org>

.PHONY: dist deb rpm build-deb build-rpm portable
dist:
	@mkdir -p $(BUILD)
	tar -czf $(SOURCE_ARCHIVE) --transform 's,^,$(RELEASE)/,S' --sort=name --owner=0 --group=0 \
		--mtime=@$(SOURCE_DATE_EPOCH) --exclude=__pycache__ \
		$(wildcard Makefile README.md LICENSE .clang-* include man scripts src tests)

# A second make, because what the libraries offer is known only once they are installed.
deb rpm:
	@scripts/install-deps build $@
	@$(MAKE) --no-print-directory build-$@

build-deb: DEB := $(BUILD)/deb/$(RELEASE)
build-deb: $(BUILD)/choices dist
	$(RM) -r $(BUILD)/deb && mkdir $(BUILD)/deb
	tar -xzf $(SOURCE_ARCHIVE) -C $(BUILD)/deb
	cp -r scripts/debian $(DEB)
	sed -i 's/@MAINTAINER@/$(MAINTAINER)/' $(DEB)/debian/control
	printf 'corenoise (%s) unstable; urgency=medium\n\n  * Release %s.\n\n -- %s  %s\n' \
		$(VERSION) $(VERSION) '$(MAINTAINER)' "$$(date -uR -d @$(SOURCE_DATE_EPOCH))" \
		>$(DEB)/debian/changelog
	cd $(DEB) && env -u MAKEFLAGS -u MAKELEVEL -u BUILD dpkg-buildpackage -b --no-sign \
		$(if $(CPUPOWER_LIBS),,-Ppkg.corenoise.nocpupower)
	mv $(BUILD)/deb/corenoise_*.deb $(BUILD)

# On a system that does not keep its packages with rpm, rpmbuild would find none of them.
RPMFLAGS ?= $(shell rpm -q rpm >/dev/null 2>&1 || echo --nodeps)
build-rpm: $(BUILD)/choices dist
	$(RM) -r $(BUILD)/rpm
	env -u MAKEFLAGS -u MAKELEVEL -u BUILD rpmbuild -bb $(RPMFLAGS) \
		$(if $(CPUPOWER_LIBS),,--without cpupower) $(if $(filter yes,$(TRACECMD)),,--without tracecmd) \
		--define '_topdir $(abspath $(BUILD))/rpm' \
		--define '_sourcedir $(abspath $(BUILD))' scripts/corenoise.spec
	mv $(BUILD)/rpm/RPMS/*/$(RELEASE)-*.rpm $(BUILD)

# libarchive would bring libxml2 and 30 MB of ICU for xar, which corenoise never uses. So it is
# linked statically, with xar's entry in its table of formats pointed elsewhere. It is offered
# all the libraries of the shared one, and the linker keeps those that it uses.
NO_XAR := -Wl,--defsym=archive_write_set_format_xar=archive_write_set_format_gnutar
STATIC_LIBARCHIVE = $(filter /%,$(shell $(CC) -print-file-name=libarchive.a))
PORTABLE_LIBS = $(if $(STATIC_LIBARCHIVE),$(NO_XAR) $(STATIC_LIBARCHIVE) \
	$(filter /%,$(shell ldd $(STATIC_LIBARCHIVE:.a=.so))))

$(BUILD)/portable/program: $(call objects,$(CLI_SOURCES)) $(LIBRARY)
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS) -s -o $@ $^ $(PORTABLE_LIBS) $(LIBS)

$(BUILD)/portable/launcher: $(BUILD)/scripts/portable/launcher.o
	@mkdir -p $(@D)
	$(CC) $(ALL_CFLAGS) -static-pie -s -o $@ $^

portable: $(BUILD)/portable/program $(BUILD)/portable/launcher
	scripts/portable/pack $^ $(BUILD)/$(RELEASE)-linux-$$(uname -m)

C_FILES += scripts/portable/launcher.c

