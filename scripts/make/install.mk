# SPDX-License-Identifier: GPL-2.0
#
# Installation, Debian packages and tarballs.

PREFIX ?= /usr/local
DIST := $(BUILD)/dist
STAGE := $(BUILD)/stage

TOOL_EXTRAS := $(BUILD)/pagetrail.1 packaging/completion.bash

$(BUILD)/pagetrail.1 $(BUILD)/dkms.conf: $(BUILD)/%: packaging/% user/version.h
	$(call step,GEN)
	$(Q)sed 's/@VERSION@/$(VERSION)/' $< >$@

# $(call install_tool,BINARY,PREFIX)
define install_tool
	$(Q)install -D -m 755 $(1) '$(2)/bin/pagetrail'
	$(Q)ln -sf pagetrail '$(2)/bin/filemap_catch'
	$(Q)install -D -m 644 $(BUILD)/pagetrail.1 '$(2)/share/man/man1/pagetrail.1'
	$(Q)install -D -m 644 packaging/completion.bash '$(2)/share/bash-completion/completions/pagetrail'
endef

# $(call install_module_source,FOLDER)
define install_module_source
	$(Q)install -D -m 644 $(BUILD)/dkms.conf $(1)/dkms.conf
	$(Q)cp --parents $(MODULE_SOURCES) $(1)
endef

.PHONY: install uninstall install-module deb deb-tool deb-dkms dist $(addprefix dist-,$(ARCHES) $(READER_SYSTEMS))
install: $(TOOL) $(TOOL_EXTRAS)
	$(call install_tool,$(TOOL),$(DESTDIR)$(PREFIX))
	@echo 'Installed $(DESTDIR)$(PREFIX)/bin/pagetrail. "make install-module" adds the kernel module.'

uninstall:
	$(Q)rm -f $(foreach file,bin/pagetrail bin/filemap_catch share/man/man1/pagetrail.1 \
		share/bash-completion/completions/pagetrail,'$(DESTDIR)$(PREFIX)/$(file)')

install-module: $(LANE_MODULE)
	$(Q)scripts/install-module $< '$(DESTDIR)'

deb: deb-tool deb-dkms

deb-tool: $(BUILD)/$(ARCH)/pagetrail $(TOOL_EXTRAS)
	$(Q)rm -rf $(STAGE)/$@
	$(call install_tool,$<,$(STAGE)/$@/usr)
	$(Q)packaging/make-deb pagetrail $(VERSION) $(ARCH) $(STAGE)/$@ $(DIST)

deb-dkms: $(BUILD)/dkms.conf
	$(Q)rm -rf $(STAGE)/$@
	$(call install_module_source,$(STAGE)/$@/usr/src/pagetrail-$(VERSION))
	$(Q)packaging/make-deb pagetrail-dkms $(VERSION) $(ARCH) $(STAGE)/$@ $(DIST)

dist: $(ARCHES:%=dist-%) $(READER_SYSTEMS:%=dist-%)

$(ARCHES:%=dist-%): NAME = pagetrail-$(VERSION)-$*
$(ARCHES:%=dist-%): dist-%: $(BUILD)/%/pagetrail $(TOOL_EXTRAS) $(BUILD)/dkms.conf
	$(Q)rm -rf $(STAGE)/$(NAME) && mkdir -p $(DIST)
	$(call install_tool,$<,$(STAGE)/$(NAME))
	$(call install_module_source,$(STAGE)/$(NAME)/src)
	$(Q)cp -R COPYING $(wildcard *.md) docs dts $(STAGE)/$(NAME)
	$(Q)tar -c -z -f $(DIST)/$(NAME).tar.gz -C $(STAGE) --sort=name --owner=0 --group=0 \
		--numeric-owner --mode=u+w,go=rX $(NAME)
	@echo $(DIST)/$(NAME).tar.gz

dist-windows: $(READER_windows)
dist-macos: $(READER_macos)

# Each has the devices' tools beside it, where "pagetrail adb" looks for them.
$(READER_SYSTEMS:%=dist-%): NAME = pagetrail-$(VERSION)-$*
$(READER_SYSTEMS:%=dist-%): dist-%: $(ARCHES:%=$(BUILD)/%/pagetrail)
	$(call require,zip)
	$(Q)rm -rf $(STAGE)/$(NAME) $(DIST)/$(NAME).zip && mkdir -p $(STAGE)/$(NAME) $(DIST)
	$(Q)cp -R $(READER_$*) COPYING $(wildcard *.md) docs $(STAGE)/$(NAME)
	$(Q)for arch in $(ARCHES); do cp $(BUILD)/$$arch/pagetrail $(STAGE)/$(NAME)/pagetrail-$$arch; done
	$(Q)cd $(STAGE) && zip -q -r -X $(abspath $(DIST))/$(NAME).zip $(NAME)
	@echo $(DIST)/$(NAME).zip

.PHONY: test-packaging test-install
test-packaging: deb $(ARCHES:%=dist-%) $(BUILD)/$(HOST_ARCH)/pagetrail-dynamic
	$(call require,man-db)
	$(Q)tests/packaging/contents $(VERSION) >$(BUILD)/packaging.tap
	$(Q)scripts/count-results $(BUILD)/packaging.tap

test-install: deb
	$(Q)tests/packaging/install $(VERSION) $(BUILD)/install-test >$(BUILD)/install.tap
	$(Q)scripts/count-results $(BUILD)/install.tap
