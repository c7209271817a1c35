// SPDX-License-Identifier: GPL-2.0
import { readSync, openSync } from 'node:fs';

const page = Buffer.alloc(4096);

/** @param {number} fd */
function readPage(fd) {
	return readSync(fd, page, 0, page.length, 0);
}

function loadSettings() {
	const fd = openSync(process.argv[2], 'r');

	for (const end = Date.now() + 2000; Date.now() < end;)
		readPage(fd);
}

loadSettings();
