// SPDX-License-Identifier: GPL-2.0
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { AWKWARD_NAMES, PAGE, START_FILES, START_TOTALS, exported, needs, scratch, sum } from './samples.js';

const PROFILER = 'node_modules/.bin/profiler-cli';
const START_ATTEMPTS = 120;

const withProfiler = needs(PROFILER, '--version');

/** @param {string[]} args */
function profiler(...args) {
	const env = {
		...process.env,
		PROFILER_CLI_SESSION_DIR: join(scratch, 'sessions'),
		// Or it would ask a symbol server.
		PROFILER_CLI_NO_SYMBOLICATE: '1',
	};

	return spawnSync(PROFILER, args, { env, encoding: 'utf8' });
}

/** The Firefox Profiler's markers that loaded something. @param {string} path */
async function readLoads(path) {
	const list = () => profiler('profile', 'markers', '--limit', '1000', '--session', 'test', '--json');

	// On a busy machine it gives up on its daemon, which starts all the same.
	profiler('load', path, '--session', 'test');
	try {
		let answer = list();

		for (let attempt = 0; answer.status && attempt < START_ATTEMPTS; attempt++) {
			await sleep(500);
			answer = list();
		}
		assert.equal(answer.status, 0, answer.stderr);
		return JSON.parse(answer.stdout).markers
			.map(({ name, threadName, label }) =>
				({ name, threadName, bytes: Number(/\bloaded_bytes (\d+)/.exec(label)?.[1]) }))
			.filter(({ bytes }) => bytes);
	} finally {
		profiler('stop', 'test');
	}
}

test('the Firefox Profiler sums each file to its total', withProfiler, async () => {
	const files = {};

	for (const { name, bytes } of await readLoads(exported('start', 'trace.json')))
		files[name] = (files[name] ?? 0) + bytes;
	assert.deepEqual(files, START_FILES);
});

test('the Firefox Profiler reads awkward names', withProfiler, async () => {
	assert.deepEqual(new Set(await readLoads(exported('awkward', 'trace.json'))),
		new Set(AWKWARD_NAMES.map(name => ({ name: `/data/${name}`, threadName: name, bytes: PAGE }))));
});

// Neither that profiler nor speedscope draws counters.
test('the counters follow the events, and end at the totals', () => {
	const { traceEvents } = JSON.parse(readFileSync(exported('start', 'trace.json'), 'utf8'));
	const pages = counter => traceEvents.filter(({ ph, name }) => ph === 'C' && name === counter)
		.map(({ args }) => args.value / PAGE);

	// The 5 lost pages have no time, and are in the last point.
	assert.deepEqual(pages('loaded_bytes'), [0, 4, 5, 37, 53, 61, 63, 68]);
	assert.deepEqual(pages('resident_bytes'), [0, 4, 5, 37, 53, 49, 57, 59, 64]);
	assert.deepEqual(pages('evicted_bytes'), [0, 4, 4]);
	assert.equal(sum(traceEvents.map(({ args }) => args.fault_wait_ns ?? 0)), START_TOTALS.wait);
	assert.ok(traceEvents.some(({ name, args }) => name === 'lost' && args.detail.includes('--buffer-size')));
});

test('an event stands at its own time', () => {
	const { traceEvents } = JSON.parse(readFileSync(exported('start', 'trace.json'), 'utf8'));
	const times = field => traceEvents.filter(({ ph, args }) => ph === 'X' && args[field])
		.map(({ ts }) => ts).sort((a, b) => a - b);

	// The sample has one event in each millisecond.
	assert.deepEqual(times('loaded_bytes'), [1000, 4000, 5000, 6000, 8000, 9000]);
	assert.deepEqual(times('evicted_bytes'), [7000]);
});
