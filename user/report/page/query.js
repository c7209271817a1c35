// SPDX-License-Identifier: GPL-2.0
// Sums over cells. Every figure on the page comes from here, so all views agree.
import { data } from 'report/page/data.js';
import { ownerOf } from 'report/page/paths.js';
import { state } from 'report/page/state.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {Uint32Array} CellList
 * @typedef {{value: number, change: number}} Amount In a comparison, `value` is the sum
 *	of both recordings, and `change` is the second less the first.
 * @typedef {Amount & {id: number}} Share
 * @typedef {{value: Float64Array, change: Float64Array}} Amounts
 */

/** @type {Map<string, Amounts>} */
const weightsByMetric = new Map();

/** @param {number} count @returns {Amounts} */
export function zeroAmounts(count) {
	return { value: new Float64Array(count), change: new Float64Array(count) };
}

/** @param {Amounts} amounts @param {number} id @returns {Share} */
export function shareAt(amounts, id) {
	return { id, value: amounts.value[id], change: amounts.change[id] };
}

/** What each cell has of a metric. @param {Metric} metric */
export function weightsOf(metric) {
	let weights = weightsByMetric.get(metric.name);

	if (weights)
		return weights;
	weights = zeroAmounts(data.cells.stack.length);
	for (const field of metric.fields) {
		const column = data.cells.values[field] ?? [];

		for (let cell = 0; cell < column.length; cell++)
			weights.value[cell] += column[cell];
	}
	for (const [cell, after] of data.cells.after?.entries() ?? [])
		weights.change[cell] = after ? weights.value[cell] : -weights.value[cell];
	weightsByMetric.set(metric.name, weights);
	return weights;
}

/** A directory ends in '/', and an archive in '!/'. @param {string} path @param {string} folder */
export function isUnder(path, folder) {
	return path.startsWith(folder) || `${path}!/` === folder;
}

/** For each file, whether the filters let it through. */
export function selectedFiles() {
	return data.files.map((file, id) =>
		(state.file < 0 || id === state.file) && isUnder(file.path, state.under));
}

/** What reached the counters alone has neither a thread nor a time. */
const timelessThread = data.threads.findIndex(thread => !thread.tid && thread.name === '[lost]');

/** A cell's slice of time, or -1. @param {number} cell */
export function sliceOf(cell) {
	return data.cells.thread[cell] === timelessThread ? -1 : data.cells.slice[cell];
}

/** The cells that pass the filters. */
export function selectCells({ anyTime = false } = {}) {
	const { file, thread } = data.cells;
	const files = state.file < 0 && !state.under ? null : selectedFiles();
	const timed = !anyTime && (state.from > 0 || state.to < data.sliceCount);
	const cells = new Uint32Array(file.length);
	let count = 0;

	for (let cell = 0; cell < cells.length; cell++) {
		if ((!files || files[file[cell]]) && (state.thread < 0 || thread[cell] === state.thread) &&
		    (!timed || (sliceOf(cell) >= state.from && sliceOf(cell) < state.to)))
			cells[count++] = cell;
	}
	return cells.subarray(0, count);
}

/** @param {CellList} cells @param {Metric} metric @returns {Amount} */
export function sumOf(cells, metric) {
	const weights = weightsOf(metric);
	let value = 0, change = 0;

	for (let i = 0; i < cells.length; i++) {
		value += weights.value[cells[i]];
		change += weights.change[cells[i]];
	}
	return { value, change };
}

/**
 * Sums for each id below `count`. Cells whose id is -1 are left out.
 * @param {CellList} cells @param {Metric} metric @param {number} count
 * @param {(cell: number) => number} idOf
 */
export function sumBy(cells, metric, count, idOf) {
	const weights = weightsOf(metric);
	const sums = zeroAmounts(count);

	for (let i = 0; i < cells.length; i++) {
		const cell = cells[i], id = idOf(cell);

		if (id >= 0) {
			sums.value[id] += weights.value[cell];
			sums.change[id] += weights.change[cell];
		}
	}
	return sums;
}

/** The ids that have anything: the most changed first, then the largest. @param {Amounts} sums */
export function ranked(sums) {
	const shares = [];

	for (let id = 0; id < sums.value.length; id++) {
		if (sums.value[id])
			shares.push(shareAt(sums, id));
	}
	return shares.sort((a, b) => Math.abs(b.change) - Math.abs(a.change) || b.value - a.value);
}

/** @param {CellList} cells @param {Metric} metric */
export function sumByFile(cells, metric) {
	return sumBy(cells, metric, data.files.length, cell => data.cells.file[cell]);
}

/** Each function's own share. @param {CellList} cells @param {Metric} metric */
export function sumByOwner(cells, metric) {
	return sumBy(cells, metric, data.functions.length, ownerOf);
}
