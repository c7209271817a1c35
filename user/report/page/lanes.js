// SPDX-License-Identifier: GPL-2.0
// What the timeline draws: series with one value for each slice of time.
import { data, findMetric, isAvailable, recording } from 'report/page/data.js';
import { formatDuration, titleOf } from 'report/page/format.js';
import { selectCells, sliceOf, sumBy, sumOf } from 'report/page/query.js';
import { currentMetric } from 'report/page/state.js';

/**
 * @typedef {{name: string, style: string, values: Float64Array}} Series NaN is no figure
 * @typedef {object} Lane
 * @property {string} title
 * @property {string} note
 * @property {import('report/page/data.js').Unit} unit
 * @property {'bars' | 'lines'} shape bars are stacked
 * @property {Series[]} series
 * @property {boolean} [uncertain]
 */

const withoutLost = recording.losses.length ? ', without what was lost' : '';
const inEachSlice = `in each ${formatDuration(data.sliceNs)}${withoutLost}`;

/** These are no events. They say what became of a load or an allocation, and stand at its time. @type {Record<string, string>} */
const OUTCOMES = {
	'resident': 'loaded', 'used': 'loaded', 'maybe-used': 'loaded', 'unused': 'loaded',
	'anon-resident': 'first touched', 'heap-live': 'allocated', 'heap-live-blocks': 'allocated',
};
const WHOLE_TARGET = /** @type {const} */ ({ note: 'of the whole target, whatever the filters', unit: 'bytes', shape: 'lines' });

/** @param {number} ns */
function sliceAt(ns) {
	return Math.min(Math.floor(ns / data.sliceNs), data.sliceCount - 1);
}

/** @param {import('report/page/query.js').CellList} cells @param {import('report/page/data.js').Metric} metric */
function perSlice(cells, metric) {
	return sumBy(cells, metric, data.sliceCount, sliceOf).value;
}

/** @param {import('report/page/query.js').CellList} cells @param {import('report/page/data.js').Metric} metric */
function isUncertain(cells, metric) {
	return sumOf(cells, metric).uncertain > 0;
}

/** @param {import('report/page/query.js').CellList} cells @returns {Lane[]} */
function cacheLane(cells) {
	const loaded = findMetric('loaded'), evicted = findMetric('evicted');

	if (!isAvailable(loaded) || !isAvailable(evicted))
		return [];

	const [atStart, startEvicted] = ['cached-at-start', 'start-evicted'].map(findMetric).filter(isAvailable);
	const gone = startEvicted && perSlice(cells, startEvicted);
	const leaving = perSlice(cells, evicted).map((bytes, slice) => bytes + (gone?.[slice] ?? 0));
	let cached = atStart ? sumOf(cells, atStart).value : 0;
	const note = `${cached ? 'cached at the start or ' : ''}loaded so far, less what was evicted${withoutLost}`;
	const values = perSlice(cells, loaded).map((coming, slice) => Math.max(cached += coming - leaving[slice], 0));

	return [{
		title: 'In the page cache', note, unit: 'bytes', shape: 'lines',
		uncertain: isUncertain(cells, loaded) || isUncertain(cells, evicted),
		series: [{ name: 'In the page cache', style: 'filled', values }],
	}];
}

/** @param {import('report/page/query.js').CellList} cells @param {import('report/page/data.js').Metric} metric @returns {Lane} */
function metricLane(cells, metric) {
	const { value, more } = sumBy(cells, metric, data.sliceCount, sliceOf), title = titleOf(metric.name);

	return {
		title, note: OUTCOMES[metric.name] ? `of what was ${OUTCOMES[metric.name]} ${inEachSlice}` : inEachSlice,
		unit: metric.unit, shape: 'bars', uncertain: isUncertain(cells, metric),
		series: [
			{ name: title, style: 'used', values: value },
			...more.some(Boolean) ? [{ name: `May also be ${metric.name}`, style: 'cached', values: more }] : [],
		],
	};
}

/** A sample holds until the next. @param {Float64Array} samples */
function held(samples, timeNs = data.memory.timeNs) {
	const values = new Float64Array(data.sliceCount).fill(NaN);

	timeNs.forEach((ns, i) => values.fill(samples[i], sliceAt(ns)));
	return values;
}

/** @returns {Lane[]} */
function heapLane() {
	const { timeNs, live } = data.heap, name = 'Heap in use';

	return timeNs.length ? [{
		...WHOLE_TARGET, title: name, uncertain: !!findMetric('heap-allocated')?.uncertain,
		series: [{ name, style: 'solid', values: held(live, timeNs) }],
	}] : [];
}

/** @returns {Lane[]} */
function memoryLanes() {
	const { timeNs, file, anon, shared, addressSpace } = data.memory;

	return timeNs.length ? [
		{ ...WHOLE_TARGET, title: 'RSS', series: [
			{ name: 'File', style: 'solid', values: held(file) },
			{ name: 'Anonymous', style: 'dashed', values: held(anon) },
			{ name: 'Shared', style: 'dotted', values: held(shared) },
		] },
		{ ...WHOLE_TARGET, title: 'Address space', series: [{ name: 'Address space', style: 'solid', values: held(addressSpace) }] },
	] : [];
}

/** @returns {Lane[]} */
export function timelineLanes() {
	const cells = selectCells({ anyTime: true }), metric = currentMetric(), faults = findMetric('faults');
	/** @type {Lane[]} */
	const faultLane = isAvailable(faults) ? [{
		title: 'Faults', note: inEachSlice, unit: 'count', shape: 'bars', uncertain: isUncertain(cells, faults),
		series: faults.fields.map((field, i) => ({
			name: titleOf(field), style: i ? 'cached' : 'used',
			values: perSlice(cells, { ...faults, name: field, fields: [field] }),
		})),
	}] : [];

	return [...metric === faults ? [] : [metricLane(cells, metric)], ...heapLane(), ...cacheLane(cells), ...faultLane, ...memoryLanes()];
}
