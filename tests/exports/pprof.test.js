// SPDX-License-Identifier: GPL-2.0
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { AWKWARD_NAMES, PAGE, START_FILES, START_TOTALS, exported, needs } from './samples.js';

const withGo = needs('go', 'tool', '-n', 'pprof');

/** @param {string[]} args */
const pprof = (...args) => execFileSync('go', ['tool', 'pprof', ...args], { encoding: 'utf8', stdio: 'pipe' });

/** @param {string} path @param {string} label */
function bytesByLabel(path, label) {
	const rows = pprof('-tags', '-unit=B', `-tagshow=${label}`, path).matchAll(/^ *([\d.]+)B \( *[\d.]+%\): (.*)$/gm);

	return Object.fromEntries([...rows].map(([, bytes, name]) => [name, Number(bytes)]));
}

test('pprof finds the total of each metric', withGo, () => {
	const path = exported('start', 'pb.gz');

	for (const [metric, total] of Object.entries(START_TOTALS)) {
		const unit = { faults: '', wait: 'ns' }[metric] ?? 'B';

		assert.match(pprof('-top', `-sample_index=${metric}`, `-unit=${unit || 'minimum'}`, path),
			new RegExp(`100% of ${total}${unit} total`));
	}
});

test('pprof opens on the chosen metric, and says what was lost', withGo, () => {
	const top = pprof('-top', exported('start', 'pb.gz', '--metric', 'evicted'));

	assert.match(top, /^Type: evicted$/m);
	assert.match(top, /--buffer-size/);
});

test('pprof has the stacks the right way up', withGo, () => {
	const traces = pprof('-traces', '-unit=B', exported('start', 'pb.gz'));

	assert.match(traces, /65536B +vfs_read\s+pread\s+walk\s+walk\s+walk\s+main\s+_start\n/);
});

test('pprof has the file as a label', withGo, () => {
	assert.deepEqual(bytesByLabel(exported('start', 'pb.gz'), 'file'), START_FILES);
});

test('pprof reads awkward names', withGo, () => {
	assert.deepEqual(bytesByLabel(exported('awkward', 'pb.gz'), 'thread'),
		Object.fromEntries(AWKWARD_NAMES.map(name => [name, PAGE])));
});

test('pprof opens a CPU recording on its cycles', withGo, () => {
	const top = pprof('-top', exported('cpu', 'pb.gz'));

	assert.match(top, /^Type: cpu$/m);
	assert.match(top, /100% of 10000 total/);
	assert.match(top, /^ +4000 .* 7000 .* walk$/m);
});
