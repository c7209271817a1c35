// SPDX-License-Identifier: GPL-2.0
// The recordings of tests/unit/samples.c, and what reading that file says of them.
import { execFileSync, spawnSync } from 'node:child_process';
import { dirname, join } from 'node:path';
import { pagetrail, scratchFile } from '../browser/browser.js';

export const PAGE = 4096;
export const START_TOTALS = { loaded: 68 * PAGE, evicted: 4 * PAGE, resident: 64 * PAGE, faults: 2, wait: 2e6 };
export const START_FILES = { '/data/app.db': 63 * PAGE, '/lib/libc.so': 4 * PAGE, '[ext4 metadata of /data]': PAGE };

/** As every export spells them. */
export const AWKWARD_NAMES = [
	'say "hi", twice', 'two\\x0alines\\x0d', '</script><b>', '=SUM(A1)', 'a;b;=1+1',
	'\\x1b[2Jcleared\\xc2\\x9b', '数据库', 'bad\\xff\\xe4', 'back\\slash*[x] 7',
];

export const scratch = dirname(scratchFile('data'));

if (!process.env.WRITE_SAMPLES)
	throw new Error('$WRITE_SAMPLES is not set: run "make test-exports"');
execFileSync(process.env.WRITE_SAMPLES, { cwd: scratch });

/**
 * Returns the export's path.
 * @param {'start' | 'cpu' | 'awkward'} sample @param {string} extension @param {string[]} options
 */
export function exported(sample, extension, ...options) {
	const path = scratchFile(extension);

	pagetrail('report', '-i', join(scratch, `${sample}.data`), '-o', path, ...options);
	return path;
}

/** A test's options, which skip it unless the command works. @param {string} program @param {string[]} args */
export function needs(program, ...args) {
	return { skip: spawnSync(program, args).status !== 0 && `'${[program, ...args].join(' ')}' does not run here` };
}

/** @param {number[]} numbers */
export const sum = numbers => numbers.reduce((total, number) => total + number, 0);
