// SPDX-License-Identifier: GPL-2.0
// Sums over cells. Every figure on the page comes from here, so all views agree.
import { comparing, data, isOfHeap, isOfStart, processOf, uncertaintyOf } from 'report/page/data.js';
import { askerOf, ownersFor, rootOf } from 'report/page/paths.js';
import { filtersFiles, filtersTasks, filtersTime, hasFilters, state } from 'report/page/state.js';

/**
 * @typedef {import('report/page/data.js').Metric} Metric
 * @typedef {Uint32Array} CellList
 *
 * @typedef {object} Amount
 * @property {number} value in a comparison, the sum of both recordings
 * @property {number} change in a comparison, the second less the first
 * @property {number} more the figure that is shown may be this much higher...
 * @property {number} less ...or lower
 * @property {number} uncertain not 0 if lost or unseen events may have changed it
 *
 * @typedef {Amount & {id: number}} Share
 * @typedef {Record<keyof Amount, Float64Array>} Amounts
 */

/** @type {(keyof Amount)[]} */
const PARTS = ['value', 'change', 'more', 'less', 'uncertain'];

/** @type {Map<string, Amounts & {parts: (keyof Amount)[]}>} */
const weightsByMetric = new Map();

/** @template T @param {(part: keyof Amount) => T} make */
function byPart(make) {
	return { value: make('value'), change: make('change'), more: make('more'), less: make('less'), uncertain: make('uncertain') };
}

/** @param {number} count @returns {Amounts} */
export function zeroAmounts(count) {
	return byPart(() => new Float64Array(count));
}

/** @param {Amounts} amounts @param {number} id @returns {Share} */
export function shareAt(amounts, id) {
	return { id, ...byPart(part => amounts[part][id]) };
}

/** @param {Amount[]} amounts @returns {Amount} */
export function totalOf(amounts) {
	return byPart(part => amounts.reduce((sum, amount) => sum + amount[part], 0));
}

/** @param {Amounts} to @param {number} at @param {Amounts} from @param {number} id */
export function addAmount(to, at, from, id) {
	to.value[at] += from.value[id];
	to.change[at] += from.change[id];
	to.more[at] += from.more[id];
	to.less[at] += from.less[id];
	to.uncertain[at] += from.uncertain[id];
}

/** @param {string[]} fields @param {number} cell */
function fieldSum(fields, cell) {
	let sum = 0;

	for (const field of fields)
		sum += data.cells.values[field]?.[cell] ?? 0;
	return sum;
}

/** What is under [lost] may belong to any other stack of its file. @param {Amounts} weights @param {Metric} metric */
function markUncertain(weights, metric) {
	/** @param {number} cell */
	const isLost = cell => data.functions[rootOf(cell)].kind === 'lost';
	/** @param {number} file */
	const holderOf = file => data.files[file]?.archive ?? file;
	const withLost = new Set();

	data.cells.file.forEach((file, cell) => (weights.value[cell] || weights.more[cell]) && isLost(cell) && withLost.add(holderOf(file)));
	data.cells.file.forEach((file, cell) => {
		weights.uncertain[cell] = Number(!!uncertaintyOf(metric, file) || (withLost.has(holderOf(file)) && !isLost(cell)));
	});
}

/** What each cell has of a metric. `parts` are those that are not all 0. @param {Metric} metric */
export function weightsOf(metric) {
	const known = weightsByMetric.get(metric.name);

	if (known)
		return known;

	const weights = zeroAmounts(data.cells.stack.length);

	for (let cell = 0; cell < weights.value.length; cell++) {
		const isBefore = comparing && !data.cells.after?.[cell];

		weights.value[cell] = fieldSum(metric.fields, cell);
		if (comparing)
			weights.change[cell] = isBefore ? -weights.value[cell] : weights.value[cell];
		weights[isBefore ? 'less' : 'more'][cell] = fieldSum(metric.maybe, cell);
	}
	markUncertain(weights, metric);

	const made = { ...weights, parts: PARTS.filter(part => weights[part].some(Boolean)) };

	weightsByMetric.set(metric.name, made);
	return made;
}

/** A directory ends in '/', and an archive in '!/'. @param {string} path @param {string} folder */
function isUnder(path, folder) {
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

/** Whether it passes the filters of the thread and of the process. @param {number} thread or -1 */
export function passesThread(thread) {
	return (state.thread < 0 || thread === state.thread) && (state.process < 0 || data.threads[thread]?.process === state.process);
}

/** @param {number} slice or -1 */
export function passesTime(slice) {
	return !filtersTime() || (slice >= state.from && slice < state.to);
}

/** The cells that pass the filters. */
export function selectCells({ anyTime = false, anyTask = false } = {}) {
	const { file, thread } = data.cells;
	const files = filtersFiles() ? selectedFiles() : null;
	const cells = new Uint32Array(file.length);
	let count = 0;

	for (let cell = 0; cell < cells.length; cell++) {
		if ((!files || files[file[cell]]) && (anyTask || passesThread(thread[cell])) && (anyTime || passesTime(sliceOf(cell))))
			cells[count++] = cell;
	}
	return cells.subarray(0, count);
}

/**
 * Sums for each id below `count`. Cells whose id is -1 are left out.
 * @param {CellList} cells @param {Metric} metric @param {number} count
 * @param {(cell: number) => number} idOf
 */
export function sumBy(cells, metric, count, idOf) {
	const weights = weightsOf(metric), sums = zeroAmounts(count);

	for (const part of weights.parts) {
		const from = weights[part], to = sums[part];

		for (let i = 0; i < cells.length; i++) {
			const id = from[cells[i]] ? idOf(cells[i]) : -1;

			if (id >= 0)
				to[id] += from[cells[i]];
		}
	}
	return sums;
}

/** @param {CellList} cells @param {Metric} metric @returns {Amount} */
export function sumOf(cells, metric) {
	const weights = weightsOf(metric), sum = totalOf([]);

	for (const part of weights.parts) {
		const from = weights[part];
		let total = 0;

		for (let i = 0; i < cells.length; i++)
			total += from[cells[i]];
		sum[part] = total;
	}
	return sum;
}

/** Whether events of the chosen files were lost, which may be those of any process. @param {Metric} metric */
function hasLostEvents(metric) {
	if (timelessThread < 0 || isOfStart(metric))
		return false;

	const { value, more, less } = weightsOf(metric), { file, thread } = data.cells, files = selectedFiles();

	return thread.some((id, cell) => id === timelessThread && value[cell] + more[cell] + less[cell] && (!filtersFiles() || files[file[cell]]));
}

/** The sum of all the cells that pass the filters. @param {CellList} cells @param {Metric} metric @returns {Amount} */
export function totalFor(cells, metric) {
	const sum = sumOf(cells, metric);
	const hasWholeFiles = !filtersTasks() && !filtersTime() && data.files[state.file]?.archive === undefined;
	const isMarked = metric.uncertain || selectedFiles().some((selected, file) => selected && uncertaintyOf(metric, file)) ||
		(!passesThread(timelessThread) && hasLostEvents(metric));
	const [after, before = { more: 0, less: 0 }] = metric.bounds.map(({ more, less }) =>
		({ more: more < 0 ? Infinity : more, less: less < 0 ? Infinity : less })).reverse();

	return {
		...sum,
		...!hasFilters() && after && { more: after.more + before.less, less: after.less + before.more },
		uncertain: Number(!!isMarked) || (hasWholeFiles ? 0 : sum.uncertain),
	};
}

/** The ids that have anything, or may have: the most changed first, then the largest. @param {Amounts} sums */
export function ranked(sums) {
	const shares = [];

	for (let id = 0; id < sums.value.length; id++) {
		if (sums.value[id] || sums.more[id] || sums.less[id])
			shares.push(shareAt(sums, id));
	}
	return shares.sort((a, b) => Math.abs(b.change) - Math.abs(a.change) || b.value - a.value || b.more - a.more);
}

/** @param {CellList} cells @param {Metric} metric */
export function sumByFile(cells, metric) {
	const sums = sumBy(cells, metric, data.files.length, cell => data.cells.file[cell]);

	// With all of a file's cells, it does not matter to which stack its lost events belong.
	if (sums.uncertain.some(Boolean)) {
		const missing = new Int32Array(data.files.length);

		data.cells.file.forEach(file => missing[file]++);
		cells.forEach(cell => missing[data.cells.file[cell]]--);
		data.files.forEach(({ archive }, file) => {
			if (!missing[file] && archive === undefined && !uncertaintyOf(metric, file))
				sums.uncertain[file] = 0;
		});
	}
	return sums;
}

/** @param {CellList} cells @param {Metric} metric */
export function sumByProcess(cells, metric) {
	const sums = sumBy(cells, metric, data.processes.length, processOf), lost = data.threads[timelessThread]?.process;

	if (hasLostEvents(metric))
		sums.uncertain.fill(1, 0, lost).fill(1, lost + 1);
	return sums;
}

/** Each function's own share. @param {CellList} cells @param {Metric} metric */
export function sumByOwner(cells, metric) {
	const owners = ownersFor(metric);

	return sumBy(cells, metric, data.functions.length, cell => owners[data.cells.stack[cell]]);
}

/** @param {CellList} cells @param {Metric} metric */
export function sumByAsker(cells, metric) {
	const ofHeap = isOfHeap(metric);

	return sumBy(cells, metric, data.functions.length, cell => askerOf(data.cells.stack[cell], ofHeap));
}
