# Installing, and the tarball. The command finds the library at ../lib, so the tree can be moved as a whole.

PREFIX ?= /usr/local
DIST_DIR ?= $(BUILD)
DIST_NAME = jlockprof-$(VERSION)-$(PLATFORM)
DIST_TREE = $(DIST_DIR)/$(DIST_NAME)
PACKAGED := $(LIBRARY) $(if $(HAVE_JANSSON),$(COMMAND))

# The packer's name and umask stay out of the tarball. A Mac's tar has other flags for that, and adds its attributes.
TAR_FLAGS = $(if $(findstring GNU,$(shell tar --version)),--owner=0 --group=0 --sort=name,--uid 0 --gid 0 --no-xattrs)

# install unlinks the old file first. Writing over a library would crash the JVMs that have it mapped.
define install_file
(umask 022 && mkdir -p "$(3)") && install -m $(1) $(2) "$(3)"
endef

define install_tree
$(call install_file,644,$(LIBRARY),$1/lib)
$(if $(HAVE_JANSSON),$(call install_file,755,$(COMMAND),$1/bin))
$(if $(HAVE_JANSSON),$(call install_file,644,docs/jlockprof.1,$1/share/man/man1))
$(if $(HAVE_JANSSON),,@echo "The jlockprof command is left out: it needs Jansson ($(JANSSON_HINT)).")
endef

.PHONY: install uninstall dist

install: $(PACKAGED) ## Install the command, the agent and the man page under DESTDIR and PREFIX=/usr/local
	$(call install_tree,$(DESTDIR)$(PREFIX))

uninstall: ## Remove what install put there
	rm -f $(foreach file,bin/jlockprof$(EXE) lib/$(LIBRARY_NAME) share/man/man1/jlockprof.1,"$(DESTDIR)$(PREFIX)/$(file)")

dist: $(PACKAGED) ## Pack the same files, with the documentation, into a tarball that runs where it is unpacked
	@rm -rf "$(DIST_TREE)"
	@$(call install_tree,$(DIST_TREE))
	@cp -R README.md docs "$(DIST_TREE)"
	@rm "$(DIST_TREE)/docs/jlockprof.1"
	@chmod -R go=u-w "$(DIST_TREE)"
	@COPYFILE_DISABLE=1 tar -czf "$(DIST_TREE).tar.gz" $(TAR_FLAGS) -C "$(DIST_DIR)" $(DIST_NAME)
	@rm -rf "$(DIST_TREE)"
	@echo "Wrote $(DIST_TREE).tar.gz"
