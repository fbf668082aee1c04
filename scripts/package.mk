# Installing, and the tarball. The command finds the library at ../lib, so the tree can be moved as a whole.

PREFIX ?= /usr/local
DIST_DIR ?= $(BUILD)
DIST_NAME = jlockprof-$(VERSION)-linux-$(shell uname -m)
DIST_TREE = $(DIST_DIR)/$(DIST_NAME)

# install unlinks the old file first. Writing over a library would crash the JVMs that have it mapped.
define install_tree
install -D -m 755 $(COMMAND) "$1/bin/jlockprof"
install -D -m 644 $(LIBRARY) "$1/lib/libjlockprof.so"
install -D -m 644 docs/jlockprof.1 "$1/share/man/man1/jlockprof.1"
endef

.PHONY: install uninstall dist

install: $(LIBRARY) $(COMMAND) ## Install the command, the agent and the man page under DESTDIR and PREFIX=/usr/local
	$(call install_tree,$(DESTDIR)$(PREFIX))

uninstall: ## Remove what install put there
	rm -f $(foreach file,bin/jlockprof lib/libjlockprof.so share/man/man1/jlockprof.1,"$(DESTDIR)$(PREFIX)/$(file)")

dist: $(LIBRARY) $(COMMAND) ## Pack the same files, with the documentation, into a tarball that runs where it is unpacked
	@rm -rf "$(DIST_TREE)"
	@$(call install_tree,$(DIST_TREE))
	@cp -R README.md docs "$(DIST_TREE)"
	@tar -C "$(DIST_DIR)" --owner=0 --group=0 --mode=go=u-w --sort=name --exclude=docs/jlockprof.1 \
	    -czf "$(DIST_TREE).tar.gz" $(DIST_NAME)
	@rm -rf "$(DIST_TREE)"
	@echo "Wrote $(DIST_TREE).tar.gz"
