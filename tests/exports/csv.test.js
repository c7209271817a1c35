// SPDX-License-Identifier: GPL-2.0
// SQLite's importer stands in for a spreadsheet.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { test } from 'node:test';
import { AWKWARD_NAMES, START_TOTALS, exported, needs, sum } from './samples.js';

const withSqlite = needs('sqlite3', '-version');

/** @param {string} path @returns {Record<string, string>[]} */
function readRows(path) {
	return JSON.parse(execFileSync('sqlite3', ['-json', ':memory:', `.import --csv "${path}" t`, 'select * from t'],
		{ encoding: 'utf8' }));
}

test('every CSV table sums to the totals', withSqlite, () => {
	for (const by of ['file', 'function', 'library', 'thread', 'stack']) {
		const rows = readRows(exported('start', 'csv', '--by', by));

		assert.equal(sum(rows.map(row => Number(row.loaded_bytes))), START_TOTALS.loaded, by);
		assert.equal(sum(rows.map(row => Number(row.fault_wait_ns))), START_TOTALS.wait, by);
	}
});

test('awkward names keep to their cells, and start no formula', withSqlite, () => {
	const escaped = { '=SUM(A1)': "'=SUM(A1)", 'a;b;=1+1': "a;b;'=1+1" };

	assert.deepEqual(readRows(exported('awkward', 'csv', '--by', 'thread')).map(row => row.name).sort(),
		AWKWARD_NAMES.map(name => escaped[name] ?? name).sort());
});
