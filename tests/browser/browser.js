// SPDX-License-Identifier: GPL-2.0
// Runs the tool, and opens its pages in Chromium.
import { execFileSync } from 'node:child_process';
import { existsSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

const scratch = mkdtempSync(join(tmpdir(), 'pagetrail-page-'));
let fileCount = 0;

process.on('exit', () => rmSync(scratch, { recursive: true }));

/** @param {string} extension */
export function scratchFile(extension) {
	return join(scratch, `${++fileCount}.${extension}`);
}

/** Returns what it printed. @param {string[]} args */
export function pagetrail(...args) {
	if (!process.env.PAGETRAIL)
		throw new Error('$PAGETRAIL is not set: name the tool with it, or run "make test-page"');
	return execFileSync(process.env.PAGETRAIL, args, { encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity });
}

/** Returns the page's path. @param {string[]} args */
export function makePage(...args) {
	const path = scratchFile('html');

	pagetrail(...args, '-o', path);
	return path;
}

export function launchBrowser() {
	const executablePath = (process.env.PATH ?? '').split(delimiter)
		.flatMap(folder => [join(folder, 'chromium'), join(folder, 'chromium-browser')]).find(existsSync);

	if (!executablePath)
		throw new Error('chromium is not on PATH: install it');
	return chromium.launch({ executablePath, args: ['--disable-gpu', '--disable-quic'] });
}
