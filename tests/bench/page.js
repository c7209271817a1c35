// SPDX-License-Identifier: GPL-2.0
// Times the page on a recording with 100,000 distinct stacks and 10,000 files.
import { statSync } from 'node:fs';
import { cpus, loadavg } from 'node:os';
import { pathToFileURL } from 'node:url';
import { launchBrowser, makePage, scratchFile } from '../browser/browser.js';
import { Recording } from '../browser/recording.js';

const STACKS = 100000, FILES = 10000, FUNCTIONS = 20000, THREADS = 40, RUNS = 3;
const STEPS = {
	'invert': 'invert=1',
	'by thread': 'threads=1',
	'search': 'search=method_12',
	'overview': 'view=overview',
	'files, tree': 'view=files',
	'files, list': 'view=files&flat=1',
	'pick a file': 'view=files&file=7',
	'functions': 'view=functions',
	'timeline': 'view=timeline',
	'pick a range': 'view=timeline&from=20&to=120',
};

let seed = 1;

/** The same numbers on every run. @param {number} limit */
function random(limit) {
	seed = seed * 48271 % 2147483647;
	return seed % limit;
}

/** Each stack has 34 frames, and leaves the one before it somewhere in its last 12 of user code. */
function largeRecording() {
	const recording = new Recording();
	const nextPage = new Array(FILES).fill(0), seen = new Set();
	const functionName = id => `com::example::Class${id % 900}::method_${id}(int, char const*)@/system/lib64/lib${id % 150}.so`;
	const stack = Array.from({ length: 30 }, (_, level) => level);

	for (let file = 0; file < FILES; file++)
		recording.file(`/data/app/package${file % 100}/folder${file % 700}/file${file}.bin`, file + 1);
	while (seen.size < STACKS) {
		const file = seen.size % FILES, pages = 1 + random(32), thread = random(THREADS);

		for (let level = random(500) ? 18 + random(12) : 3 + random(15); level < stack.length; level++)
			stack[level] = random(FUNCTIONS);
		seen.add(stack.join());
		recording.thread(5000 + thread, `worker-${thread}`);
		recording.add(file, nextPage[file], pages, [...stack.map(functionName),
			...['el0_svc', 'vfs_read', 'filemap_read', 'page_cache_ra_unbounded'].map(name => `${name}@[kernel]`)]);
		nextPage[file] += pages;
		recording.wait(0.1);
	}
	return recording.save(scratchFile('data'));
}

/** In the browser: goes to a fragment, and returns the milliseconds until it is painted. */
async function timeUntilPainted(fragment) {
	const start = fragment ? performance.now() : 0;

	if (fragment)
		location.hash = fragment;
	await new Promise(resolve => requestAnimationFrame(() => setTimeout(resolve)));
	if (!document.querySelector('#view .card'))
		throw new Error('the page drew nothing');
	return performance.now() - start;
}

const input = largeRecording(), start = performance.now();
const path = makePage('report', '-i', input), writingMs = performance.now() - start;
const browser = await launchBrowser();
const results = Object.fromEntries(['open', ...Object.keys(STEPS)].map(name => [name, { wall: [], cpu: [] }]));

for (let run = 0; run < RUNS; run++) {
	const page = await browser.newPage({ viewport: { width: 1920, height: 1080 } });
	const session = await page.context().newCDPSession(page);
	let cpuMs = 0;

	await session.send('Performance.enable');
	await page.goto(pathToFileURL(path).href, { timeout: 0 });
	for (const [name, { wall, cpu }] of Object.entries(results)) {
		wall.push(await page.evaluate(timeUntilPainted, STEPS[name]));

		const { metrics } = await session.send('Performance.getMetrics');

		cpu.push(1000 * metrics.find(metric => metric.name === 'ProcessTime').value - cpuMs);
		cpuMs += cpu.at(-1);
	}
	await page.close();
}

/** @param {number[]} runs */
const median = runs => `${runs.sort((a, b) => a - b)[RUNS >> 1].toFixed(0)} ms`.padStart(10);

console.log(`Chromium ${browser.version()}, ${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}`);
console.log(`${STACKS} stacks, ${FILES} files: ${(statSync(path).size / 2 ** 20).toFixed(1)} MiB, written in ${writingMs.toFixed(0)} ms`);
console.log(`median of ${RUNS}      elapsed  page CPU`);
for (const [name, { wall, cpu }] of Object.entries(results))
	console.log(name.padEnd(14) + median(wall) + median(cpu));
await browser.close();
