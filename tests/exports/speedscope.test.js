// SPDX-License-Identifier: GPL-2.0
// speedscope imports each export in Chromium, and saves what it understood.
import assert from 'node:assert/strict';
import { readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { pathToFileURL } from 'node:url';
import { launchBrowser, scratchFile } from '../browser/browser.js';
import { AWKWARD_NAMES, PAGE, START_FILES, START_TOTALS, exported, needs, sum } from './samples.js';

const app = pathToFileURL(createRequire(import.meta.url).resolve('speedscope/dist/release/index.html'));

/** Each stack's own weight, by "root|...|leaf". */
function weighStacks({ profiles, shared }) {
	const weights = {};

	for (const { events } of profiles) {
		const stack = [];
		let since = 0;

		for (const { type, frame, at } of events) {
			if (stack.length && at > since)
				weights[stack.join('|')] = (weights[stack.join('|')] ?? 0) + at - since;
			if (type === 'O')
				stack.push(shared.frames[frame].name);
			else
				stack.pop();
			since = at;
		}
	}
	return weights;
}

describe('speedscope', needs('chromium', '--version'), () => {
	let browser;

	before(async () => browser = await launchBrowser());
	after(() => browser?.close());

	/** @param {string} path */
	async function read(path) {
		const page = await browser.newPage({ offline: true });
		const loader = scratchFile('js');

		// This is how its own command hands a file over.
		writeFileSync(loader, `speedscope.loadFileFromBase64("${basename(path)}", "${readFileSync(path, 'base64')}")`);
		await page.goto(`${app.href}#localProfilePath=${loader}`);
		await page.getByText('Export').waitFor();

		const [saved] = await Promise.all([page.waitForEvent('download'), page.keyboard.press('Control+s')]);
		const profile = JSON.parse(readFileSync(await saved.path(), 'utf8'));

		await page.close();
		return weighStacks(profile);
	}

	test('sums the folded stacks to the total', async () => {
		const stacks = await read(exported('start', 'folded'));

		assert.equal(sum(Object.values(stacks)), START_TOTALS.loaded);
		assert.equal(stacks['_start|main|query|pread|vfs_read_[k]'], 32 * PAGE);
		assert.equal(stacks['[lost]'], 5 * PAGE);
	});

	test('takes each awkward name for one frame', async () => {
		assert.deepEqual(await read(exported('awkward', 'folded')),
			Object.fromEntries(AWKWARD_NAMES.map(name => [`main|${name.replaceAll(';', '\\x3b')}`, PAGE])));
	});

	test('sums the pprof profile to the total', async () => {
		assert.equal(sum(Object.values(await read(exported('start', 'pb.gz')))), START_TOTALS.loaded);
	});

	test("shows the trace's files side by side", async () => {
		const stacks = Object.keys(await read(exported('start', 'trace.json')));

		// It appends an event's arguments to its name.
		assert.deepEqual(new Set(stacks.map(stack => stack.replace(/ \{[^|]*\}$/, ''))),
			new Set(Object.keys(START_FILES)));
	});
});
