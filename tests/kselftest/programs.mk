# SPDX-License-Identifier: GPL-2.0

WORKLOADS += threads.mjs

# Where the tests run, no package.json says that it is a module.
$(OUTPUT)/threads.mjs: workloads/threads.js
	install $< $@
