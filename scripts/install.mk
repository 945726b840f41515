PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
UNITDIR ?= $(PREFIX)/lib/systemd/system
BASHDIR ?= $(DATADIR)/bash-completion/completions
ZSHDIR ?= $(DATADIR)/zsh/site-functions
INSTALL ?= install

# $(call each_installed,ACTION) calls ACTION with a directory, and the files that go there.
define each_installed
$(call $(1),$(BINDIR),$(BINARY))
$(call $(1),$(MANDIR)/man1,$(wildcard man/*.1))
$(call $(1),$(MANDIR)/man5,$(wildcard man/*.5))
$(call $(1),$(MANDIR)/man7,$(wildcard man/*.7))
$(call $(1),$(DATADIR)/corenoise/schema,$(wildcard scripts/schema/*))
$(call $(1),$(DATADIR)/corenoise/examples,$(wildcard scripts/examples/*))
$(call $(1),$(DATADIR)/corenoise/ansible,$(wildcard scripts/ansible/*))
$(call $(1),$(UNITDIR),$(wildcard scripts/systemd/*))
$(call $(1),$(BASHDIR),scripts/completion/corenoise)
$(call $(1),$(ZSHDIR),scripts/completion/_corenoise)
endef

# A page's other names are links within its section, and stay links.
put = for file in $(2); do \
	if [ -x $$file ]; then mode=755; else mode=644; fi; \
	$(INSTALL) -D -m $$mode -t '$(DESTDIR)$(1)' $$file || exit; \
	[ ! -L $$file ] || cp -P --remove-destination $$file '$(DESTDIR)$(1)' || exit; done
take_away = $(RM) $(foreach file,$(notdir $(2)),'$(DESTDIR)$(1)/$(file)')

.PHONY: install uninstall
install: $(BINARY)
	@$(call each_installed,put)
	@echo 'installed in $(DESTDIR)$(PREFIX)'

uninstall:
	@$(call each_installed,take_away)
	@rmdir '$(DESTDIR)$(DATADIR)/corenoise'/* '$(DESTDIR)$(DATADIR)/corenoise' 2>/dev/null || :
