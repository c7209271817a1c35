// SPDX-License-Identifier: GPL-2.0
// Runs every file of tests in one process, so that they share one browser.
import { readdirSync } from 'node:fs';

for (const name of readdirSync(new URL('.', import.meta.url)).filter(each => each.endsWith('.test.js')))
	await import(`./${name}`);
